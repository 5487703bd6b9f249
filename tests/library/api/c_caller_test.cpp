// The headers compile as C, and their structs mean the same there.
#include "tests/library/api/c_caller.h"

#include <array>

#include "tests/library/support/device.h"
#include "tests/library/support/refusal.h"

namespace kiln::test {
namespace {

using CCaller = OnDevice;

TEST_F(CCaller, MultipliesAMatrix) {
  const std::array<float, 6> weights = {1, 2, 3, 4, 5, -6};
  const std::array<float, 3> x = {100, 10, 1};
  std::array<float, 2> y{};
  ASSERT_THAT(multiply_in_c(context(), weights.data(), x.data(), y.data()), is_ok());
  EXPECT_THAT(y, testing::ElementsAre(123, 444));
}

}  // namespace
}  // namespace kiln::test
