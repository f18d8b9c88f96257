#pragma once

#include "ir/graph.h"

// MindSpore's training graphs, which come with their loss, gradients and optimisers.

namespace sporeling::train {

/// What the loss reads of the network. A node belongs to the loss if its name has one of `loss_names`. Without any
/// such, the graph's outputs.
std::vector<Port> find_predictions(const Graph& graph, std::span<const std::string> loss_names);

/// A graph as if it were read, with these outputs, and with constants for the weights that `variables` has now.
Graph for_inference(Graph graph, std::span<const Variable> variables, std::vector<Port> outputs);

/// The graph's file, with the present values of its variables.
std::string rewritten_file(const Graph& graph);

/// `head` with `backbone` before it. Each input of the head takes an output of the same shape, or of that with its
/// channels second, if there is one.
Graph joined(const Graph& backbone, Graph head);

}  // namespace sporeling::train
