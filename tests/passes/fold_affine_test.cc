#include "passes/harness.h"

namespace sporeling {
namespace {

using X = const Symbol&;

Symbol product(X x) { return matmul(x, x.sketch->weights({8, 5})); }
Symbol per_column(X x) { return x.sketch->weights({5}); }

TEST(FoldAffine, LeavesOneScaleAndOneShiftOfAnyNumber) {
  for (int length = 1; length <= 4; ++length) {
    for (int scales = 0; scales < 1 << length; ++scales) {
      const auto formula = [&](X x) {
        Symbol y = product(x);
        for (int i = 0; i < length; ++i) y = (scales >> i & 1) != 0 ? y * per_column(x) : y + per_column(x);
        return y;
      };
      const bool has_shift = scales != (1 << length) - 1;
      EXPECT_EQ(rewritten(formula), concat("MatMul", scales != 0 ? " Mul" : "", has_shift ? " Add" : ""));
    }
  }
}

TEST(FoldAffine, TakesABiasAndABatchNormAfterAConvolution) {
  const auto formula = [](X x) {
    return conv(x, 4, 3) * x.sketch->weights({1, 4, 1, 1}) + x.sketch->weights({4, 1, 1});
  };
  EXPECT_EQ(rewritten(formula, {2, 3, 4, 4}), "Conv Mul Add");
}

TEST(FoldAffine, TakesNumbersAndFactorsThatWidenTheResult) {
  EXPECT_EQ(rewritten([](X x) { return (product(x) + per_column(x)) * 3 + 2; }), "MatMul Mul Add");
  EXPECT_EQ(rewritten([](X x) { return (product(x) + x.sketch->number(2, 5)) * per_column(x); }), "MatMul Mul Add");
  EXPECT_EQ(rewritten([](X x) { return (dense(x, 1) + per_column(x)) * per_column(x); }), "MatMul Mul Add");
}

TEST(FoldAffine, LeavesNearMisses) {
  EXPECT_TRUE(is_left_alone([](X x) { return (relu(product(x)) + per_column(x)) * per_column(x); }));
  EXPECT_TRUE(is_left_alone([](X x) { return (product(x) + per_column(x)) * x.sketch->input({5}); }));
  EXPECT_TRUE(is_left_alone([](X x) { return (product(x) + x.sketch->input({5})) * per_column(x); }));
  EXPECT_TRUE(is_left_alone([](X x) { return (product(x) + x.sketch->weights({3, 5})) * per_column(x); }));
  EXPECT_TRUE(is_left_alone([](X x) { return (product(x) + per_column(x)) * x.sketch->weights({3, 1}); }));
  EXPECT_TRUE(is_left_alone([](X x) { return (per_column(x) - product(x)) * per_column(x); }));
  EXPECT_TRUE(is_left_alone([](X x) { return per_column(x) / (product(x) + per_column(x)); }));
}

TEST(FoldAffine, LeavesFactorsWhoseProductMightNotBeFinite) {
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();
  EXPECT_TRUE(is_left_alone([](X x) { return product(x * 1e-30) * 1e25 * 1e25; }));
  EXPECT_TRUE(is_left_alone([](X x) { return (product(x) + 1) * kInfinity; }));
}

}  // namespace
}  // namespace sporeling
