#include "base/float_state.h"

#include <gtest/gtest.h>

#include <bit>
#include <cfenv>
#include <cstdint>
#include <limits>

namespace sporeling {
namespace {

constexpr float kSmallestNormal = std::numeric_limits<float>::min();
constexpr float kDenormal = std::numeric_limits<float>::denorm_min();

/// Computed when it is called, in the state that the thread has then.
float product(float a, float b) {
  const volatile float factor = a;
  const volatile float result = factor * b;
  return result;
}

/// A comparison of floats would itself take a denormal for zero.
bool is_zero(float x) { return std::bit_cast<uint32_t>(x) == 0; }

class FloatState : public testing::Test {
 protected:
  void SetUp() override { std::fegetenv(&before_); }
  void TearDown() override { std::fesetenv(&before_); }

 private:
  std::fenv_t before_{};
};

TEST_F(FloatState, TreatsDenormalsAsZeroWhileItLives) {
  {
    const ScopedFloatState outer;
    { const ScopedFloatState inner; }
    EXPECT_TRUE(is_zero(product(kSmallestNormal, 0.25F)));
    EXPECT_TRUE(is_zero(product(kDenormal, 0x1p100F)));
  }
  EXPECT_FALSE(is_zero(product(kSmallestNormal, 0.25F)));
  EXPECT_EQ(product(kDenormal, 0x1p100F), 0x1p-49F);
}

TEST_F(FloatState, RoundsToNearestWhileItLives) {
  constexpr float kAboveOne = 1 + 0x1p-23F;
  std::fesetround(FE_UPWARD);
  {
    const ScopedFloatState state;
    EXPECT_EQ(product(kAboveOne, kAboveOne), 1 + 2 * 0x1p-23F);
  }
  EXPECT_EQ(product(kAboveOne, kAboveOne), 1 + 3 * 0x1p-23F);
}

TEST_F(FloatState, LeavesTheFlagsAsItFoundThem) {
  std::feclearexcept(FE_ALL_EXCEPT);
  product(0, std::numeric_limits<float>::infinity());
  {
    const ScopedFloatState state;
    product(0x1p100F, 0x1p100F);
  }
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), FE_INVALID);
}

TEST_F(FloatState, TrapsNothingWhileItLives) {
  if (feenableexcept(FE_OVERFLOW) == -1) GTEST_SKIP() << "this CPU has no float traps";
  {
    const ScopedFloatState state;
    EXPECT_EQ(product(0x1p100F, 0x1p100F), std::numeric_limits<float>::infinity());
  }
  EXPECT_EQ(fegetexcept(), FE_OVERFLOW);
}

}  // namespace
}  // namespace sporeling
