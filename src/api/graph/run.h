#pragma once

#include "api/graph/objects.h"

namespace sporeling::api::graph {

/// Does nothing if it has been compiled at this version of its manager.
Compiled& compile(GraphObject& graph, uint64_t version);

/// `inputs` has a tensor for each placeholder.
std::vector<Tensor> run(Compiled& compiled, std::vector<Tensor> inputs);

}  // namespace sporeling::api::graph
