// Each rule against finite differences in float64, and then its kernels against its reference evaluation.
#include "ir/ops/gradients.h"

#include <gmock/gmock.h>

#include "ir/ops/gather.h"
#include "ir/ops/overlap.h"
#include "ir/ops/recur.h"
#include "ir/ops/resize.h"
#include "ir/ops/training.h"
#include "passes/gradients/differentiate.h"
#include "runtime/differences.h"
#include "runtime/harness.h"
#include "runtime/reference_run.h"
#include "support/graph_text.h"
#include "support/sketch.h"

namespace sporeling {
namespace {

using Symbols = std::vector<Symbol>;
using Formula = std::function<Symbol(const Symbols& x)>;

Graph graph_of(DType dtype, const std::vector<Shape>& shapes, const Formula& formula) {
  Sketch sketch;
  Symbols inputs;
  inputs.reserve(shapes.size());
  for (const Shape& shape : shapes) inputs.push_back(sketch.input(shape, dtype));
  return sketch.finish({formula(inputs)});
}

void check_gradients(const std::vector<Shape>& shapes, const Formula& formula) {
  check_by_differences(graph_of(DType::kF64, shapes, formula));
  check_graph(backward_of(graph_of(DType::kF32, shapes, formula)));
}

void check_op(const Op& op, const std::vector<Shape>& shapes) {
  check_gradients(shapes, [&](const Symbols& x) { return x[0].sketch->add(op, x); });
}

Symbol indices(const Symbol& x, const Shape& shape, const Dims& values) {
  return reshaped(x.sketch->integers(values), shape);
}

TEST(Gradients, OfFunctions) {
  using enum UnaryKind;
  for (const UnaryKind kind : {kAbs,  kNeg,  kSign,     kFloor,    kCeil,  kRound,     kExp,  kSin,         kCos,
                               kErf,  kTanh, kSigmoid,  kSoftplus, kClamp, kLeakyRelu, kElu,  kHardSigmoid, kHardSwish,
                               kSilu, kGelu, kGeluTanh, kAtan,     kSinh,  kCosh,      kAsinh})
    check_gradients({{3, 19}}, [&](const Symbols& x) { return unary(kind, x[0] * 4.0, 0.2F, 0.5F); });
  for (const UnaryKind kind : {kSqrt, kReciprocal, kLog, kAcosh})
    check_gradients({{3, 19}}, [&](const Symbols& x) { return unary(kind, x[0] + 2.5); });
  for (const UnaryKind kind : {kAsin, kAcos, kAtanh})
    check_gradients({{3, 19}}, [&](const Symbols& x) { return unary(kind, x[0] * 0.9); });
}

TEST(Gradients, OfArithmeticThatBroadcasts) {
  using enum BinaryKind;
  for (const BinaryKind kind : {kAdd, kSub, kMul, kDiv, kMin, kMax, kPow, kMod, kRemainder, kAtan2}) {
    for (const Shape& other : {Shape{2, 3, 5}, Shape{5}, Shape{3, 1}, Shape{}})
      check_gradients({{2, 1, 5}, other}, [&](const Symbols& x) { return binary(kind, x[0] + 2.0, x[1] + 2.0); });
  }
  check_gradients({{4, 5}}, [](const Symbols& x) { return binary(kPow, x[0], 3.0); });
  check_gradients({{4, 5}, {5}}, [](const Symbols& x) { return where(binary(kLess, x[0], x[1]), x[0] * x[0], x[1]); });
}

TEST(Gradients, OfMovement) {
  const auto check = [](const std::function<Symbol(const Symbol&)>& move) {
    check_gradients({{3, 4, 5}}, [&](const Symbols& x) { return move(x[0]); });
  };
  check([](const Symbol& x) { return reshaped(transposed(x, {2, 0, 1}), {15, 4}); });
  check([](const Symbol& x) { return apply(Dropout{0.5}, apply(Squeeze{{1}}, apply(Unsqueeze{{1}}, x))); });
  check([](const Symbol& x) {
    return x.sketch->add(Broadcast{}, {sliced(x, 1, 2, 3), x.sketch->integers({2, 3, 6, 5})});
  });
  check([](const Symbol& x) { return joined(2, {sliced(x, 2, 3, 0, -1), x, sliced(x, 2, 0, 5, 2)}); });
  for (const Pad::Mode mode : {Pad::Mode::kConstant, Pad::Mode::kEdge, Pad::Mode::kReflect, Pad::Mode::kWrap}) {
    for (const int64_t amount : {2, -1})
      check_gradients({{3, 4}, {}}, [&](const Symbols& x) {
        return x[0].sketch->add(Pad{mode}, {x[0], x[0].sketch->integers({1, amount, 0, 3}), x[1]});
      });
  }
}

TEST(Gradients, OfIndexingThatRepeats) {
  const auto check = [](const Op& op, const Shape& places, const std::vector<Shape>& shapes) {
    check_gradients(shapes, [&](Symbols x) {
      x.insert(x.begin() + 1, indices(x[0], places, {2, 0, -1, 0}));
      return x[0].sketch->add(op, x);
    });
  };
  for (const int axis : {0, 1}) check(Gather{axis}, {2, 2}, {{3, 4, 19}});
  check(GatherElements{1}, {2, 2}, {{2, 3}});
  check(GatherParts{}, {2, 2}, {{3, 4, 2}});
  for (const std::optional<ReduceKind> merge : {std::optional<ReduceKind>(), {ReduceKind::kSum}}) {
    check(Scatter{merge}, {4, 1}, {{3, 5}, {4, 5}});
    check(ScatterElements{1, merge}, {1, 4}, {{2, 3}, {1, 4}});
  }
}

TEST(Gradients, OfReductions) {
  using enum ReduceKind;
  for (const ReduceKind kind : {kSum, kMean, kProduct, kMin, kMax}) {
    for (const Dims& axes : {Dims{1}, Dims{0, 2}}) check_op(Reduce{kind, axes}, {{2, 3, 4}});
  }
  for (const bool flag : {false, true}) {
    check_op(RunningSum{1, flag, !flag}, {{2, 5, 3}});
    for (const int axis : {1, 2}) check_op(Softmax{axis, flag}, {{2, 5, 37}});
    check_op(Normalize{flag ? 1 : 2, 1e-3F}, {{3, 4, 21}});
  }
}

TEST(Gradients, OfBatchNorms) {
  for (const Shape& shape : {Shape{9, 19}, Shape{3, 19, 11, 9}}) {
    for (const bool clamps : {false, true}) {
      check_gradients({shape, {19}, {19}}, [&](const Symbols& x) {
        const Symbol moments = apply(Moments{}, x[0]);
        const auto row = [&](int64_t i) { return reshaped(sliced(moments, 0, i, i + 1), {19}); };
        const Symbol y = x[0].sketch->add(BatchNorm{1e-3F, 0.1F, true}, {x[0], x[1], x[2], row(0), row(1)});
        return clamps ? unary(UnaryKind::kClamp, y, 0, 0.6F) : y;
      });
    }
  }
  check_gradients({{2, 3, 4}, {3}, {3}, {3}, {3}}, [](const Symbols& x) {
    return x[0].sketch->add(BatchNorm{1e-3F}, {x[0], x[1], x[2], x[3], x[4] + 2.0});
  });
}

TEST(Gradients, OfProducts) {
  check_op(MatMul{}, {{2, 5, 19}, {19, 7}});
  check_op(MatMul{true}, {{300, 9}, {35, 9}});
  check_op(MatMul{}, {{2, 1, 5, 3}, {4, 3, 6}});
  check_op(MatMul{true}, {{5, 8}, {2, 3, 8}});
  for (const bool nan_as_zero : {false, true})
    check_op(Attention{nan_as_zero}, {{2, 3, 5, 4}, {2, 3, 4, 6}, {2, 3, 6, 7}, {}, {2, 1, 1, 6}});
}

TEST(Gradients, OfRecurrences) {
  for (const float limit : {0.0F, 0.4F})
    check_op(Recur{Recur::Cell::kLstm, limit}, {{4, 2, 20}, {20, 5}, {2, 5}, {2, 5}});
  check_op(Recur{Recur::Cell::kGru}, {{4, 2, 15}, {15, 5}, {2, 5}, {5}});
}

/// Extends `shape` by its spatial axes.
Window random_window(Random& random, Shape& shape) {
  Window window;
  for (auto axes = random.pick({1, 2, 2, 2, 3}); axes > 0; --axes) {
    WindowAxis axis = {random.between(1, 3), random.between(1, 2), random.pick({1, 1, 2})};
    axis.pad_begin = random.below(axis.size);
    axis.pad_end = random.below(axis.size);
    shape.push_back(axis.span() + random.below(shape.rank() + axes > 4 ? 2 : 5));
    window.axes.push_back(axis);
  }
  return window;
}

TEST(Gradients, OfConvolutions) {
  for_each_seed(50, [](Random& random) {
    const int64_t groups = random.pick({1, 1, 2, 19});
    Shape filters = {groups * (groups == 19 ? random.pick({1, 1, 2}) : random.between(1, 20)),
                     groups == 19 ? 1 : random.between(1, 9)};
    Shape x = {random.between(1, 3), groups * filters[1]};
    const Window window = random_window(random, x);
    for (const WindowAxis& axis : window.axes) filters.push_back(axis.size);
    check_op(Conv{window, groups}, {x, filters});
  });
  // These have enough pixels to be summed in parts.
  const WindowAxis axis = {3, 1, 1, 1, 1};
  check_op(Conv{{{axis, axis}}}, {{3, 4, 24, 24}, {17, 4, 3, 3}});
  check_op(Conv{{{axis, axis}}, 35}, {{3, 35, 24, 24}, {35, 1, 3, 3}});
  check_op(Conv{{{WindowAxis(), WindowAxis()}}}, {{2, 40, 20, 20}, {24, 40, 1, 1}});
}

TEST(Gradients, OfPools) {
  for_each_seed(30, [](Random& random) {
    Shape x = {2, random.between(1, 20)};
    Window window = random_window(random, x);
    window.round_up = random.one_in(3);
    check_op(Pool{random.pick({Pool::Kind::kMax, Pool::Kind::kMean, Pool::Kind::kMeanWithPadding}), window}, {x});
  });
}

TEST(Gradients, OfOverlapsAndResizes) {
  check_gradients({{2, 6, 3, 4, 5}}, [](const Symbols& x) {
    return x[0].sketch->add(Overlap{{{{3, 2}, {2, 1, 2}}}},
                            {x[0], x[0].sketch->integers({7, 8}), x[0].sketch->integers({1, 0})});
  });
  for (const Resize::Filter filter : {Resize::Filter::kNearest, Resize::Filter::kLinear, Resize::Filter::kCubic})
    check_gradients({{2, 3, 4, 7}}, [&](const Symbols& x) {
      return x[0].sketch->add(Resize{filter}, {x[0], x[0].sketch->integers({2, 3, 9, 5})});
    });
}

TEST(Gradients, NameEveryNodeThatHasNone) {
  const Graph graph = graph_of(DType::kF32, {{3, 3}}, [](const Symbols& x) {
    return apply(RunningSum{.multiplies = true}, x[0]) +
           x[0].sketch->add(Scatter{ReduceKind::kMax}, {x[0], indices(x[0], {3, 1}, {0, 1, 1}), x[0]});
  });
  EXPECT_THAT([&] { backward_of(graph); }, testing::ThrowsMessage<Error>(testing::AllOf(
                                               testing::HasSubstr("RunningSum"), testing::HasSubstr("Scatter"))));
}

}  // namespace
}  // namespace sporeling
