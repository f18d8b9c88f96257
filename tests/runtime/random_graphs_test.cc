#include <gmock/gmock.h>

#include <functional>
#include <utility>

#include "formats/read_model.h"
#include "formats/write_model.h"
#include "runtime/differences.h"
#include "runtime/families.h"
#include "runtime/harness.h"
#include "runtime/program.h"
#include "runtime/reference_run.h"
#include "support/graph_text.h"

namespace sporeling::moves {
namespace {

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
  check_family({small_of_any_type, kExactMoves, 3000, 10}, 200, {"copy", "reference Cast"});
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
