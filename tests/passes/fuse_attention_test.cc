#include <gmock/gmock.h>

#include "passes/harness.h"

namespace sporeling {
namespace {

using X = const Symbol&;
using testing::HasSubstr;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Symbol same(X x) { return x; }

/// Attention of 3 queries to 5 keys. A test replaces some parts.
struct Spelling {
  Formula queries = same;
  Formula keys = same;
  Formula scores = same;
  Formula normalise = softmax;
  Formula probabilities = same;

  Symbol operator()(X x) const {
    const Symbol product = matmul(queries(x), keys(x.sketch->input({2, 8, 5})));
    return matmul(probabilities(normalise(scores(product))), x.sketch->input({2, 5, 4}));
  }
};

Symbol mask_like(X scores) { return scores.sketch->input({3, 5}); }

/// Masks the whole of the second query's row.
Symbol with_empty_row(X scores) {
  Sketch& sketch = *scores.sketch;
  return scores + joined(0, {sketch.number(0, 2), sketch.number(-kInfinity, 2), sketch.number(0, 2)});
}

Formula replacing_nan_by(double number, int rank = 0) {
  return [=](X p) { return where(unary(UnaryKind::kIsNan, p), p.sketch->number(number, rank), p); };
}

TEST(FuseAttention, TakesScalesWhereverTheyAre) {
  const auto quarter = [](X x) { return x * 0.25; };
  const auto third = [](X x) { return x / 3; };
  EXPECT_EQ(rewritten(Spelling()), "Attention");
  EXPECT_EQ(rewritten(Spelling{.scores = quarter}), "Attention");
  EXPECT_EQ(rewritten(Spelling{.scores = [](X x) { return x / -8; }}), "Attention");
  EXPECT_EQ(rewritten(Spelling{.queries = third}), "Attention");
  EXPECT_EQ(rewritten(Spelling{.queries = quarter, .keys = third, .scores = third}), "Attention");
}

TEST(FuseAttention, TakesAScaleThatIsComputedFromAShape) {
  const auto by_root_of_depth = [](X x) {
    return x / unary(UnaryKind::kSqrt, apply(Cast{DType::kF32}, sliced(apply(ShapeOf{}, x), 0, 2, 3)));
  };
  EXPECT_EQ(rewritten(Spelling{.queries = by_root_of_depth}), "Attention");
}

TEST(FuseAttention, TakesAMaskOnEitherSideAndAGuardAgainstNan) {
  EXPECT_EQ(rewritten(Spelling{.scores = [](X x) { return x / 8 + mask_like(x); }}), "Attention");
  EXPECT_EQ(rewritten(Spelling{.scores = [](X x) { return mask_like(x) + x * 0.125; }}), "Attention");
  EXPECT_EQ(rewritten(Spelling{.scores = [](X x) { return x + x; }}), "MatMul Attention");
  EXPECT_EQ(rewritten(Spelling{.scores = with_empty_row}), "Attention");
  EXPECT_EQ(rewritten(Spelling{.scores = with_empty_row, .probabilities = replacing_nan_by(0)}), "Attention");
}

TEST(FuseAttention, LeavesOutsideTheFactorsThatItCannotMove) {
  EXPECT_EQ(rewritten(Spelling{.queries = [](X x) { return x * 1e-30; }, .keys = [](X x) { return x * 1e29; }}),
            "Mul Mul Attention");
  EXPECT_EQ(rewritten(Spelling{.queries = [](X x) { return x * x.sketch->weights({8}); }}), "Mul Attention");
  EXPECT_EQ(rewritten(Spelling{.queries = [](X x) { return x * x.sketch->number(0.25, 4); }}), "Mul Attention");
  EXPECT_EQ(rewritten(Spelling{.queries = [](X x) { return 0.01 / x; }}), "Div Attention");
}

TEST(FuseAttention, LeavesOtherScores) {
  EXPECT_TRUE(is_left_alone(Spelling{.scores = [](X x) { return (x + mask_like(x)) / 8; }}));
  EXPECT_TRUE(is_left_alone(Spelling{.scores = [](X x) { return x - mask_like(x); }}));
  EXPECT_TRUE(is_left_alone(Spelling{.scores = [](X x) { return x * mask_like(x); }}));
  EXPECT_TRUE(is_left_alone(Spelling{.scores = [](X x) { return x * x.sketch->input({}); }}));
  EXPECT_TRUE(is_left_alone(Spelling{.scores = [](X x) { return x * x.sketch->number(0.25, 4); }}));
  EXPECT_TRUE(is_left_alone(Spelling{.scores = [](X x) { return x + x.sketch->input({3, 1, 1, 5}); }}));
  EXPECT_TRUE(is_left_alone(Spelling{.scores = [](X x) { return unary(UnaryKind::kTanh, x); }}));
}

TEST(FuseAttention, LeavesOtherProbabilities) {
  EXPECT_TRUE(is_left_alone(Spelling{.normalise = [](X x) { return apply(Softmax{1}, x); }}));
  EXPECT_TRUE(is_left_alone(Spelling{.normalise = [](X x) { return apply(Softmax{2, true}, x); }}));
  EXPECT_TRUE(is_left_alone(Spelling{.probabilities = [](X p) { return p * 2; }}));
  EXPECT_TRUE(is_left_alone(Spelling{.scores = with_empty_row, .probabilities = replacing_nan_by(1)}));
  EXPECT_TRUE(is_left_alone(Spelling{.scores = with_empty_row, .probabilities = replacing_nan_by(0, 4)}));
  EXPECT_TRUE(is_left_alone(
      Spelling{.probabilities = [](X p) { return where(unary(UnaryKind::kIsNan, p), p, p.sketch->number(0)); }}));
  EXPECT_TRUE(is_left_alone(Spelling{.probabilities = [](X p) {
    return where(unary(UnaryKind::kIsNan, unary(UnaryKind::kSqrt, mask_like(p))), p.sketch->number(0), p);
  }}));
}

TEST(FuseAttention, LeavesProductsWithATransposedSideOrTheProbabilitiesOnTheRight) {
  const auto by_transpose = [](X a, X b) { return a.sketch->add(MatMul{true}, {a, b}); };
  EXPECT_TRUE(is_left_alone([&](X x) { return matmul(softmax(by_transpose(x, x)), x); }, {4, 4}));
  EXPECT_TRUE(is_left_alone([&](X x) { return by_transpose(softmax(matmul(x, x)), x); }, {4, 4}));
  EXPECT_TRUE(is_left_alone([](X x) { return matmul(x, softmax(matmul(x, x))); }, {4, 4}));
}

TEST(FuseAttention, KeepsProbabilitiesThatAreNeededElsewhere) {
  const auto formula = [](X x) {
    const Symbol probabilities = softmax(matmul(x, x));
    return matmul(probabilities, x) - probabilities;
  };
  EXPECT_THAT(rewritten(formula, {4, 4}), HasSubstr("Softmax"));
}

}  // namespace
}  // namespace sporeling
