#include "passes/harness.h"

#include "passes/pipeline.h"
#include "runtime/reference_run.h"
#include "support/graph_text.h"
#include "support/tensors.h"

namespace sporeling {

Graph graph_of(const Shape& shape, const Formula& formula) {
  Sketch sketch;
  return sketch.finish({formula(sketch.input(shape))});
}

Graph rewrite(const Graph& graph) {
  std::vector<Shape> shapes;
  shapes.reserve(graph.inputs.size());
  for (const Port& input : graph.inputs) shapes.push_back(graph[input.value].type.shape);
  Graph result = specialize_and_optimize(optimize(graph), shapes);

  Random random(1);
  const std::vector<Tensor> inputs = random_inputs(graph, random, 4);  // Past both bends of a hard swish.
  const std::vector<Tensor> before = evaluate_graph(graph, inputs);
  const std::vector<Tensor> after = evaluate_graph(result, inputs);
  for (size_t i = 0; i < graph.outputs.size(); ++i) {
    const Tensor& actual = after[result.outputs.at(i).value];
    const Tensor& expected = before[graph.outputs[i].value];
    // Either graph rounds to float32 at each of a dozen nodes, and a softmax magnifies that by the size of its logits.
    EXPECT_TRUE(actual.type() == expected.type() && relative_error(actual, expected) <= 3e-6)
        << describe(graph) << "became" << describe(result);
  }
  return result;
}

std::string rewritten(const Formula& formula, const Shape& shape) {
  return operations_of(rewrite(graph_of(shape, formula)));
}

testing::AssertionResult is_left_alone(const Formula& formula, const Shape& shape) {
  const Graph graph = graph_of(shape, formula);
  const Graph result = rewrite(graph);
  if (operations_of(result) == operations_of(graph)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << describe(graph) << "became" << describe(result);
}

}  // namespace sporeling
