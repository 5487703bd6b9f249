#include "bench/data/safetensors.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "bench/data/json_limit.h"
#include "bench/support/arithmetic.h"
#include "bench/support/error.h"
#include "bench/support/text.h"

namespace kiln::bench {
namespace {

using nlohmann::json;
using Entry = SafetensorsFile::Entry;

constexpr const char* kMetadataKey = "__metadata__";
constexpr uint64_t kLengthBytes = 8;
constexpr uint64_t kLongestHeader = uint64_t{16} << 20;
constexpr size_t kMostAxes = 8;

void read_bytes(const std::string& path, uint64_t offset, void* target, size_t size) {
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(static_cast<char*>(target), static_cast<std::streamsize>(size));
  require(file.good(), "cannot read the file");
}

Shape whole_numbers(const json& description, const char* key) {
  const auto list = description.find(key);
  require(list != description.end() && list->is_array() && list->size() <= kMostAxes &&
              std::all_of(list->begin(), list->end(), std::mem_fn(&json::is_number_unsigned)),
          "{} must be a list of at most {} whole numbers", key, kMostAxes);
  return list->get<Shape>();
}

Entry parse_entry(const json& description, uint64_t data_size) {
  require(description.contains("dtype") && description["dtype"].is_string(), "dtype must be a string");
  const Shape offsets = whole_numbers(description, "data_offsets");
  require(offsets.size() == 2 && offsets[0] <= offsets[1] && offsets[1] <= data_size,
          "data_offsets {} must be a range within the file's {} bytes of data", shape_text(offsets),
          data_size);
  Entry entry{description["dtype"], whole_numbers(description, "shape"), offsets[0], offsets[1]};
  if (const auto type = find_type(entry.dtype)) {
    const size_t size = element_count(entry.shape) * type_size(*type);
    require(size == entry.end - entry.begin, "{} {} takes {} bytes, but data_offsets span {}", entry.dtype,
            shape_text(entry.shape), size, entry.end - entry.begin);
  }
  return entry;
}

Metadata parse_metadata(const json& description) {
  require(description.is_object() &&
              std::all_of(description.begin(), description.end(), std::mem_fn(&json::is_string)),
          "{} must map names to strings", kMetadataKey);
  return description.get<Metadata>();
}

// Overlaps would let a small file ask for any amount of memory.
void require_disjoint(const std::map<std::string, Entry>& entries) {
  std::multimap<uint64_t, std::string> names_by_start;
  for (const auto& [name, entry] : entries) {
    if (entry.begin < entry.end) names_by_start.emplace(entry.begin, name);
  }
  uint64_t end = 0;
  for (const auto& [begin, name] : names_by_start) {
    require(begin >= end, "tensor {}: data_offsets overlap another tensor's", in_quotes(name));
    end = entries.at(name).end;
  }
}

}  // namespace

SafetensorsFile::SafetensorsFile(std::string path) : path_(std::move(path)) {
  std::error_code error;
  const uint64_t file_size = std::filesystem::file_size(path_, error);
  require(!error, "cannot open the file: {}", error.message());
  require(file_size >= kLengthBytes, "not a safetensors file: it has only {} bytes", file_size);

  uint64_t header_size = 0;
  read_bytes(path_, 0, &header_size, kLengthBytes);
  const uint64_t most = std::min(file_size - kLengthBytes, kLongestHeader);
  require(header_size <= most, "not a safetensors file: its header claims {} bytes, and at most {} fit",
          header_size, most);
  data_start_ = kLengthBytes + header_size;

  std::string text(header_size, ' ');
  read_bytes(path_, kLengthBytes, text.data(), text.size());
  require_few_json_values(text);
  const json header = text.starts_with('{') ? json::parse(text, nullptr, /*allow_exceptions=*/false) : json();
  require(header.is_object(), "not a safetensors file: its header is not a JSON object");

  for (const auto& item : header.items()) {
    if (item.key() == kMetadataKey) {
      metadata_ = parse_metadata(item.value());
      continue;
    }
    try {
      entries_[item.key()] = parse_entry(item.value(), file_size - data_start_);
    } catch (const Error& broken) {
      refuse("tensor {}: {}", in_quotes(item.key()), broken.what());
    }
  }
  require_disjoint(entries_);
}

Tensor SafetensorsFile::read(const std::string& name) const {
  const Entry& entry = entries_.at(name);
  const auto type = find_type(entry.dtype);
  if (!type) {
    refuse("tensor {}: dtype {} is not F16, F32, BF16, U8 or I32", in_quotes(name), in_quotes(entry.dtype));
  }
  Tensor tensor(*type, entry.shape);
  read_bytes(path_, data_start_ + entry.begin, tensor.bytes().data(), tensor.bytes().size());
  return tensor;
}

void write_safetensors(const std::string& path, const Metadata& metadata, const Tensors& tensors) {
  json header = {{kMetadataKey, metadata}};
  uint64_t offset = 0;
  for (const auto& [name, tensor] : tensors) {
    const uint64_t end = offset + tensor.bytes().size();
    header[name] = {
        {"dtype", type_name(tensor.type())}, {"shape", tensor.shape()}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = header.dump();
  text.resize(round_up(text.size(), kLengthBytes), ' ');
  const uint64_t header_size = text.size();

  std::ofstream file(path, std::ios::binary);
  const auto write = [&](const void* data, size_t size) {
    file.write(static_cast<const char*>(data), static_cast<std::streamsize>(size));
  };
  write(&header_size, kLengthBytes);
  write(text.data(), text.size());
  for (const auto& [name, tensor] : tensors) write(tensor.bytes().data(), tensor.bytes().size());
  file.close();
  if (!file) throw Error(Outcome::kFailed, fmt::format("cannot write {}", path));
}

}  // namespace kiln::bench
