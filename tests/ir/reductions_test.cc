#include "ir/ops/reductions.h"

#include <cmath>

#include "harness.h"

namespace sporeling {
namespace {

using enum DType;

TEST(Reduce, ComputesEachKind) {
  const Tensor x = floats({2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8});
  const std::pair<ReduceKind, Numbers> cases[] = {{ReduceKind::kSum, {14, 22}},
                                                  {ReduceKind::kMean, {3.5, 5.5}},
                                                  {ReduceKind::kProduct, {60, 672}},
                                                  {ReduceKind::kMin, {1, 3}},
                                                  {ReduceKind::kMax, {6, 8}}};
  for (const auto& [kind, y] : cases) {
    EXPECT_TRUE(is(run(Reduce{kind, {2, 0}}, {x}), "float32[1, 2, 1]", y));
    EXPECT_TRUE(is(run(Reduce{kind, {}}, {x}), "float32[2, 2, 2]", values_of(x)));
    EXPECT_TRUE(is(run(Reduce{kind, {0}}, {floats({3}, {1, kNan, 2})}), "float32[1]", {kNan}));
  }
  EXPECT_TRUE(is(run(Reduce{ReduceKind::kMean, {0}}, {integers({-3, -4})}), "int64[1]", {-3}));
  EXPECT_EQ(load_all<int64_t>(run(Reduce{ReduceKind::kSum, {0}}, {integers({kHighest, 1})})), Integers{kLowest});
}

TEST(Reduce, GivesTheIdentityForNoElements) {
  const auto identity = [](ReduceKind kind, DType dtype) {
    return values_of(run(Reduce{kind, {0}}, {counting({0}, dtype)})).at(0);
  };
  EXPECT_EQ(identity(ReduceKind::kSum, kF32), 0);
  EXPECT_EQ(identity(ReduceKind::kMean, kI32), 0);
  EXPECT_EQ(identity(ReduceKind::kProduct, kF32), 1);
  EXPECT_EQ(identity(ReduceKind::kMax, kF32), -kInf);
  EXPECT_EQ(identity(ReduceKind::kMax, kI8), -128);
  EXPECT_EQ(identity(ReduceKind::kMin, kU8), 255);
  EXPECT_EQ(identity(ReduceKind::kMax, kBool), 0);
  EXPECT_EQ(identity(ReduceKind::kMin, kBool), 1);
}

TEST(ArgExtreme, BreaksTiesEitherWay) {
  const Tensor x = floats({2, 4}, {1, 5, 1, 5, 0, kNan, 9, 2});
  EXPECT_TRUE(is(run(ArgExtreme{1, true, false}, {x}), "int64[2, 1]", {1, 1}));
  EXPECT_TRUE(is(run(ArgExtreme{1, true, true}, {x}), "int64[2, 1]", {3, 1}));
  EXPECT_TRUE(is(run(ArgExtreme{1, false, true}, {x}), "int64[2, 1]", {2, 1}));
  EXPECT_TRUE(is(run(ArgExtreme{0, false, false}, {x}), "int64[1, 4]", {1, 1, 0, 1}));
  EXPECT_TRUE(is(run(ArgExtreme{}, {integers({kHighest - 1, kHighest})}), "int64[1]", {1}));
}

TEST(Softmax, IsStableAlongAnyAxis) {
  const Tensor x = floats({2, 3}, {0, 1e4, -kInf, std::log(3), 1e4, 7});
  EXPECT_TRUE(is(run(Softmax{0}, {x}), "float32[2, 3]", {0.25, 0.5, 0, 0.75, 0.5, 1}));
  EXPECT_TRUE(is(run(Softmax{1, true}, {floats({2, 2}, {5, 5, 0, -1e4})}), "float32[2, 2]",
                 {-0.69314718, -0.69314718, 0, -1e4}));
  EXPECT_TRUE(is(run(Softmax{0}, {floats({2}, {-kInf, -kInf})}), "float32[2]", {kNan, kNan}));
}

TEST(Normalize, SpansTheAxesFromTheFirstOn) {
  const Tensor x = floats({2, 2, 2}, {1, 1, 7, 7, 1e6, 1e6, 1e6, 1e6});
  EXPECT_TRUE(is(run(Normalize{1, 7}, {x}), "float32[2, 2, 2]", {-0.75, -0.75, 0.75, 0.75, 0, 0, 0, 0}));
  EXPECT_TRUE(is(run(Normalize{0, 0}, {floats({2}, {1e7, 1e7 + 2})}), "float32[2]", {-1, 1}));
}

TEST(Reductions, InferDynamicShapesAndRefuseWrongOperands) {
  EXPECT_EQ(inferred(Reduce{ReduceKind::kSum, {1}}, {f32({kDynamic, kDynamic})}), "float32[?, 1]");
  EXPECT_EQ(inferred(ArgExtreme{}, {f32({kDynamic, 0})}), "int64[1, 0]");
  EXPECT_TRUE(refuses(Reduce{ReduceKind::kSum, {0, 0}}, {f32({2})}, "named twice"));
  EXPECT_TRUE(refuses(Reduce{ReduceKind::kSum, {0}}, {{kBool, {2}}}, "expected numbers"));
  EXPECT_TRUE(refuses(ArgExtreme{}, {f32({0, 2})}, "no element to choose"));
  EXPECT_TRUE(refuses(Softmax{}, {f32({})}, "has no axis 0"));
  EXPECT_TRUE(refuses(Normalize{}, {i64({2})}, "expected floats"));
}

TEST(RunningSum, AddsAlongOneAxisFromEitherEnd) {
  const Tensor x = floats({2, 3}, {1, 2, 3, 4, 5, 6});
  EXPECT_TRUE(is(run(RunningSum{0}, {x}), "float32[2, 3]", {1, 2, 3, 5, 7, 9}));
  EXPECT_TRUE(is(run(RunningSum{.axis = 1, .exclusive = true}, {x}), "float32[2, 3]", {0, 1, 3, 0, 4, 9}));
  EXPECT_TRUE(is(run(RunningSum{.axis = 1, .reverse = true}, {x}), "float32[2, 3]", {6, 5, 3, 15, 11, 6}));
  EXPECT_TRUE(is(run(RunningSum{}, {list_of(DType::kI8, {127, 1})}), "int8[2]", {127, -128}));
  EXPECT_TRUE(refuses(RunningSum{2}, {x}, "axis"));
}

}  // namespace
}  // namespace sporeling
