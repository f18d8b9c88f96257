#include <gmock/gmock.h>

#include <functional>
#include <utility>

#include "formats/read_model.h"
#include "formats/write_model.h"
#include "runtime/differences.h"
#include "runtime/harness.h"
#include "runtime/moves.h"
#include "runtime/program.h"
#include "runtime/reference_run.h"
#include "support/graph_text.h"

namespace sporeling::moves {
namespace {

struct Family {
  std::function<TensorType(Random&)> first_input;
  std::vector<Move> moves;
  int64_t most_elements = 0;
  int64_t most_moves = 0;
};

/// Mostly a line of moves. Its outputs may be any values on the way too, even twice, or inputs or constants.
Graph random_graph(const Family& family, const Random& start) {
  Sketch sketch(start);
  Random& random = sketch.random;
  Draft draft = {sketch, random, family.most_elements};
  const auto any_value = [&] { return draft.values[random.below(std::ssize(draft.values))]; };

  const TensorType type = family.first_input(random);
  Symbol last = draft.values.emplace_back(sketch.input(type.shape, type.dtype));
  std::vector<Symbol> outputs;
  for (int64_t left = random.between(1, family.most_moves); left > 0; --left) {
    const Symbol earlier = any_value();
    if (random.one_in(8) && earlier.count() > 0) outputs.push_back(std::exchange(last, earlier));
    last = draft.values.emplace_back(family.moves[random.below(std::ssize(family.moves))](draft, last));
  }
  outputs.push_back(last);
  while (random.one_in(4)) outputs.push_back(random.one_in(8) ? sketch.weights({2}) : any_value());
  return sketch.finish(outputs);
}

/// `steps` are parts of the names of steps that the family is there to reach.
void check_family(const Family& family, int seeds, const std::vector<std::string>& steps) {
  std::string reached;
  for_each_seed(seeds, [&](Random& random) {
    const Graph graph = random_graph(family, random);
    check_graph(graph, random_inputs(graph, random));
    if (testing::Test::HasFailure()) return;
    for (const std::string& step : steps_of(graph)) reached += step + "\n";
  });
  if (testing::Test::HasFailure() || GTEST_FLAG_GET(random_seed) != 0) return;
  for (const std::string& step : steps) EXPECT_THAT(reached, testing::ContainsRegex(step));
}

/// An empty batch stays where it is, since no window fits an empty axis.
Symbol transpose_image(Draft& draft, const Symbol& x) { return x.count() > 0 ? transpose(draft, x) : x; }

/// Layers that run depth-first at any size.
Symbol convolve_and_filter(Draft& draft, const Symbol& x) {
  Symbol y = convolve(draft, x);
  do {
    y = draft.random.one_in(3) ? pool(draft, y) : convolve_depthwise(draft, y);
  } while (draft.random.one_in(3));
  return y;
}

Symbol gate_and_convolve(Draft& draft, const Symbol& x) { return convolve(draft, squeeze_and_excite(draft, x)); }

const std::vector<Move> kImageMoves = {convolve_and_filter,
                                       convolve_and_filter,
                                       convolve_and_filter,
                                       gate_and_convolve,
                                       convolve,
                                       convolve,
                                       convolve,
                                       convolve,
                                       convolve_depthwise,
                                       convolve_depthwise,
                                       pool,
                                       batch_norm,
                                       squeeze_and_excite,
                                       shuffle_channels,
                                       branch,
                                       branch,
                                       slice,
                                       concatenate,
                                       pad,
                                       resize,
                                       reduce,
                                       normalize,
                                       arithmetic,
                                       activate,
                                       transpose_image};

const std::vector<Move> kSequenceMoves = {multiply,   multiply, multiply, attend,      attend,    normalize, normalize,
                                          arithmetic, activate, reduce,   transpose,   transpose, reshape,   reshape,
                                          broadcast,  select,   slice,    concatenate, gather,    pad,       resize};

Shape random_shape(Random& random, int64_t rank, std::initializer_list<int> extents) {
  Shape shape = Dims::filled(static_cast<int>(rank), 1);
  for (int64_t& extent : shape) extent = random.pick(extents);
  if (rank > 0 && random.one_in(20)) shape[random.below(rank)] = 0;
  return shape;
}

TensorType small_image(Random& random) {
  Shape shape = {random.pick({1, 1, 1, 2, 3}), random.pick({1, 2, 3, 4, 12, 16, 17, 24, 40}), random.between(1, 13)};
  if (!random.one_in(6)) shape.push_back(random.between(1, 13));
  if (random.one_in(40)) shape = {shape[0], 4, 3, 4, 5};
  if (random.one_in(60)) shape[0] = 0;
  return TensorType{DType::kF32, shape};
}

TEST(RandomGraphs, SmallImages) {
  check_family({small_image, kImageMoves, 8000, 6}, 250,
               {"winograd", "conv", "depthwise", "pool", "scale", "product", "pack", "resample", "residual", " > "});
}

TEST(RandomGraphs, ImagesLargeEnoughForEveryThread) {
  const auto input = [](Random& random) {
    return TensorType{
        DType::kF32,
        {random.pick({1, 1, 2}), random.pick({3, 8, 16, 20}), random.between(14, 36), random.between(14, 36)}};
  };
  check_family({input, kImageMoves, 60'000, 4}, 40, {"winograd", " > "});
}

TEST(RandomGraphs, DepthFirstChains) {
  const auto input = [](Random& random) {
    return TensorType{
        DType::kF32,
        {random.pick({1, 1, 1, 2}), random.pick({3, 4, 8}), random.between(24, 40), random.between(24, 40)}};
  };
  // A widening, a filter and a narrowing, with tensors between that are too large to be worth keeping.
  const Move block = [](Draft& draft, const Symbol& x) {
    Random& random = draft.random;
    const int64_t channels = std::min<int64_t>(70'000 / (x.shape[2] * x.shape[3]) + random.below(16), 140);
    Symbol y = activate(draft, conv(x, channels, random.pick({1, 1, 3})));
    if (random.one_in(2)) y = relu(conv(y, channels, 3, 1, channels));
    if (random.one_in(3)) y = random.pick<Move>({convolve_depthwise, pool})(draft, y);
    const int64_t size = random.pick({1, 1, 1, 2, 3});
    const int64_t groups = channels % 2 == 0 && random.one_in(3) ? 2 : 1;
    return epilogue(draft, conv(y, random.pick({4, 8}), size, size == 3 || random.one_in(4) ? 2 : 1, groups), 1);
  };
  check_family({input, {block}, 100'000, 2}, 8, {"conv[^\n]* > depthwise[^\n]* > conv"});
}

TensorType small_sequence(Random& random) {
  return TensorType{DType::kF32,
                    random_shape(random, random.pick({0, 1, 2, 2, 3, 3, 3, 4, 4}), {1, 2, 3, 4, 6, 9, 17})};
}

TEST(RandomGraphs, SmallSequences) {
  check_family({small_sequence, kSequenceMoves, 6000, 8}, 300,
               {"product ", "products", "attention", "softmax", "normalize", "reduce", "logic", "elementwise", "copy"});
}

TEST(RandomGraphs, SequencesLargeEnoughForEveryThread) {
  const auto input = [](Random& random) {
    return TensorType{DType::kF32, {random.between(1, 4), random.between(20, 90), random.pick({32, 50, 96, 130, 400})}};
  };
  check_family({input, kSequenceMoves, 100'000, 4}, 50, {"product ", "attention", "normalize", "elementwise"});
}

TEST(RandomGraphs, EveryTypeOfElement) {
  using enum DType;
  const auto input = [](Random& random) {
    const DType dtype =
        random.pick({kBool, kI8, kI16, kI32, kI64, kU8, kU16, kU32, kU64, kF16, kBF16, kF32, kF32, kF64});
    return TensorType{dtype, random_shape(random, random.between(0, 4), {1, 2, 3, 4, 6, 9})};
  };
  const std::vector<Move> moves = {transpose, slice,  concatenate,      concatenate,     pad, select, reshape,
                                   broadcast, gather, exact_arithmetic, exact_arithmetic};
  check_family({input, moves, 3000, 10}, 200, {"copy", "reference Cast"});
}

/// Of either family of floats.
Graph small_graph(Random& random) {
  return random_graph(
      random.one_in(2) ? Family{small_image, kImageMoves, 2000, 4} : Family{small_sequence, kSequenceMoves, 1000, 6},
      random);
}

TEST(RandomGraphs, ComeBackFromEachWriterAsTheyWere) {
  constexpr int kSeeds = 200;
  for (const auto format : {WriteOptions::Format::kOnnx, WriteOptions::Format::kMs}) {
    int refusals = 0;
    for_each_seed(kSeeds, [&](Random& random) {
      const Graph graph = small_graph(random);
      SCOPED_TRACE(describe(graph));
      std::string file;
      try {
        file = write_model(graph, {format}).bytes;
      } catch (const Error& error) {
        ASSERT_EQ(error.fault(), Fault::kUnsupported) << error.what();
        ++refusals;
        return;
      }
      const std::vector<Tensor> inputs = random_inputs(graph, random);
      const std::vector<Tensor> expected = evaluate_graph(graph, inputs);
      Session session(std::make_shared<const Program>(
                          read_model(std::make_shared<const FileBytes>(std::as_bytes(std::span(file))))),
                      {});
      ASSERT_EQ(session.input_types(), types_of(graph, graph.inputs));
      const std::vector<Tensor> outputs = session.compute(inputs);
      ASSERT_EQ(outputs.size(), graph.outputs.size());
      for (size_t i = 0; i < outputs.size(); ++i) EXPECT_TRUE(is_close(outputs[i], expected[graph.outputs[i].value]));
    });
    EXPECT_LT(refusals, kSeeds / 4);
  }
}

/// In float64, and with its last value as the one output. An input of another type becomes a constant.
Graph widened(const Graph& graph, Random& random) {
  Builder builder(Builder::Sizes::kFinal);
  std::vector<ValueId> copies;
  for (const Node& node : graph.nodes) {
    std::vector<ValueId> operands;
    for (const ValueId operand : node.operands) {
      const bool widens = builder.dtype(copies[operand]) == DType::kF32 && !node.op.decides_shape(operands.size());
      operands.push_back(widens ? builder.add(Cast{DType::kF64}, {copies[operand]}) : copies[operand]);
    }
    copies.push_back(node.op                          ? builder.add(node.op, operands)
                     : node.is_constant()             ? builder.constant(node.value)
                     : node.type.dtype == DType::kF32 ? builder.input("x", {DType::kF64, node.type.shape})
                                                      : builder.constant(random_tensor(node.type, random)));
  }
  builder.output("y", builder.add(Cast{DType::kF64}, {copies.back()}));
  return std::move(builder).finish();
}

TEST(RandomGraphs, HaveTheGradientsThatFiniteDifferencesShow) {
  constexpr int kSeeds = 150;
  int undefined = 0;
  for_each_seed(kSeeds, [&](Random& random) {
    const Graph graph = widened(small_graph(random), random);
    // Attention to a row that is wholly masked has no value, and so no slope.
    const auto has_nan = [](const Tensor& value) {
      return value.dtype() == DType::kF64 &&
             std::ranges::any_of(value.elements<double>(), [](double x) { return std::isnan(x); });
    };
    if (std::ranges::any_of(evaluate_graph(graph, random_inputs(graph, random)), has_nan)) {
      ++undefined;
    } else {
      check_by_differences(graph);
    }
  });
  EXPECT_LT(undefined, kSeeds / 10);
}

}  // namespace
}  // namespace sporeling::moves
