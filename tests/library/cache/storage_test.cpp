// Cache files that are shared, or cannot be written.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <future>

#include "tests/library/cache/fixture.h"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

class CacheStorage : public CacheFixture {
 protected:
  // A context that has something to add to the file at `path_`.
  ContextHandle open_and_add() {
    expect_right_result(open_file(path_), kFirstShape);
    ContextHandle context = open_file(path_);
    expect_right_result(context, kSecondShape);
    return context;
  }
};

// Each save opens the draft anew, so threads lock it against each other just as processes do.
TEST_F(CacheStorage, AReaderBesideTwoWritersSeesOnlyWholeFiles) {
  const std::string first(300000, 'a');
  const std::string second(100000, 'b');
  pipeline_cache::replace_file(path_, first);
  const auto start_writing = [&](const std::string& bytes) {
    return std::async(std::launch::async, [&] {
      for (int save = 0; save < 100; ++save) pipeline_cache::replace_file(path_, bytes);
    });
  };
  std::array writers = {start_writing(first), start_writing(second)};
  for (std::future<void>& writer : writers) {
    do {
      const std::string bytes = read_file(path_);
      ASSERT_TRUE(bytes == first || bytes == second);
    } while (writer.wait_for(std::chrono::microseconds(100)) != std::future_status::ready);
    EXPECT_NO_THROW(writer.get());
  }
  EXPECT_THAT(files_in_folder(), ElementsAre("cache"));
}

TEST_F(CacheStorage, AWriterThatNeverFinishesDoesNotHangTheNext) {
  const std::string draft = folder_.write("cache.draft", "under way");
  const int held = open(draft.c_str(), O_RDONLY | O_CLOEXEC);
  ASSERT_EQ(flock(held, LOCK_EX), 0);
  EXPECT_THAT([&] { pipeline_cache::replace_file(path_, "new"); },
              testing::ThrowsMessage<std::system_error>(HasSubstr("another writer")));
  close(held);
  EXPECT_EQ(read_file(draft), "under way");
}

TEST_F(CacheStorage, OfTwoContextsTheLaterSaveWinsAndTheNextRunAddsTheRest) {
  ContextHandle earlier = open_file(path_);
  ContextHandle later = open_file(path_);
  expect_right_result(earlier, kFirstShape);
  expect_right_result(later, kSecondShape);
  earlier.reset();
  later.reset();
  for (const uint64_t compiled : {1U, 0U}) {
    const ContextHandle context = open_file(path_);
    for (const char* shape : {kFirstShape, kSecondShape}) expect_right_result(context, shape);
    EXPECT_EQ(pipelines_of(context), compiled);
  }
}

TEST_F(CacheStorage, AReadOnlyFolderKeepsItsFile) {
  const ContextHandle context = open_and_add();
  const std::string before = read_file(path_);
  fs::permissions(folder_.path(""), fs::perms(0555));
  // Permissions do not hold for root.
  constexpr uid_t kNobody = 65534;
  const uid_t user = geteuid();
  const bool is_held = user != 0 || seteuid(kNobody) == 0;
  if (is_held) {
    EXPECT_THAT(kiln_cache_save(context.get()), is_invalid("Permission denied"));
  }
  ASSERT_EQ(seteuid(user), 0);
  fs::permissions(folder_.path(""), fs::perms::owner_all);
  if (!is_held) GTEST_SKIP() << "root cannot become another user here";

  EXPECT_EQ(read_file(path_), before);
  EXPECT_THAT(kiln_cache_save(context.get()), is_ok());
  EXPECT_NE(read_file(path_), before);
}

TEST_F(CacheStorage, AFullDiskKeepsTheOldFileAndNoDraft) {
  ContextHandle context = open_and_add();
  const auto stamp = stamp_of(path_);
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit full{100, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &full), 0);
  const kiln_status status = kiln_cache_save(context.get());
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &usual), 0);
  static_cast<void>(std::signal(SIGXFSZ, handler));

  EXPECT_THAT(status, is_invalid("File too large"));
  EXPECT_EQ(stamp_of(path_), stamp);
  EXPECT_THAT(files_in_folder(), ElementsAre("cache"));
}

TEST_F(CacheStorage, WhatIsNotARegularFileIsNeitherReadNorReplaced) {
  ASSERT_EQ(mkfifo(path_.c_str(), 0600), 0);
  ContextHandle context = open_file(path_);
  EXPECT_THAT(miss_of(context), HasSubstr("not a regular file"));
  expect_right_result(context, kFirstShape);
  EXPECT_THAT(kiln_cache_save(context.get()), is_invalid("not a regular file"));

  const kiln_status status = kiln_context_statistics(nullptr, nullptr);
  context.reset();
  EXPECT_THAT(status, is_invalid("is NULL")) << "the failure of the last save hid an earlier one";
  EXPECT_TRUE(fs::is_fifo(path_));
}

TEST_F(CacheStorage, ALinkToTheFileIsFollowedAndOneInPlaceOfTheDraftIsNot) {
  const std::string target = folder_.write("target", "old");
  fs::create_symlink(target, path_);
  pipeline_cache::replace_file(path_, "new");
  EXPECT_TRUE(fs::is_symlink(path_));
  EXPECT_EQ(read_file(target), "new");

  const std::string bystander = folder_.write("bystander", "kept");
  fs::create_symlink(bystander, target + ".draft");
  EXPECT_THROW(pipeline_cache::replace_file(path_, "newer"), std::system_error);
  EXPECT_EQ(read_file(bystander), "kept");
}

}  // namespace
}  // namespace kiln::test
