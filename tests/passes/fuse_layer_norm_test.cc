#include "passes/harness.h"

namespace sporeling {
namespace {

using X = const Symbol&;

/// Layer normalisation as older exporters write it. A test replaces one part.
struct Spelling {
  Formula centre = [](X x) { return x - mean(x, {2}); };
  Formula square = [](X deviation) { return deviation * deviation; };
  Formula average = [](X squares) { return mean(squares, {2}); };
  Formula root = [](X variance) { return unary(UnaryKind::kSqrt, variance + 0.25); };

  Symbol operator()(X x) const {
    const Symbol deviation = centre(x);
    return deviation / root(average(square(deviation)));
  }
};

Spelling over(const Dims& mean_axes, const Dims& variance_axes) {
  return {.centre = [=](X x) { return x - mean(x, mean_axes); },
          .average = [=](X x) { return mean(x, variance_axes); }};
}

TEST(FuseLayerNorm, TakesEachSpelling) {
  EXPECT_EQ(rewritten(Spelling()), "Normalize");
  EXPECT_EQ(rewritten(Spelling{.square = [](X x) { return binary(BinaryKind::kPow, x, 2); }}), "Normalize");
  EXPECT_EQ(rewritten(Spelling{.root = [](X x) { return unary(UnaryKind::kSqrt, 1e-5 + x); }}), "Normalize");
  EXPECT_EQ(rewritten(over({1, 2}, {2, 1})), "Normalize");
  EXPECT_EQ(rewritten(over({0, 1, 2}, {0, 1, 2})), "Normalize");
}

TEST(FuseLayerNorm, LeavesOtherAxes) {
  EXPECT_TRUE(is_left_alone(over({1}, {1})));
  EXPECT_TRUE(is_left_alone(over({0, 2}, {0, 2})));
  EXPECT_TRUE(is_left_alone(over({2}, {1})));
  EXPECT_TRUE(is_left_alone(over({2}, {1, 2})));
  EXPECT_TRUE(is_left_alone(over({1, 2}, {2})));
  EXPECT_TRUE(is_left_alone(over({}, {})));
}

TEST(FuseLayerNorm, LeavesOtherStatistics) {
  const auto sum = [](X x) { return apply(Reduce{ReduceKind::kSum, {2}}, x); };
  EXPECT_TRUE(is_left_alone(Spelling{.centre = [](X x) { return x; }}));
  EXPECT_TRUE(is_left_alone(Spelling{.centre = [](X x) { return mean(x, {2}) - x; }}));
  EXPECT_TRUE(is_left_alone(Spelling{.centre = [](X x) { return x - mean(x.sketch->input(x.shape), {2}); }}));
  EXPECT_TRUE(is_left_alone(Spelling{.centre = [&](X x) { return x - sum(x); }}));
  EXPECT_TRUE(is_left_alone(Spelling{.average = sum}));
  EXPECT_TRUE(is_left_alone(Spelling{.square = [](X x) { return unary(UnaryKind::kAbs, x); }}));
  EXPECT_TRUE(is_left_alone(Spelling{.square = [](X x) { return x * relu(x); }}));
}

TEST(FuseLayerNorm, LeavesOtherEpsilons) {
  const auto with = [](const Formula& epsilon) {
    return Spelling{.root = [=](X x) { return unary(UnaryKind::kSqrt, x + epsilon(x)); }};
  };
  EXPECT_TRUE(is_left_alone(with([](X x) { return x.sketch->number(-0.25); })));
  EXPECT_TRUE(is_left_alone(with([](X x) { return x.sketch->number(0.25, 4); })));
  EXPECT_TRUE(is_left_alone(with([](X x) { return relu(x.sketch->weights({8})); })));
  EXPECT_TRUE(is_left_alone(with([](X x) { return relu(x.sketch->input({})); })));
  EXPECT_TRUE(is_left_alone(Spelling{.root = [](X x) { return unary(UnaryKind::kSqrt, x) + 0.25; }}));
  EXPECT_TRUE(is_left_alone(Spelling{.root = [](X x) { return x + 0.25; }}));
}

}  // namespace
}  // namespace sporeling
