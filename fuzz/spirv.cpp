// The reader of a module's shared size, which sees whatever a pack file holds.
#include <array>
#include <cstring>

#include "dispatchers/error.h"
#include "fuzz/target.h"
#include "host/vulkan/shared_memory.h"
#include "tests/library/cache/spirv_module.h"

namespace kiln::fuzz {

std::vector<std::string> seeds() {
  using namespace test::spirv;
  std::vector<std::string> modules;
  for (const Opcode operation : {kIMul, kSMod, kShiftLeftLogical, kSLessThan, kBitwiseOr}) {
    Module module;
    const uint32_t pair =
        module.constant(kSpecConstantComposite, {module.spec_constant(0), module.number(3)});
    const uint32_t first = module.constant(kSpecConstantOp, {kCompositeExtract, pair, 0});
    const uint32_t length = module.constant(kSpecConstantOp, {operation, first, module.spec_constant(1)});
    const uint32_t vector = module.type(kTypeVector, {module.type(kTypeFloat, {16}), 3});
    const uint32_t members =
        module.type(kTypeStruct, {module.type(kTypeMatrix, {vector, 2}), module.type(kTypeBool)});
    module.share(module.type(kTypeArray, {members, length}));
    const std::vector<uint32_t> words = module.words();
    modules.emplace_back(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t));
  }
  return modules;
}

void try_input(std::string_view input) {
  std::vector<uint32_t> words(input.size() / sizeof(uint32_t));
  if (!words.empty()) std::memcpy(words.data(), input.data(), words.size() * sizeof(uint32_t));
  constexpr std::array<uint32_t, 5> kConstants = {64, 3, 0, 0x80000000, 0xffffffff};
  try {
    expect(vulkan::shared_memory_of("input", words, kConstants) <= uint64_t{1} << 32);
  } catch (const Error&) {
    return;
  }
}

}  // namespace kiln::fuzz
