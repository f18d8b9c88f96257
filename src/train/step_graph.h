#pragma once

#include "train/sizing.h"

namespace sporeling::train {

/// How the layers behave that differ between training and inference.
struct Modes {
  bool is_training = true;
  bool drops = true;
  float momentum_scale = 1;       ///< For each batch norm's own.
  std::optional<float> momentum;  ///< In place of that.
  float loss_scale = 1;           ///< For the nodes that `rounds_gradient` accepts.
};

/// Whether it is a cast to a 16-bit float in a file's own backward pass. All else is float32, so to scale the gradient
/// there alone has the effect of scaling the loss.
bool rounds_gradient(const Graph& graph, const Node& node);

/// Its inputs are those of a `Sized`, and then an int64 [2] that decides what is dropped. Its outputs are the same too,
/// and then the next value of each of `statistics`.
struct StepGraph {
  Graph graph;
  std::vector<size_t> statistics;
};

/// Differentiates and optimises. Frozen variables become constants. A batch norm whose scale is frozen keeps its
/// statistics too.
StepGraph make_step_graph(const Sized& sized, std::span<const Variable> variables, std::vector<bool> is_frozen,
                          const Modes& modes);

}  // namespace sporeling::train
