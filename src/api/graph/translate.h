#pragma once

#include "api/graph/objects.h"

namespace sporeling::api::graph {

struct Translated {
  Graph graph;
  std::vector<const NodeObject*> inputs;  ///< As `Compiled` has them.
};

/// With all the graphs that it leads to.
Translated translate(const GraphObject& graph);

}  // namespace sporeling::api::graph
