#pragma once

#include <span>

#include "ir/graph.h"

namespace sporeling {

/// The rewrites that hold for inputs of any size. Runs once for a model.
Graph optimize(const Graph& graph);

/// Gives the inputs these static shapes and folds the arithmetic on shapes, so that every value's shape is static.
Graph specialize(const Graph& graph, std::span<const Shape> shapes);

/// The same, with the rewrites that need final sizes.
Graph specialize_and_optimize(const Graph& graph, std::span<const Shape> shapes);

/// Puts a Probe before and after each of the file's nodes, but for those that are folded into constants. `graph` must
/// be as it was read.
Graph insert_probes(const Graph& graph);

}  // namespace sporeling
