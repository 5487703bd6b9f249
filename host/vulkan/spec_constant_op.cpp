#include "host/vulkan/spec_constant_op.h"

namespace kiln::vulkan {
namespace {

enum Opcode : uint32_t {
  kSNegate = 126,
  kIAdd = 128,
  kISub = 130,
  kIMul = 132,
  kUDiv = 134,
  kSDiv = 135,
  kUMod = 137,
  kSRem = 138,
  kSMod = 139,
  kLogicalEqual = 164,
  kLogicalNotEqual = 165,
  kLogicalOr = 166,
  kLogicalAnd = 167,
  kLogicalNot = 168,
  kSelect = 169,
  kIEqual = 170,
  kINotEqual = 171,
  kUGreaterThan = 172,
  kSGreaterThan = 173,
  kUGreaterThanEqual = 174,
  kSGreaterThanEqual = 175,
  kULessThan = 176,
  kSLessThan = 177,
  kULessThanEqual = 178,
  kSLessThanEqual = 179,
  kShiftRightLogical = 194,
  kShiftRightArithmetic = 195,
  kShiftLeftLogical = 196,
  kBitwiseOr = 197,
  kBitwiseXor = 198,
  kBitwiseAnd = 199,
  kNot = 200,
};

// In 64 bits, no signed operation can overflow.
int64_t signed_value(uint32_t bits) { return static_cast<int32_t>(bits); }

Scalar divide(uint32_t opcode, uint32_t a, uint32_t b) {
  if (b == 0) return {};
  if (opcode == kUDiv) return a / b;
  if (opcode == kUMod) return a % b;
  const int64_t divisor = signed_value(b);
  if (opcode == kSDiv) return static_cast<uint32_t>(signed_value(a) / divisor);
  const int64_t remainder = signed_value(a) % divisor;
  return static_cast<uint32_t>(opcode == kSRem ? remainder : (remainder + divisor) % divisor);
}

Scalar shift(uint32_t opcode, uint32_t a, uint32_t b) {
  if (b >= 32) return {};
  if (opcode == kShiftRightArithmetic) return static_cast<uint32_t>(signed_value(a) >> b);
  return opcode == kShiftLeftLogical ? a << b : a >> b;
}

Scalar evaluate_binary(uint32_t opcode, uint32_t a, uint32_t b) {
  // clang-format off
  switch (opcode) {
    case kIAdd: return a + b;
    case kISub: return a - b;
    case kIMul: return a * b;
    case kUDiv: case kSDiv: case kUMod: case kSRem: case kSMod: return divide(opcode, a, b);
    case kShiftRightLogical: case kShiftRightArithmetic: case kShiftLeftLogical: return shift(opcode, a, b);
    case kBitwiseOr: case kLogicalOr: return a | b;
    case kBitwiseAnd: case kLogicalAnd: return a & b;
    case kBitwiseXor: return a ^ b;
    case kIEqual: case kLogicalEqual: return a == b;
    case kINotEqual: case kLogicalNotEqual: return a != b;
    case kUGreaterThan: return a > b;
    case kUGreaterThanEqual: return a >= b;
    case kULessThan: return a < b;
    case kULessThanEqual: return a <= b;
    case kSGreaterThan: return signed_value(a) > signed_value(b);
    case kSGreaterThanEqual: return signed_value(a) >= signed_value(b);
    case kSLessThan: return signed_value(a) < signed_value(b);
    case kSLessThanEqual: return signed_value(a) <= signed_value(b);
    default: return {};
  }
  // clang-format on
}

}  // namespace

Scalar evaluate_spec_constant_op(uint32_t opcode, Scalar first, Scalar second, Scalar third) {
  if (!first) return {};
  if (opcode == kSelect) return *first != 0 ? second : third;
  if (opcode == kSNegate) return 0 - *first;
  if (opcode == kNot) return ~*first;
  if (opcode == kLogicalNot) return *first == 0;
  return second ? evaluate_binary(opcode, *first, *second) : Scalar();
}

}  // namespace kiln::vulkan
