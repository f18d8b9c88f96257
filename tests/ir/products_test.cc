#include "ir/ops/products.h"

#include <cmath>

#include "harness.h"

namespace sporeling {
namespace {

using enum DType;

TEST(MatMul, MultipliesEveryTypeInBothLayouts) {
  for (DType dtype : {kF32, kF16, kI8}) {
    const Tensor a = make_tensor(dtype, {2, 3}, {1, 2, 3, -4, 5, 6});
    const std::string type = concat(dtype, "[2, 2]");
    EXPECT_TRUE(is(run(MatMul{}, {a, counting({3, 2}, dtype)}), type, {16, 22, 34, 41}));
    EXPECT_TRUE(is(run(MatMul{true}, {a, counting({2, 3}, dtype)}), type, {8, 26, 17, 38}));
  }
}

TEST(MatMul, BroadcastsBatches) {
  EXPECT_TRUE(is(run(MatMul{}, {floats({2, 1, 1, 2}, {1, 1, 1, -1}), counting({3, 2, 1})}), "float32[2, 3, 1, 1]",
                 {1, 5, 9, -1, -1, -1}));
  EXPECT_TRUE(is(run(MatMul{}, {counting({1, 0}), counting({0, 2})}), "float32[1, 2]", {0, 0}));
  EXPECT_EQ(inferred(MatMul{true}, {f32({kDynamic, 5, kDynamic}), f32({4, 3})}), "float32[?, 5, 4]");
}

TEST(MatMul, SumsLongRowsInDoublePrecision) {
  EXPECT_TRUE(is(run(MatMul{}, {floats({1, 3}, {1e10, 1, -1e10}), floats({3, 1}, {1, 1, 1})}), "float32[1, 1]", {1}));
  // The sums of k and of k squared, for k below 300.
  constexpr double kSum = 44850;
  constexpr double kSquares = 8955050;
  Numbers plain;
  Numbers transposed;
  for (int n = 0; n < 260; ++n) {
    plain.push_back(260 * kSquares + n * kSum);
    transposed.push_back(kSquares + 300 * n * kSum);
  }
  EXPECT_TRUE(is(run(MatMul{}, {counting({1, 300}), counting({300, 260})}), "float32[1, 260]", plain));
  EXPECT_TRUE(is(run(MatMul{true}, {counting({1, 300}), counting({260, 300})}), "float32[1, 260]", transposed));
}

TEST(MatMul, RefusesMatricesThatDoNotFit) {
  EXPECT_TRUE(refuses(MatMul{}, {f32({2, 3}), f32({4, 3})}, "cannot multiply [2, 3] by [4, 3]"));
  EXPECT_TRUE(refuses(MatMul{true}, {f32({2, 3}), f32({3, 4})}, "by the transpose of [3, 4]"));
  EXPECT_TRUE(refuses(MatMul{}, {f32({3}), f32({3, 4})}, "two axes"));
  EXPECT_TRUE(refuses(MatMul{}, {f32({2, 1, 1}), f32({3, 1, 1})}, "do not broadcast"));
  EXPECT_TRUE(refuses(MatMul{}, {f32({1, 1}), i64({1, 1})}, "differ in type"));
}

TEST(Attention, WeighsValuesByScaledAndMaskedScores) {
  // The scaled scores are [0, 0] and [0, log 3].
  std::vector operands{floats({2, 1}, {0, 2}), floats({1, 2}, {0, std::log(3)}), floats({2, 1}, {4, 8}),
                       floats({1}, {0.5})};
  EXPECT_TRUE(is(run(Attention{}, operands), "float32[2, 1]", {6, 7}));
  operands.push_back(floats({2, 1, 2}, {0, -kInf, -kInf, -kInf}));
  EXPECT_TRUE(is(run(Attention{}, operands), "float32[2, 2, 1]", {4, 4, kNan, kNan}));
  EXPECT_TRUE(is(run(Attention{.nan_as_zero = true}, operands), "float32[2, 2, 1]", {4, 4, 0, 0}));
  EXPECT_TRUE(
      is(run(Attention{}, {operands[0], counting({1, 0}), counting({0, 1}), operands[3]}), "float32[2, 1]", {0, 0}));
}

TEST(Attention, ChecksEveryStep) {
  const Given q = f32({kDynamic, 5, 4});
  const Given k = f32({4, 6});
  const Given v = f32({6, 3});
  EXPECT_EQ(inferred(Attention{}, {q, k, v, f32({1, 1, 1, 1})}), "float32[1, ?, 5, 3]");
  EXPECT_TRUE(refuses(Attention{}, {q, k, v}, "4 or 5, not 3"));
  EXPECT_TRUE(refuses(Attention{}, {q, k, k, f32({})}, "cannot multiply"));
  EXPECT_TRUE(refuses(Attention{}, {q, k, v, f32({6})}, "scale must be one element"));
  EXPECT_TRUE(refuses(Attention{}, {q, k, v, f32({}), f32({5})}, "do not broadcast"));
  EXPECT_TRUE(refuses(Attention{}, {q, k, v, f32({}), {kBool, {6}}}, "differ in type"));
  constexpr int64_t kLong = int64_t{1} << 40;
  EXPECT_TRUE(refuses(Attention{}, {f32({kLong, 1}), f32({1, kLong}), f32({kLong, 1}), f32({})}, "overflows"));
}

}  // namespace
}  // namespace sporeling
