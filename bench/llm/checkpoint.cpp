#include <fmt/format.h>

#include <mutex>
#include <set>

#include "bench/data/safetensors.h"
#include "bench/llm/config_file.h"
#include "bench/llm/json_object.h"
#include "bench/llm/model.h"
#include "bench/ops/conv1x1/encode.h"
#include "bench/support/error.h"
#include "bench/support/text.h"

namespace kiln::bench {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSingleFile = "model.safetensors";
constexpr const char* kIndexFile = "model.safetensors.index.json";

std::set<std::string> read_index(const fs::path& path) {
  const nlohmann::json index = read_json_object(path);
  const nlohmann::json* map = JsonObject(index).find("weight_map");
  require(map != nullptr && map->is_object(), "weight_map must map tensors to files");
  std::set<std::string> names;
  for (const nlohmann::json& name : *map) {
    require(name.is_string() && !fs::path(name.get<std::string>()).has_parent_path(),
            "weight_map has {}, which is not the name of a file in this folder", json_text(name));
    names.insert(name.get<std::string>());
  }
  return names;
}

std::set<std::string> shard_names(const fs::path& folder) {
  std::error_code ignored;
  if (fs::exists(folder / kSingleFile, ignored)) return {kSingleFile};
  require(fs::exists(folder / kIndexFile, ignored), "{} has neither {} nor {}", folder.string(), kSingleFile,
          kIndexFile);
  return concerning((folder / kIndexFile).string(), [&] { return read_index(folder / kIndexFile); });
}

Tensor require_finite(Tensor tensor) {
  require(tensor.is_finite(), "a value is not finite as {}", type_name(tensor.type()));
  return tensor;
}

class Checkpoint final : public Model {
 public:
  Checkpoint(const fs::path& folder, const DecoderConfig& config, const Quantisation& quantisation)
      : Model(config, quantisation), folder_(folder.string()) {
    for (const std::string& name : shard_names(folder)) {
      concerning((folder / name).string(), [&] { add_shard(folder / name); });
    }
    concerning(folder_, [&] { check_tensors(); });
  }

  bool is_synthetic() const override { return false; }

  Matrix matrix(const Parameter& parameter) const override {
    // Threads take turns, so that only one unquantised tensor is held at a time.
    const std::scoped_lock lock(mutex_);
    return concerning(subject(parameter), [&] {
      const Tensors made = quantise(read(parameter.name), quantisation().spec_for(parameter.shape));
      if (quantisation().is_dense()) return Matrix{require_finite(made.at("w"))};
      return Matrix{made.at("w_code"), require_finite(made.at("w_scale"))};
    });
  }

  Tensor vector(const Parameter& parameter) const override {
    return concerning(subject(parameter),
                      [&] { return require_finite(read(parameter.name).converted(ElementType::kF16)); });
  }

 private:
  struct Location {
    std::shared_ptr<const SafetensorsFile> shard;
    std::string name;
  };

  std::string subject(const Parameter& parameter) const {
    return fmt::format("{}: tensor {}", folder_, parameter.name);
  }

  Tensor read(const std::string& name) const {
    const Location& location = locations_.at(name);
    return location.shard->read(location.name);
  }

  void add_shard(const fs::path& path) {
    const auto shard = std::make_shared<const SafetensorsFile>(path.string());
    for (const auto& [name, entry] : shard->entries()) {
      // Old checkpoints hold RoPE's frequencies, which transformers also works out anew.
      if (name.ends_with("rotary_emb.inv_freq")) continue;
      require(locations_.emplace(name, Location{shard, name}).second, "tensor {} is in another shard too",
              in_quotes(name));
    }
  }

  size_t fingerprint(const std::string& name) const {
    const Tensor tensor = read(name);
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(tensor.bytes().data()), tensor.bytes().size()});
  }

  void check_tensor(const std::string& name, const Shape& shape) const {
    const auto found = locations_.find(name);
    require(found != locations_.end(), "tensor {} is missing", name);
    const SafetensorsFile::Entry& entry = found->second.shard->entries().at(found->second.name);
    require(entry.dtype == "F32" || entry.dtype == "F16" || entry.dtype == "BF16",
            "tensor {} is {}, not F32, F16 or BF16", name, in_quotes(entry.dtype));
    require(entry.shape == shape, "tensor {} is {}, but config.json implies {}", name,
            shape_text(entry.shape), shape_text(shape));
  }

  // A tied matrix may be stored under either name, or both.
  void merge_tied() {
    if (!locations_.contains(kOutputName)) return;
    if (!locations_.emplace(kEmbeddingName, locations_.at(kOutputName)).second) {
      // Comparing them reads both, at whatever size they claim.
      for (const char* name : {kEmbeddingName, kOutputName})
        check_tensor(name, outer_parameters(config()).embedding.shape);
      require(fingerprint(kEmbeddingName) == fingerprint(kOutputName),
              "tie_word_embeddings is true, but {} differs from {}", kOutputName, kEmbeddingName);
    }
    locations_.erase(kOutputName);
  }

  void check_tensors() {
    if (config().is_tied) merge_tied();
    std::map<std::string, Location> unused = locations_;
    for (const auto& [name, shape] : all_parameters(config())) {
      check_tensor(name, shape);
      unused.erase(name);
    }
    if (!unused.empty())
      refuse("tensor {} has no place in the decoder that config.json describes",
             in_quotes(unused.begin()->first));
  }

  std::string folder_;
  std::map<std::string, Location> locations_;
  mutable std::mutex mutex_;
};

}  // namespace

std::unique_ptr<Model> open_checkpoint(const std::string& folder, const Quantisation& quantisation,
                                       std::vector<std::string>& notes) {
  const fs::path path = fs::path(folder) / "config.json";
  const ConfigFile file = concerning(path.string(), [&] { return read_config_file(path); });
  if (!file.unknown_keys.empty()) {
    notes.push_back(fmt::format("{} has keys that this architecture does not use: {}", path.string(),
                                fmt::join(file.unknown_keys, ", ")));
  }
  return std::make_unique<Checkpoint>(folder, file.config, quantisation);
}

}  // namespace kiln::bench
