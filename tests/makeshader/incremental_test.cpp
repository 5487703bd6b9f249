// Rebuilding by content, and getting the same bytes however a pack is built.
#include <nlohmann/json.hpp>

#include "tests/makeshader/workspace.h"

namespace kiln::makeshader {
namespace {

namespace fs = std::filesystem;

class Rebuild : public Workspace {
 protected:
  void SetUp() override {
    ASSERT_EQ(compiled_by_build(), 3);
    first_pack = read("out/shaders.pack");
    // Any rewrite shows as a later time, however coarse the file system's clock.
    for (const auto& file : fs::recursive_directory_iterator(path("out")))
      fs::last_write_time(file, long_ago);
  }

  bool was_rewritten(const std::string& file) const { return fs::last_write_time(path(file)) != long_ago; }

  // The build compiles `count` variants, and its pack is new and equal to one built with no cache.
  void expect_recompiles(int count) const {
    EXPECT_EQ(compiled_by_build(), count);
    ASSERT_TRUE(succeeded(makeshader("build -o clean.pack")));
    EXPECT_EQ(read("out/shaders.pack"), read("clean.pack"));
    EXPECT_NE(read("out/shaders.pack"), first_pack);
  }

  const fs::file_time_type long_ago =
      std::chrono::floor<std::chrono::hours>(fs::file_time_type::clock::now()) - std::chrono::hours(24);
  std::string first_pack;
};

TEST_F(Rebuild, NoChangeCompilesAndWritesNothing) {
  write("shaders/example/sum.comp", read("shaders/example/sum.comp"));
  EXPECT_EQ(compiled_by_build(), 0);
  for (const auto& file : fs::recursive_directory_iterator(path("out")))
    EXPECT_FALSE(was_rewritten(file.path())) << file;
}

TEST_F(Rebuild, AnEditedBodyRewritesThePackAndNotTheTables) {
  edit("shaders/example/square.comp", "(0.0)", "(1.0)");
  expect_recompiles(1);
  EXPECT_TRUE(was_rewritten("out/generated/embedded_pack.cpp"));
  EXPECT_FALSE(was_rewritten("out/generated/shaders.h"));
  EXPECT_FALSE(was_rewritten("out/generated/shaders.cpp"));
}

TEST_F(Rebuild, AnEditedHeaderRecompilesItsUsers) {
  edit("shaders/common/weights.h", "+ p.offset", "- p.offset");
  expect_recompiles(2);
}

TEST_F(Rebuild, ANewHeaderThatHidesAnotherRecompilesItsUsers) {
  write("shaders/example/common/weights.h", "float weight(uint index) { return 1.0; }");
  expect_recompiles(2);
}

TEST_F(Rebuild, ADeletedHeaderFails) {
  fs::remove(path("shaders/common/weights.h"));
  EXPECT_TRUE(refused(build(), "common/weights.h"));
}

TEST_F(Rebuild, EditedPassesRecompileTheirVariant) {
  edit("shaders/example/manifest.toml", "nosubgroup = {}", "nosubgroup = { passes = 'size' }");
  expect_recompiles(1);
}

TEST_F(Rebuild, AnEditedDefaultRecompilesAndKeepsTheInterface) {
  const nlohmann::json before = inspect("square_matrix")["interface_hash"];
  edit("shaders/example/manifest.toml", "SIDE = 8", "SIDE = 16");
  expect_recompiles(1);
  EXPECT_EQ(inspect("square_matrix")["interface_hash"], before);
}

TEST_F(Rebuild, EveryKindOfDeclarationChangesTheInterface) {
  std::set<std::string> hashes = {inspect("sum_weights.subgroup")["interface_hash"]};
  for (const auto& [from, to] : std::initializer_list<std::pair<const char*, const char*>>{
           {R"("write sums")", R"("write sums", "read more")"},
           {"read more", "write more"},
           {"float bias", "int bias"},
           {R"("int SHIFT = -1", "float GAIN = 0.5")", R"("float GAIN = 0.5", "int SHIFT = -1")"},
           {R"("subgroup_arithmetic")", R"("subgroup_arithmetic", "float16")"},
       }) {
    edit("shaders/example/manifest.toml", from, to);
    ASSERT_TRUE(succeeded(build()));
    EXPECT_TRUE(hashes.insert(inspect("sum_weights.subgroup")["interface_hash"]).second) << to;
  }
}

TEST_F(Rebuild, ADamagedCacheIsAMiss) {
  const std::string file = "out/cache/square_matrix.module";
  const std::string sound = read(file);
  std::string flipped = sound;
  flipped.back() ^= 1;
  for (const std::string& damaged : {std::string(), sound.substr(0, sound.size() / 2), flipped}) {
    write(file, damaged);
    EXPECT_EQ(compiled_by_build(), 1);
    EXPECT_EQ(read("out/shaders.pack"), first_pack);
  }
}

TEST_F(Rebuild, AnyFolderAndThreadCountGiveTheSameBytes) {
  fs::rename(path("shaders"), path("moved elsewhere"));
  for (const std::string jobs : {"1", "7"}) {
    ASSERT_TRUE(
        succeeded(makeshader("build \"$PWD/moved elsewhere/\" -o again.pack --tables again -j " + jobs)));
    EXPECT_EQ(read("again.pack"), first_pack);
    for (const std::string file : {"shaders.h", "shaders.cpp", "embedded_pack.cpp"}) {
      EXPECT_EQ(read("again/" + file), read("out/generated/" + file));
    }
  }
}

}  // namespace
}  // namespace kiln::makeshader
