#pragma once

#include "runtime/executor.h"
#include "runtime/phase.h"
#include "runtime/weights.h"

namespace sporeling::train {

/// The plan of a static graph whose results stay in the arena. Gradients thus take the memory that the activations give
/// up as the backward pass goes.
class Step {
 public:
  Step(Graph graph, const kernels::Kernels& kernels);

  const std::vector<TensorType>& result_types() const { return result_types_; }

  /// The results last until the executor is next used.
  Tensors run(Executor& executor, Tensors inputs, const RunContext& context) const;

 private:
  class Receiver;

  std::vector<TensorType> result_types_;
  std::shared_ptr<const Receiver> receiver_;
  Weights weights_;
  std::shared_ptr<Phase> phase_;
};

}  // namespace sporeling::train
