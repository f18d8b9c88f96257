#pragma once

#include <span>
#include <vector>

#include "ir/graph.h"

namespace sporeling {

/// The value of every node of a graph with static shapes, by the primitives' own slow definitions.
std::vector<Tensor> evaluate_graph(const Graph& graph, std::span<const Tensor> inputs);

}  // namespace sporeling
