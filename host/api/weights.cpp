// kiln/weights.h.
#include "kiln/weights.h"

#include "dispatchers/rules.h"
#include "dispatchers/weights/pack.h"
#include "host/api/status.h"

using kiln::given;
using kiln::given_bytes;
using kiln::guard;

namespace {

kiln::WeightStack stack_of(const kiln_weight_source* sources, size_t count) {
  kiln::require(count <= kiln::kMaxDimension, "weights: {} sources cannot each have an output", count);
  return kiln::WeightStack({&given(sources, "source"), count});
}

}  // namespace

kiln_status kiln_weights_measure_stack(const kiln_weight_source* sources, size_t count,
                                       kiln_weight_format* format, size_t* packed_size) {
  return guard([&] {
    const kiln::WeightLayout layout = stack_of(sources, count).layout();
    kiln::require_support(layout.size <= SIZE_MAX, "weights: {} bytes do not fit this host's memory",
                          layout.size);
    kiln_weight_format& measured = given(format, "format");
    given(packed_size, "packed_size") = layout.size;
    measured = layout.format;
  });
}

kiln_status kiln_weights_pack_stack(const kiln_weight_source* sources, size_t count, void* packed,
                                    size_t packed_size) {
  return guard(
      [&] { kiln::pack_weights(stack_of(sources, count), given_bytes(packed, packed_size, "packed")); });
}

kiln_status kiln_weights_measure(const kiln_weight_source* source, kiln_weight_format* format,
                                 size_t* packed_size) {
  return kiln_weights_measure_stack(source, 1, format, packed_size);
}

kiln_status kiln_weights_pack(const kiln_weight_source* source, void* packed, size_t packed_size) {
  return kiln_weights_pack_stack(source, 1, packed, packed_size);
}

kiln_status kiln_weights_inspect(const void* packed, size_t packed_size, kiln_weight_format* format) {
  return guard([&] {
    given(format, "format") = kiln::read_weights_header(given_bytes(packed, packed_size, "packed"));
  });
}
