#include "pipeline_cache/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <system_error>
#include <thread>

#include "pipeline_cache/container.h"

namespace kiln::pipeline_cache {
namespace {

namespace fs = std::filesystem;

// A writer that has been suspended must not hold up the others for ever.
constexpr std::chrono::seconds kLongestWait{5};
constexpr std::chrono::milliseconds kRetryInterval{1};

[[noreturn]] void fail(int cause, const fs::path& path, const char* remark = "") {
  throw std::system_error(cause, std::generic_category(), path.string() + remark);
}

class RegularFile {
 public:
  // O_NONBLOCK keeps a pipe from blocking before it can be refused.
  RegularFile(const fs::path& path, int flags)
      : path_(path), descriptor_(open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, 0666)) {
    if (descriptor_ < 0) fail(errno, path_);
    if (fstat(descriptor_, &status_) == 0 && S_ISREG(status_.st_mode)) return;
    close(descriptor_);
    fail(EINVAL, path_, " is not a regular file");
  }
  RegularFile(const RegularFile&) = delete;
  RegularFile& operator=(const RegularFile&) = delete;
  ~RegularFile() { close(descriptor_); }

  uint64_t size() const { return static_cast<uint64_t>(status_.st_size); }

  // The lock ends with the object, or with the process.
  bool try_lock() const {
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
      if (errno == EWOULDBLOCK || errno == EINTR) return false;
      fail(errno, path_);
    }
    // The writer before may have renamed this file since it was opened.
    struct stat named{};
    return lstat(path_.c_str(), &named) == 0 && named.st_dev == status_.st_dev &&
           named.st_ino == status_.st_ino;
  }

  std::string read_all() const {
    std::string bytes(size(), '\0');
    transfer(read, bytes.data(), bytes.size());
    return bytes;
  }

  void overwrite(std::string_view bytes) const {
    if (ftruncate(descriptor_, 0) != 0) fail(errno, path_);
    transfer(write, bytes.data(), bytes.size());
  }

 private:
  template <class Call, class Byte>
  void transfer(Call call, Byte* bytes, size_t size) const {
    for (size_t done = 0; done < size;) {
      const ssize_t count = call(descriptor_, bytes + done, size - done);
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) fail(count < 0 ? errno : EIO, path_);
      done += static_cast<size_t>(count);
    }
  }

  fs::path path_;
  int descriptor_;
  struct stat status_{};
};

// There is no fsync: a file that a power cut tears fails its checksum, and is made again.
bool try_to_replace(const fs::path& path, std::string_view bytes) {
  const fs::path draft_path = path.string() + ".draft";
  const RegularFile draft(draft_path, O_WRONLY | O_CREAT | O_NOFOLLOW);
  if (!draft.try_lock()) return false;
  try {
    draft.overwrite(bytes);
    fs::rename(draft_path, path);
  } catch (...) {
    unlink(draft_path.c_str());
    throw;
  }
  return true;
}

}  // namespace

std::string read_file(const fs::path& path) {
  try {
    const RegularFile file(path, O_RDONLY);
    check_size(file.size());
    return file.read_all();
  } catch (const std::system_error& error) {
    throw Miss(std::string("cannot read ") + error.what());
  }
}

void replace_file(const fs::path& path, std::string_view bytes) {
  // A rename would replace a link or a device such as /dev/null itself.
  const fs::path target = fs::weakly_canonical(fs::absolute(path));
  const fs::file_status status = fs::status(target);
  if (fs::exists(status) && !fs::is_regular_file(status)) fail(EINVAL, path, " is not a regular file");
  fs::create_directories(target.parent_path());

  const auto deadline = std::chrono::steady_clock::now() + kLongestWait;
  while (!try_to_replace(target, bytes)) {
    if (std::chrono::steady_clock::now() > deadline) fail(EBUSY, path, " is being saved by another writer");
    std::this_thread::sleep_for(kRetryInterval);
  }
}

}  // namespace kiln::pipeline_cache
