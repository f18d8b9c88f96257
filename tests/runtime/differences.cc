#include "runtime/differences.h"

#include <gtest/gtest.h>

#include "passes/gradients/differentiate.h"
#include "runtime/reference_run.h"
#include "support/graph_text.h"
#include "support/sketch.h"

namespace sporeling {
namespace {

double dot(const Tensor& a, const Tensor& b) {
  double sum = 0;
  for (int64_t i = 0; i < a.count(); ++i) sum += load<double>(a, i) * load<double>(b, i);
  return sum;
}

}  // namespace

Graph backward_of(Graph graph) {
  std::vector<ValueId> sources;
  sources.reserve(graph.inputs.size());
  for (const Port& input : graph.inputs) sources.push_back(input.value);
  const ValueId result = std::exchange(graph.outputs, {})[0].value;
  Builder builder(std::move(graph), Builder::Sizes::kFinal);
  const Seed seed = {result, builder.input("dy", TensorType(builder.type(result)))};
  for (const ValueId gradient : differentiate(builder, {&seed, 1}, sources)) builder.output("", gradient);
  return std::move(builder).finish();
}

void check_by_differences(const Graph& forward) {
  SCOPED_TRACE(describe(forward));
  const Graph backward = backward_of(forward);
  Random random(7);
  const std::vector<Tensor> inputs = random_inputs(backward, random);
  const std::vector<Tensor> values = evaluate_graph(backward, inputs);
  for (size_t i = 0; i < forward.inputs.size(); ++i) {
    const Tensor direction = random_tensor(inputs[i].type(), random);
    const auto height = [&](double distance) {
      std::vector<Tensor> moved(inputs.begin(), inputs.end() - 1);
      moved[i] = inputs[i].clone();
      for (int64_t k = 0; k < direction.count(); ++k)
        store(moved[i], k, load<double>(inputs[i], k) + distance * load<double>(direction, k));
      return dot(evaluate_graph(forward, moved)[forward.outputs[0].value], inputs.back());
    };
    const Tensor& gradient = values[backward.outputs[i].value];
    ASSERT_EQ(gradient.type(), inputs[i].type());
    // A step may cross a corner, as of a ReLU, which a shorter one then does not.
    const auto error = [&](double step) {
      const double slope = (height(step) - height(-step)) / (2 * step);
      return std::abs(dot(gradient, direction) - slope) / (1 + std::abs(slope));
    };
    EXPECT_TRUE(error(1e-7) <= 1e-5 || error(2e-9) <= 1e-5) << "input " << i << " is off by " << error(1e-7);
  }
}

}  // namespace sporeling
