// A cache in use: what it started with and what has been added. Threads may share one.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>

#include "pipeline_cache/container.h"

namespace kiln::pipeline_cache {

// A backend's side: the pipelines that its driver has compiled, as bytes.
class Driver {
 public:
  virtual ~Driver() = default;

  // Takes data that has passed every check, before anything is compiled. Throws Miss to refuse it.
  virtual void import_data(std::string_view data) = 0;
  // Covers what was imported, and every compile that has finished.
  virtual std::string export_data() = 0;
};

class Store {
 public:
  // Starts empty. `driver` outlives the store.
  Store(Key key, Driver& driver) : key_(std::move(key)), driver_(driver) {}

  // At most one of these two, before all else. A path that is a folder or ends in a slash stands for the
  // key's file in that folder.
  void open(const std::filesystem::path& path);
  void load(std::string_view bytes);

  // Why it started empty; empty if it did not.
  const std::string& miss() const { return miss_; }
  bool has_file() const { return !file_.empty(); }

  // Whether the imported data holds the pipeline.
  bool came_with(uint64_t pipeline) const { return imported_.contains(pipeline); }
  void add_pipeline(uint64_t id);
  std::optional<std::string> find_probe(uint64_t id) const;
  void add_probe(uint64_t id, std::string_view report);

  std::string bytes() const;
  // Leaves the file alone if nothing was added since it was read or saved. Throws as replace_file does.
  void save();

 private:
  const Key key_;
  Driver& driver_;
  std::filesystem::path file_;
  std::string miss_ = "no cache was given";
  std::set<uint64_t> imported_;

  mutable std::mutex contents_mutex_;
  Contents contents_;  // Without the driver's data, which the driver holds.
  uint64_t additions_ = 0;

  std::mutex save_mutex_;
  uint64_t saved_additions_ = 0;
};

}  // namespace kiln::pipeline_cache
