#include "host/context.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <string_view>

#include "dispatchers/error.h"
#include "generated/shaders.h"
#include "host/probe.h"
#include "host/vulkan/backend.h"

namespace kiln {
namespace {

constexpr uint64_t kMaxPackFileSize = uint64_t{256} << 20;

std::vector<std::byte> read_pack_file(const char* path) {
  if (path == nullptr) return {};
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(path, error);
  require(!error, "cannot read the pack {}: {}", path, error.message());
  require(size <= kMaxPackFileSize, "the pack {} is {} bytes, and the limit is {}", path, size,
          kMaxPackFileSize);

  std::vector<std::byte> bytes(size);
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size));
  require(file.good(), "cannot read the pack {}", path);
  return bytes;
}

bool contains_ignoring_case(std::string_view text, std::string_view part) {
  const auto lower = [](char letter) { return std::tolower(static_cast<unsigned char>(letter)); };
  return !std::ranges::search(text, part, {}, lower, lower).empty();
}

uint32_t find_device(std::span<const DeviceDescription> devices, const char* request) {
  const std::string_view wanted = request == nullptr || *request == '\0' ? "0" : request;
  uint32_t index = 0;
  const auto [end, error] = std::from_chars(wanted.begin(), wanted.end(), index);
  const bool is_number = error == std::errc() && end == wanted.end();
  if (is_number && index < devices.size()) return index;

  // A longer number may be part of a name, such as 4090; a short one would match by accident.
  const bool may_be_name = !is_number || wanted.size() > 2;
  std::string known;
  for (index = 0; index < devices.size(); ++index) {
    if (may_be_name && contains_ignoring_case(devices[index].name, wanted)) return index;
    known += fmt::format("{}{}: {}", index == 0 ? "" : ", ", index, devices[index].name);
  }
  throw Error(KILN_UNSUPPORTED, fmt::format("no device matches \"{}\"; there is {}", wanted, known));
}

}  // namespace

std::unique_ptr<Platform> open_platform(kiln_backend backend, bool validate) {
  require(backend <= KILN_BACKEND_VULKAN, "backend {} is not a kiln_backend", uint32_t{backend});
  return vulkan::open_platform(validate);
}

std::shared_ptr<Context> Context::create(const kiln_context_options& options, const Platform& platform) {
  auto context = std::make_shared<Context>(options, platform);
  if (context->device_.has_queue) context->device_.facts.fragments = probe_fragments(context);
  return context;
}

Context::Context(const kiln_context_options& options, const Platform& platform)
    : pack_file_(read_pack_file(options.pack_file)),
      pack_(options.pack_file == nullptr ? shaders::embedded_pack() : pack_file_) {
  const std::vector<DeviceDescription> devices = platform.devices();
  device_index_ = find_device(devices, options.device);
  device_ = devices[device_index_];
  device_.facts.hold_to(options.caps, options.work_budget);
  backend_ = platform.open(device_index_, statistics_);
}

const Pipeline& Context::pipeline(const pack::KernelCall& call) {
  std::unique_lock slots_lock(slots_mutex_);
  PipelineSlot& slot = slots_[{call.variant, call.constants}];
  slots_lock.unlock();

  const std::scoped_lock slot_lock(slot.compiling);
  if (!slot.pipeline) {
    slot.pipeline = backend_->compiler().compile(pack_, call);
    statistics_.add(&kiln_statistics::pipelines);
  }
  return *slot.pipeline;
}

}  // namespace kiln
