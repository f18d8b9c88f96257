#include "train/step.h"

#include "ir/builder.h"
#include "ir/ops/foreign.h"
#include "runtime/planner.h"

namespace sporeling::train {

/// The plan's last step, which notes where its operands are.
class Step::Receiver final : public Foreign {
 public:
  std::optional<std::vector<TensorType>> infer(Operands /*operands*/) const override { return std::nullopt; }

  std::vector<Tensor> run(Tensors inputs, Tensors /*places*/) const override {
    results.assign(inputs.begin(), inputs.end());
    return {};
  }

  mutable std::vector<Tensor> results;
};

Step::Step(Graph graph, const kernels::Kernels& kernels)
    : result_types_(types_of(graph, graph.outputs)),
      receiver_(std::make_shared<Receiver>()),
      phase_(std::make_shared<Phase>()) {
  std::vector<ValueId> results;
  for (const Port& output : std::exchange(graph.outputs, {})) results.push_back(output.value);
  Builder builder(std::move(graph), Builder::Sizes::kFinal);
  builder.effect(
      builder.add(ForeignResult{receiver_, std::make_shared<std::vector<TensorType>>(1, TensorType())}, results));
  graph = std::move(builder).finish();
  weights_ = Weights(graph, kernels);
  phase_->plan = make_plan(graph, weights_, kernels, Arithmetic::kKernels);
}

Tensors Step::run(Executor& executor, Tensors inputs, const RunContext& context) const {
  executor.bind(phase_);
  std::ranges::transform(inputs, executor.ports().begin(), &Tensor::bytes);
  executor.run(context);
  return receiver_->results;
}

}  // namespace sporeling::train
