#pragma once

#include <optional>
#include <vector>

#include "ir/graph.h"

namespace sporeling {

/// A specialised graph, in three parts that run one after another.
struct Cut {
  /// The nodes that a plan can hold. It has all of the graph's inputs, with an empty tensor for any that is no tensor.
  Graph planned;
  /// Loops and open primitives. Its inputs are the graph's and then the outputs of `planned`.
  Graph open;
  /// Whatever needs shapes or elements that those two must compute first. Its inputs are the outputs of `open`, which
  /// are the graph's own outputs if there is no rest.
  std::optional<Graph> rest;
};

/// Whether one plan can hold all of a specialised graph.
bool is_whole(const Graph& graph);

Cut cut_at_unknowns(const Graph& graph);

/// The graph itself or, if it would take many cuts one after another, two that run in turn. Each cut specialises all
/// that is left, which would otherwise take quadratic time.
std::vector<Graph> halve_if_deep(Graph graph);

/// For each input of a specialised graph: whether a shape or a branch waits for its elements.
std::vector<bool> deciding_inputs(const Graph& graph);

}  // namespace sporeling
