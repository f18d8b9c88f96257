#include <algorithm>

#include "runtime/harness.h"
#include "support/sketch.h"

// Graphs that sit on a limit of the lowering, where random ones seldom land.

namespace sporeling {
namespace {

using X = const Symbol&;

void check(const Shape& shape, const std::function<Symbol(X)>& formula) {
  Sketch sketch;
  check_graph(sketch.finish({formula(sketch.input(shape))}));
}

Symbol convolve(X x, int64_t channels, const WindowAxis& down, const WindowAxis& across, int64_t groups = 1) {
  const int64_t depth = x.shape[1] / groups;
  const Symbol weights =
      x.sketch->weights({channels, depth, down.size, across.size}, weight_bound(depth * down.size * across.size));
  return x.sketch->add(Conv{{{down, across}}, groups}, {x, weights});
}

TEST(Corners, OutputsThatAreInputsOrConstantsOrRepeatedOrUsedFurtherOn) {
  Sketch sketch;
  const Symbol x = sketch.input({1, 4, 5, 5});
  sketch.input({3});
  const Symbol y = conv(x, 4, 1);
  const Symbol both = joined(1, {y, relu(y), y});
  check_graph(sketch.finish({y, x, both, sketch.weights({2, 3}), y, transposed(y, {0, 1, 2, 3}), both, x}));
}

TEST(Corners, AGraphWithNoInputsOrNoOutputs) {
  Sketch constant;
  check_graph(constant.finish({constant.weights({3}) + 1}));
  Sketch idle;
  relu(idle.input({3}));
  check_graph(idle.finish({}));
}

TEST(Corners, AConstantThatIsTooLargeToFoldIsComputedInEachRun) {
  check({2, 1100}, [](X x) {
    Sketch& sketch = *x.sketch;
    return matmul(
        x, sketch.add(Broadcast{}, {sketch.weights({1100, 1}, weight_bound(1100)), sketch.integers({1100, 1000})}));
  });
}

TEST(Corners, ProductsAndWindowsOverNothingGiveZeros) {
  check({3, 0}, [](X x) { return dense(x, 4); });
  check({2, 0, 4, 4}, [](X x) { return conv(x, 4, 3); });
  check({1, 2, 0, 4}, [](X x) { return convolve(x, 3, {1, 1, 1, 1, 1}, {}); });
  check({1, 2, 4, 4}, [](X x) { return conv(conv(conv(x, 3, 1), 0, 1), 2, 1); });
  check({2, 3}, [](X x) { return matmul(softmax(matmul(x, x.sketch->input({3, 0}))), x.sketch->input({0, 4})); });
}

TEST(Corners, WindowsAtAndPastTheTallestThatTheKernelsTake) {
  for (const int64_t height : {kernels::kMaxStencilHeight, kernels::kMaxStencilHeight + 1}) {
    check({1, 2, height + 2, 3}, [&](X x) { return convolve(conv(x, 4, 1), 4, {height}, {2}, 4); });
    check({1, 2, height + 2, 3}, [&](X x) { return apply(Pool{Pool::Kind::kMean, {{{height}, {2}}}}, conv(x, 4, 1)); });
  }
}

TEST(Corners, VastStridesDilationsAndPadsCostNoVastMemory) {
  constexpr int64_t kVast = 2'000'000'000;
  const WindowAxis strided = {2, kVast, 1, kVast, kVast};
  const WindowAxis dilated = {3, 1, kVast, kVast, kVast};
  for (const WindowAxis& axis : {strided, dilated, WindowAxis{1, kVast}}) {
    check({1, 3, 5, 5}, [&](X x) { return convolve(x, 4, axis, axis); });
    check({1, 3, 5, 5}, [&](X x) { return convolve(conv(x, 20, 3), 20, axis, axis, 20); });
    check({1, 3, 5, 5}, [&](X x) { return apply(Pool{Pool::Kind::kMax, {{axis, axis}}}, conv(x, 20, 3)); });
  }
}

TEST(Corners, MoreLayersThanAChainHolds) {
  check({2, 4, 30, 9}, [](X x) {
    Symbol y = conv(x, 20, 3);
    for (int layer = 0; layer < 19; ++layer) y = unary(UnaryKind::kTanh, conv(y, 20, 3, layer == 6 ? 2 : 1, 20));
    return y;
  });
}

TEST(Corners, ConcatenationsNestedPastTheLimitOfTheSearch) {
  check({2, 3}, [](X x) {
    Symbol y = relu(x);
    for (int depth = 0; depth < 80; ++depth) y = depth % 2 == 0 ? joined(1, {y, x + depth}) : joined(1, {x * depth, y});
    return y;
  });
}

TEST(Corners, PartsThatLieSideBySideButInAnotherOrder) {
  check({4, 2}, [](X x) { return joined(0, {sliced(x, 0, 0, 2), transposed(sliced(x, 0, 2, 4), {1, 0})}); });
}

TEST(Corners, DilatedWindowsWithSomeOrAllOfTheirTapsInThePadding) {
  for_each_seed(12, [](Random& random) {
    Sketch sketch;
    const Symbol x = sketch.input({1, random.pick({2, 34}), random.between(1, 4), random.between(1, 4)});
    const auto any_axis = [&](int64_t input) {
      WindowAxis axis = {random.between(1, 3), random.between(1, 6), random.between(2, 5), random.below(10),
                         random.pick({0, 0, 3, 9})};
      axis.pad_begin = std::max(axis.pad_begin, axis.span() - input - axis.pad_end);
      return axis;
    };
    std::vector<Symbol> outputs(12);
    for (Symbol& output : outputs) {
      const WindowAxis down = any_axis(x.shape[2]);
      const WindowAxis across = any_axis(x.shape[3]);
      output = convolve(x, x.shape[1], down, across, random.pick({1, 1, 2})) + 1;
    }
    check_graph(sketch.finish(outputs));
  });
  // The only two windows across both end before the input begins.
  check({1, 2, 3, 1}, [](X x) { return convolve(x, 3, {}, {2, 4, 2, 7, 0}) + 1; });
}

TEST(Corners, StepsLargeEnoughToBeCutIntoPieces) {
  check({1, 8, 64, 40}, [](X x) { return conv(relu(conv(relu(conv(x, 144, 1)), 144, 3, 1, 144)), 8, 1); });
  check({1, 24, 40, 40}, [](X x) { return conv(x, 72, 3); });
  check({420, 40}, [](X x) { return dense(x, 270); });
  check({3, 400}, [](X x) { return dense(x, 700); });
  check({9, 60, 40}, [](X x) { return matmul(softmax(matmul(x, transposed(x, {0, 2, 1})) / 8), x); });
}

TEST(Corners, TheGreatestRank) {
  check(Dims::filled(kMaxRank, 2), [](X x) {
    const Symbol mixed = transposed(x, x.sketch->random.permutation(kMaxRank)) + x;
    return mean(apply(Softmax{3}, matmul(mixed, x)), {1, 4, 9}) * dense(x, 2);
  });
}

TEST(Corners, OneWeightInSeveralRoles) {
  check({1, 16, 16, 16}, [](X x) {
    Sketch& sketch = *x.sketch;
    const Symbol matrix = sketch.weights({16, 16}, weight_bound(16));
    const Symbol filters = sketch.weights({16, 1, 3, 3}, weight_bound(9));
    const Window window = {{{3, 1, 1, 1, 1}, {3, 1, 1, 1, 1}}};
    const Symbol products = sketch.add(MatMul{true}, {matmul(x, matrix), matrix}) + matrix;
    const Symbol depthwise = sketch.add(Conv{window, 16}, {products, filters});
    return sketch.add(Conv{window, 2}, {sliced(x, 1, 0, 2), filters}) +
           sketch.add(Conv{window}, {mean(depthwise, {1}), filters});
  });
}

TEST(Corners, AResultReplacesOnlyAResidualThatLiesAsItDoesAndThatNothingElseNeeds) {
  for (const int64_t size : {1, 3}) {
    const auto check_block = [&](const std::function<Symbol(X, X)>& block) {
      check({2, 3, 6, 6}, [&](X x) {
        const Symbol a = conv(x, 32, 1);
        return conv(block(a, conv(x, 32, 1)), 4, 1);
      });
    };
    check_block([&](X a, X b) { return conv(a, 32, size) + b; });
    check_block([&](X a, X b) {
      const Symbol second_half = conv(a, 16, size) + sliced(b, 1, 8, 24);
      return joined(1, {conv(a, 16, 1), second_half});
    });
    check_block([&](X a, X) { return conv(a, 32, size) + a; });
    check_block([&](X a, X b) { return (conv(a, 32, size) + b) * b; });
    check_block([&](X a, X b) { return conv(transposed(b, {0, 1, 3, 2}), 32, size) + b + a; });
    check_block([&](X a, X b) {
      return conv(a, 32, size) + sliced(sliced(sliced(b, 0, 1, -3, -1), 2, 5, -7, -1), 3, 5, -7, -1);
    });
    check_block([&](X a, X b) { return joined(1, {conv(a, 16, size) + sliced(b, 1, 8, 24), conv(a, 16, 1)}); });
    check_block([&](X a, X b) { return joined(1, {conv(a, 16, size) + sliced(b, 1, 0, 16), conv(a, 16, 1)}); });
    check_block([&](X a, X b) { return joined(1, {conv(a, 16, 1), conv(a, 16, size) + sliced(b, 1, 16, 32)}); });
    check_block(
        [&](X a, X b) { return conv(sliced(b, 1, 16, 32), 16, size) + sliced(b, 1, 0, 16) + sliced(a, 1, 0, 16); });
  }
  for (const int64_t depth : {kernels::Product::kUnbrokenDepth, int64_t{1000}}) {
    check({5, depth}, [](X x) {
      const Symbol residual = dense(x, 40);
      return dense(dense(x, 40) + residual, 3);
    });
  }
}

TEST(Corners, AttentionWhoseScaleIsAnInputOrWhoseMaskWidensTheKeys) {
  check({2, 3, 4}, [](X x) {
    Sketch& sketch = *x.sketch;
    return sketch.add(Attention{}, {x, sketch.input({4, 5}), sketch.input({5, 2}), sketch.input({})});
  });
  check({2, 3, 4}, [](X x) {
    Sketch& sketch = *x.sketch;
    return sketch.add(Attention{},
                      {x, sketch.input({4, 1}), sketch.input({5, 2}), sketch.number(1), sketch.input({5})});
  });
}

TEST(Corners, ANanStaysInItsImageAndSurvivesActivationsAndPools) {
  Sketch sketch;
  const Symbol x = sketch.input({2, 3, 6, 6});
  const Symbol y = apply(Pool{Pool::Kind::kMax, {{{2, 2}, {2, 2}}}}, relu(conv(relu(conv(x, 20, 3, 2)), 20, 3, 1, 20)));
  const Graph graph = sketch.finish({y, softmax(dense(reshaped(y, {2, 20}), 5))});
  const std::vector<Tensor> inputs = random_inputs(graph, sketch.random);
  inputs[0].elements<float>()[7] = std::numeric_limits<float>::quiet_NaN();
  check_graph(graph, inputs);
}

}  // namespace
}  // namespace sporeling
