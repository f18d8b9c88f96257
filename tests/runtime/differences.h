#pragma once

#include "ir/graph.h"

namespace sporeling {

/// It has one more input, the first output's gradient, and gives those of the others.
Graph backward_of(Graph graph);

/// Adds a failure unless the gradients of a float64 graph agree with finite differences, along a random direction for
/// each input.
void check_by_differences(const Graph& forward);

}  // namespace sporeling
