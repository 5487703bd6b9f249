// A backend with shaders of its own, whose tables have the same C++ names as those inside the library.
#include <kiln/kiln.hpp>

#include <cstdio>
#include <cstdlib>

#include "generated/shaders.h"
#include "makeshader/pack/reader.h"

namespace {

void expect(bool holds, const char* what) {
  if (holds) return;
  std::printf("FAILED: %s\n", what);
  std::exit(EXIT_FAILURE);
}

void use_own_pack() {
  using kiln::shaders::SumWeights;
  const kiln::pack::Reader reader(kiln::shaders::embedded_pack());
  expect(reader.entries().size() == 3, "the pack holds the backend's variants alone");

  const kiln::pack::KernelCall call = SumWeights{.workgroup_size = 64}.call(SumWeights::Variant::nosubgroup);
  expect(reader.unpack(call.variant->name, call.variant->interface_hash).at(0) == 0x07230203,
         "a variant unpacks to SPIR-V");
  try {
    reader.unpack("absent", 0);
    expect(false, "an absent variant is refused");
  } catch (const kiln::pack::Error& error) {
    std::puts(error.what());
  }
}

void use_kilns_pack() {
  kiln::ContextHandle context;
  expect(kiln_context_create(nullptr, kiln::out(context)) == KILN_OK, kiln_last_error());
  const kiln_conv1x1_desc desc = {
      .rows = 1, .weights = {.outputs = 8, .inputs = 16, .bits = 16}, .x_type = KILN_TYPE_F32};
  const kiln_plan_options options = {.path = KILN_PATH_NOSUBGROUP};
  kiln::PlanHandle plan;
  expect(kiln_conv1x1_plan(context.get(), &desc, &options, kiln::out(plan)) == KILN_OK, kiln_last_error());
}

}  // namespace

int main() {
  use_own_pack();
  use_kilns_pack();
}
