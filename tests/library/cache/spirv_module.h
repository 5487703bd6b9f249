// The declarations of a SPIR-V module, assembled by hand.
#pragma once

#include <cstdint>
#include <vector>

namespace kiln::test::spirv {

enum Opcode : uint32_t {
  kTypeBool = 20,
  kTypeInt = 21,
  kTypeFloat = 22,
  kTypeVector = 23,
  kTypeMatrix = 24,
  kTypeArray = 28,
  kTypeStruct = 30,
  kTypePointer = 32,
  kConstant = 43,
  kSpecConstant = 50,
  kSpecConstantComposite = 51,
  kSpecConstantOp = 52,
  kVariable = 59,
  kDecorate = 71,
  kCompositeExtract = 81,
  kIMul = 132,
  kUDiv = 134,
  kSMod = 139,
  kSLessThan = 177,
  kShiftLeftLogical = 196,
  kBitwiseOr = 197,
};

// Each call that declares something gives its id. Every constant has the type uint.
class Module {
 public:
  using Words = std::vector<uint32_t>;

  uint32_t type(Opcode opcode, const Words& operands = {}) { return declare(opcode, {}, operands); }
  uint32_t constant(Opcode opcode, const Words& operands) { return declare(opcode, {uint_}, operands); }
  uint32_t number(uint32_t value) { return constant(kConstant, {value}); }
  uint32_t uint() const { return uint_; }

  // Its default is 1.
  uint32_t spec_constant(uint32_t spec_id) {
    constexpr uint32_t kSpecId = 1;
    decorations_.insert(decorations_.end(), {4 << 16 | kDecorate, next_id_, kSpecId, spec_id});
    return constant(kSpecConstant, {1});
  }

  void share(uint32_t variable_type) {
    constexpr uint32_t kWorkgroup = 4;
    declare(kVariable, {type(kTypePointer, {kWorkgroup, variable_type})}, {kWorkgroup});
  }

  Words words() const {
    Words all = {0x07230203, 0x10300, 0, next_id_, 0};
    for (const Words* part : {&decorations_, &declarations_})
      all.insert(all.end(), part->begin(), part->end());
    return all;
  }

 private:
  uint32_t declare(Opcode opcode, Words words, const Words& operands) {
    words.push_back(next_id_);
    words.insert(words.end(), operands.begin(), operands.end());
    declarations_.push_back(static_cast<uint32_t>(words.size() + 1) << 16 | opcode);
    declarations_.insert(declarations_.end(), words.begin(), words.end());
    return next_id_++;
  }

  Words decorations_, declarations_;
  uint32_t next_id_ = 1;
  uint32_t uint_ = type(kTypeInt, {32, 0});
};

}  // namespace kiln::test::spirv
