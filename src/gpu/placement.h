#pragma once

#include <vector>

#include "ir/graph.h"

namespace sporeling::gpu {

/// Nodes that run one after another on one side.
struct Stint {
  bool is_on_device = false;
  std::vector<ValueId> nodes;
};

/// Gives each node a side, and orders them so that the sides change as seldom as they can. A graph with effects keeps
/// its order.
std::vector<Stint> place_nodes(const Graph& graph);

}  // namespace sporeling::gpu
