#include "tests/library/support/device.h"

#include <cstdlib>

#include "bench/ops/fields.h"
#include "bench/support/error.h"

namespace kiln::test {
namespace {

template <class Value>
Value setting(const char* variable, Value value) {
  if (const char* text = std::getenv(variable)) bench::field(variable, value).parse(text);
  return value;
}

}  // namespace

uint32_t test_seed() { return setting("KILN_TEST_SEED", uint32_t{1}); }

uint32_t test_subgroup_size() { return setting("KILN_TEST_SUBGROUP_SIZE", uint32_t{0}); }

kiln_context_options test_context_options() {
  return {.device = test_subgroup_size() != 0 ? "llvmpipe" : std::getenv("KILN_TEST_DEVICE"),
          .validate = setting("KILN_TEST_VALIDATE", true)};
}

ContextHandle open_context(const kiln_context_options& options) {
  ContextHandle context;
  bench::check(kiln_context_create(&options, out(context)));
  return context;
}

}  // namespace kiln::test
