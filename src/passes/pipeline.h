#pragma once

#include <span>

#include "ir/graph.h"
#include "passes/rewrite.h"

namespace sporeling {

/// The rewrites that hold for inputs of any size. Runs once for a model.
Graph optimize(const Graph& graph);

/// The same, and then those that only the integer kernels gain by, and that no format could write.
Graph optimize_to_run(const Graph& graph);

/// Gives the inputs static shapes and folds the arithmetic on shapes. Every value's shape is then static, unless it
/// depends on data.
Graph specialize(const Graph& graph, std::span<const Argument> arguments);
Graph specialize(const Graph& graph, std::span<const Shape> shapes);

/// The same, with the rewrites that need final sizes.
Graph specialize_and_optimize(const Graph& graph, std::span<const Argument> arguments);
Graph specialize_and_optimize(const Graph& graph, std::span<const Shape> shapes);

/// Has float32 do the work of the 16-bit floats. They stay the types of inputs and outputs, and a cast to one still
/// rounds.
Graph widen_halves(const Graph& graph);

/// Puts a Probe before and after each of the file's nodes, but for those that are folded into constants or lie inside
/// others. `graph` must be as it was read.
Graph insert_probes(const Graph& graph);

}  // namespace sporeling
