// Each kernel against the reference, on random shapes. CTest also runs these under Oclgrind.

#include <gmock/gmock.h>

#include <limits>

#include "gpu/harness.h"
#include "ir/ops/gather.h"
#include "ir/ops/overlap.h"
#include "ir/ops/quantization.h"
#include "ir/ops/resize.h"

namespace sporeling::gpu {
namespace {

using enum UnaryKind;
using testing::HasSubstr;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

class Kernels : public testing::TestWithParam<Style> {
 protected:
  using Formula = std::function<std::vector<Symbol>(Sketch&, Random&)>;

  /// Each graph must have a step named `step`, and none on the CPU.
  static void check(int seeds, const std::string& step, const Formula& formula, Options options = {}) {
    options.keeps_apart = true;
    for_each_seed(seeds, [&](Random& random) {
      Sketch sketch(random);
      const Graph graph = sketch.finish(formula(sketch, sketch.random));
      const std::string steps = check_on(device_as(GetParam()), graph, random_inputs(graph, sketch.random), options);
      EXPECT_THAT(steps, testing::AllOf(HasSubstr(step), testing::MatchesRegex("(gpu [^\n]*\n)+")));
    });
  }

  static void check_values(const Graph& graph, const std::vector<float>& values, Options options = {}) {
    options.keeps_apart = true;
    const Tensor input = Tensor::copy_of(graph[graph.inputs[0].value].type, values.data());
    EXPECT_THAT(check_on(device_as(GetParam()), graph, {&input, 1}, options), testing::StartsWith("gpu upload"));
  }
};

INSTANTIATE_TEST_SUITE_P(, Kernels, testing::Values(Style::kAsOnACpu, Style::kAsOnAGpu),
                         [](const auto& each) { return each.param == Style::kAsOnACpu ? "AsOnACpu" : "AsOnAGpu"; });

/// With its channels last, as a layer before would leave it.
Symbol image(Sketch& sketch, int64_t channels, int64_t least, int64_t most) {
  Random& random = sketch.random;
  const Symbol x =
      sketch.input({random.between(1, 2), random.between(least, most), random.between(least, most), channels});
  return transposed(x, {0, 3, 1, 2});
}

/// It fits an image of 7 by 7.
Window any_window(Random& random) {
  Window window;
  for (int axis = 0; axis < 2; ++axis) {
    window.axes.push_back(
        {random.between(2, 3), random.between(1, 3), random.between(1, 3), random.between(0, 3), random.between(0, 3)});
  }
  return window;
}

/// Back in the order of `image`, so that no copy is compiled.
std::vector<Symbol> as_it_lies(const Symbol& y) { return {transposed(y, {0, 2, 3, 1})}; }

TEST_P(Kernels, ProductWithWeightsBiasResidualAndActivation) {
  check(16, "+3", [](Sketch& sketch, Random& random) {
    const Symbol y = dense(sketch.input({random.between(1, 20), random.between(2, 24)}), random.between(2, 70));
    return std::vector{relu(y + sketch.input(y.shape))};
  });
}

TEST_P(Kernels, ProductOfManyRows) {
  check(2, "product", [](Sketch& sketch, Random& random) {
    return std::vector{dense(sketch.input({random.between(250, 260), 4}), random.between(170, 175))};
  });
}

TEST_P(Kernels, ProductsOfBatchesThatBroadcast) {
  check(10, "product", [](Sketch& sketch, Random& random) {
    const int64_t depth = random.between(2, 9);
    const Symbol a = sketch.input({2, 1, random.between(4, 9), depth});
    return std::vector{sketch.add(MatMul{true}, {a, sketch.input({3, random.pick({5, 7, 19, 32}), depth})})};
  });
}

TEST_P(Kernels, ProductWithOneMatrixThatIsAnInput) {
  check(3, "product", [](Sketch& sketch, Random& random) {
    const int64_t depth = random.between(2, 9);
    const Symbol a = sketch.input({2, random.between(4, 9), depth});
    return std::vector{matmul(a, sketch.input({depth, random.between(5, 7)}))};
  });
}

TEST_P(Kernels, Convolution) {
  check(14, "conv", [](Sketch& sketch, Random& random) {
    const int64_t groups = random.between(1, 2);
    const int64_t depth = random.between(3, 4);
    const Window window = any_window(random);
    const Shape shape = {groups * random.pick({3, 5, 18, 23}), depth, window.axes[0].size, window.axes[1].size};
    return as_it_lies(
        sketch.add(Conv{window, groups}, {image(sketch, groups * depth, 7, 9), sketch.weights(shape, 0.3F)}));
  });
}

TEST_P(Kernels, ConvolutionOfPlanesWithWeightsThatAreAnInput) {
  check(3, "conv", [](Sketch& sketch, Random& random) {
    const Symbol x = sketch.input({1, 4, random.between(5, 9)});
    return std::vector{sketch.add(Conv{{{{3, 1, 1, 1, 1}}}, 2}, {x, sketch.input({6, 2, 3})})};
  });
}

TEST_P(Kernels, Winograd) {
  check(3, "winograd", [](Sketch& sketch, Random& random) {
    return as_it_lies(relu(conv(image(sketch, random.between(17, 19), 9, 12), random.between(17, 19), 3)));
  });
}

TEST_P(Kernels, Depthwise) {
  check(12, "depthwise", [](Sketch& sketch, Random& random) {
    const int64_t channels = random.pick({3, 6, 16, 21});
    const Window window = any_window(random);
    const Symbol weights = sketch.weights({channels, 1, window.axes[0].size, window.axes[1].size});
    return as_it_lies(sketch.add(Conv{window, channels}, {image(sketch, channels, 7, 12), weights}));
  });
}

TEST_P(Kernels, Pools) {
  check(24, "pool", [](Sketch& sketch, Random& random) {
    Pool pool = {random.pick({Pool::Kind::kMax, Pool::Kind::kMean, Pool::Kind::kMeanWithPadding}), any_window(random)};
    pool.window.round_up = random.one_in(2);
    return as_it_lies(apply(pool, image(sketch, random.between(16, 19), 7, 10)));
  });
}

TEST_P(Kernels, Overlap) {
  check(8, "overlap", [](Sketch& sketch, Random& random) {
    const Window window = any_window(random);
    const Symbol x = sketch.input({2, window.axes[0].size * window.axes[1].size, random.between(2, 7), 3, 4});
    const Symbol extents = sketch.integers({random.between(2, 12), random.between(2, 12)});
    return as_it_lies(
        sketch.add(Overlap{window}, {x, extents, sketch.integers({random.between(0, 2), random.between(0, 2)})}));
  });
}

TEST_P(Kernels, Resize) {
  check(9, "resample", [](Sketch& sketch, Random& random) {
    const Symbol x = image(sketch, random.between(16, 19), 3, 6);
    const Resize resize = {random.pick({Resize::Filter::kNearest, Resize::Filter::kLinear, Resize::Filter::kCubic})};
    return as_it_lies(sketch.add(resize, {x, sketch.integers({x.shape[0], x.shape[1], random.between(7, 11), 2})}));
  });
}

TEST_P(Kernels, Reductions) {
  for (const ReduceKind kind :
       {ReduceKind::kSum, ReduceKind::kMean, ReduceKind::kProduct, ReduceKind::kMin, ReduceKind::kMax}) {
    check(3, "reduce", [&](Sketch& sketch, Random& random) {
      const Symbol x = sketch.input({3, random.between(9, 70), random.between(33, 39)});
      return std::vector{apply(Reduce{kind, {1}}, x), apply(Reduce{kind, {1, 2}}, x)};
    });
  }
}

TEST_P(Kernels, SoftmaxAndNormalisation) {
  check(8, "normalize", [](Sketch& sketch, Random& random) {
    const Symbol x = sketch.input({random.between(2, 4), random.pick({2, 7, 33, 130, 1101})});
    const Symbol scaled = apply(Normalize{1, 1e-5F}, x) * sketch.weights({x.shape[1]});
    return std::vector{scaled, softmax(x), apply(Softmax{0, true}, x)};
  });
}

TEST_P(Kernels, Attention) {
  check(6, "attention", [](Sketch& sketch, Random& random) {
    const int64_t keys = random.between(17, 23);
    const auto heads = [&](int64_t tokens, const Dims& order) {
      return transposed(sketch.input({2, tokens, 3, 4}), order);
    };
    std::vector<Symbol> operands = {heads(random.between(4, 9), {0, 2, 1, 3}), heads(keys, {0, 2, 3, 1}),
                                    heads(keys, {0, 2, 1, 3}), sketch.number(0.5)};
    if (random.one_in(2)) operands.push_back(sketch.input({2, 1, 1, keys}));
    return std::vector{transposed(sketch.add(Attention{}, operands), {0, 2, 1, 3})};
  });
}

TEST_P(Kernels, StridedCopies) {
  check(6, "copy", [](Sketch& sketch, Random& random) {
    const DType dtype = random.pick({DType::kF32, DType::kF32, DType::kU8, DType::kI64});
    const Symbol x = sketch.input({random.between(3, 5), random.between(2, 5), random.between(17, 21)}, dtype);
    return std::vector{joined(1, {transposed(x, {0, 2, 1}), transposed(sliced(x, 2, -1, -99, -2), {0, 2, 1})})};
  });
}

TEST_P(Kernels, Gather) {
  check(6, "gather", [](Sketch& sketch, Random& random) {
    const Symbol x = sketch.input({2, 9, random.between(1, 19)}, random.pick({DType::kF32, DType::kF32, DType::kI32}));
    return std::vector{sketch.add(Gather{1}, {x, sketch.input({2, random.between(1, 5)}, DType::kI64)})};
  });
}

TEST_P(Kernels, AChainThatBranchesAndBroadcastsIsOneKernel) {
  check(6, "+5", [](Sketch& sketch, Random& random) {
    const Shape shape = {random.between(2, 4), random.between(2, 4), random.between(2, 37)};
    const Symbol row = sketch.input({shape[2]});
    const Symbol column = sketch.input({shape[0], 1, 1});
    const Symbol x = sketch.input(shape) * row;
    return std::vector{x * unary(kTanh, unary(kSoftplus, x)) / 3 - column};
  });
}

TEST_P(Kernels, MasksAndBytes) {
  check(3, "elementwise", [](Sketch& sketch, Random& random) {
    const Symbol x = sketch.input({3, random.between(2, 30)});
    const Symbol ids = sketch.input(x.shape, DType::kI64);
    const Symbol scale = sketch.number(1.0 / 256);
    const Symbol zero = sketch.number(3, 0, DType::kI8);
    const Symbol bytes = sketch.add(Quantize{}, {x, scale, zero});
    const Symbol table = sketch.constant(random_tensor({DType::kI8, {256}}, random));
    const Symbol mask = binary(BinaryKind::kXor, unary(kNot, binary(BinaryKind::kLess, ids * 3 - 2, 1)),
                               binary(BinaryKind::kLessOrEqual, x, 0));
    return std::vector{sketch.add(Dequantize{}, {bytes, scale, zero}), sketch.add(LookUp{}, {bytes, table}),
                       where(mask, x, apply(Cast{DType::kF32}, ids)), apply(Cast{DType::kU8}, x * 400)};
  });
}

TEST_P(Kernels, EachFunctionAtItsEdges) {
  const std::vector<float> values = {0,     0.5F, -0.5F, 1.5F,      -2.5F,      0.999F,       -1,
                                     3.25F, -6,   0.01F, kInfinity, -kInfinity, std::nanf("")};
  Sketch sketch;
  const Symbol x = sketch.input({std::ssize(values)});
  const Symbol turned = sliced(x, 0, -1, -99, -1);
  std::vector<Symbol> results = {binary(BinaryKind::kMin, x, turned), binary(BinaryKind::kMax, x, turned),
                                 binary(BinaryKind::kPow, x, turned), apply(Reduce{ReduceKind::kMax, {0}}, x),
                                 apply(Cast{DType::kI32}, x)};
  for (int kind = 0; kind <= static_cast<int>(kAtanh); ++kind) {
    if (static_cast<UnaryKind>(kind) != kNot) results.push_back(unary(static_cast<UnaryKind>(kind), x, 0.25F, 0.5F));
  }
  check_values(sketch.finish(results), values);
}

TEST_P(Kernels, StoreHalves) {
  check(2, "winograd",
        [](Sketch& sketch, Random& random) {
          const Symbol y = relu(conv(conv(image(sketch, 3, 9, 10), 17, 1), 17, 3));
          const Symbol z = conv(conv(y, 17, 3, 2, 17), random.between(5, 7), 3);
          return std::vector{softmax(dense(reshaped(mean(z, {2, 3}), {z.shape[0], z.shape[1]}), 9)), z};
        },
        {.stores_halves = true});
}

TEST_P(Kernels, AMaskOfTheLowestFloatSurvivesAsHalves) {
  Sketch sketch;
  const Symbol x = sketch.input({2, 3});
  const Graph graph = sketch.finish({softmax(x * std::numeric_limits<float>::lowest())});
  check_values(graph, {0, 0, 1, 1, 1, 1}, {.stores_halves = true});
}

}  // namespace
}  // namespace sporeling::gpu
