#include "bench/check/compare.h"

#include <cmath>

#include "tests/bench/helpers.h"

namespace kiln::bench {
namespace {

// 100 x 100 ones, each allowed an error of 0.01.
class Compare : public testing::Test {
 protected:
  Compare() {
    for (size_t i = 0; i < output_.size(); ++i) reference_.elements.push_back({i, 1, 0.01});
  }
  std::string fault() const { return compare(output_, reference_).fault; }

  Tensor output_ = tensor_of(kF16, {100, 100}, std::vector<double>(10000, 1));
  Reference reference_;
};

TEST_F(Compare, CatchesOneElementPastItsBound) {
  output_.set(4217, 1.009);
  EXPECT_EQ(fault(), "");
  output_.set(4217, 1.011);
  EXPECT_THAT(fault(), AllOf(HasSubstr("y[42, 17]"), HasSubstr("1 of 10000")));
}

TEST_F(Compare, CatchesNanAndInfinityOutsideTheSample) {
  reference_.elements.resize(10);
  for (const double value : {std::nan(""), HUGE_VAL}) {
    output_.set(9999, value);
    EXPECT_THAT(fault(), HasSubstr("y[99, 99]"));
  }
}

TEST_F(Compare, ANanReferenceMatchesNothing) {
  reference_.elements[3].value = std::nan("");
  EXPECT_THAT(fault(), HasSubstr("y[0, 3]"));
}

TEST_F(Compare, CatchesASmallErrorInEveryElement) {
  for (ExpectedElement& element : reference_.elements) element.value = 1.003;
  EXPECT_THAT(fault(), HasSubstr("relative L2"));
  reference_.checks_l2 = false;
  EXPECT_EQ(fault(), "");
}

TEST_F(Compare, AllowsInfinityOnlyWhereTheResultOverflows) {
  output_.set(0, HUGE_VAL);
  for (const double value : {60000, -70000}) {
    reference_.elements[0].value = value;
    EXPECT_NE(fault(), "");
  }
  reference_.elements[0].value = 70000;
  EXPECT_EQ(fault(), "");
}

TEST_F(Compare, AnExactReferenceAllowsNoErrorButMayHoldNan) {
  reference_.is_exact = true;
  output_.set(0, reference_.elements[0].value = std::nan(""));
  output_.set(1, reference_.elements[1].value = -HUGE_VAL);
  EXPECT_EQ(fault(), "");
  output_.set(2, 1.001);
  EXPECT_THAT(fault(), AllOf(HasSubstr("y[0, 2]"), HasSubstr("not exactly 1")));
}

}  // namespace
}  // namespace kiln::bench
