#include "pipeline_cache/store.h"

#include <utility>

#include "pipeline_cache/file.h"

namespace kiln::pipeline_cache {

namespace fs = std::filesystem;

void Store::open(const fs::path& path) {
  std::error_code ignored;
  // The process may change its folder before the save.
  file_ = fs::current_path(ignored) / path;
  if (!file_.has_filename() || fs::is_directory(file_, ignored)) file_ /= file_name(key_);
  try {
    load(read_file(file_));
  } catch (const Miss& miss) {
    miss_ = miss.what();
  }
}

void Store::load(std::string_view bytes) {
  try {
    Contents contents = decode(key_, bytes);
    const std::string data = std::exchange(contents.driver_data, {});
    if (!data.empty()) driver_.import_data(data);
    imported_ = contents.pipelines;
    contents_ = std::move(contents);
    miss_.clear();
  } catch (const Miss& miss) {
    miss_ = miss.what();
  }
}

void Store::add_pipeline(uint64_t id) {
  const std::scoped_lock lock(contents_mutex_);
  if (contents_.pipelines.insert(id).second) ++additions_;
}

std::optional<std::string> Store::find_probe(uint64_t id) const {
  const std::scoped_lock lock(contents_mutex_);
  const auto found = contents_.probes.find(id);
  if (found == contents_.probes.end()) return std::nullopt;
  return found->second;
}

void Store::add_probe(uint64_t id, std::string_view report) {
  const std::scoped_lock lock(contents_mutex_);
  contents_.probes[id] = report;
  ++additions_;
}

std::string Store::bytes() const {
  std::unique_lock lock(contents_mutex_);
  Contents contents = contents_;
  lock.unlock();
  // After the list was taken, so that the data holds every pipeline on it while other threads compile.
  contents.driver_data = driver_.export_data();
  return encode(key_, std::move(contents));
}

void Store::save() {
  const std::scoped_lock saving(save_mutex_);
  std::unique_lock lock(contents_mutex_);
  const uint64_t additions = additions_;
  lock.unlock();
  if (additions == saved_additions_) return;
  replace_file(file_, bytes());
  saved_additions_ = additions;
}

}  // namespace kiln::pipeline_cache
