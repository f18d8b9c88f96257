#pragma once

#include "ir/graph.h"

namespace sporeling::train {

/// A graph with static shapes and no rewrites. Its inputs are the model's and then its variables.
struct Sized {
  Graph graph;
  size_t first_variable = 0;

  /// The variable that a value merely reshapes or casts.
  std::optional<size_t> variable_behind(ValueId value) const;
};

/// `graph` has had `variables` made its last inputs. Those that decide a shape become constants.
///
/// With `rebatches`, a first extent that the file fixes is changed in the graph's constants too. That is a guess, which
/// `require_separate_rows` in survey.h tests.
Sized size_graph(const Graph& graph, std::span<const Variable> variables, std::span<const Shape> shapes,
                 bool rebatches);

/// With its variables as its last inputs, and these outputs alone.
Graph with_variable_inputs(Graph graph, std::span<const ValueId> outputs);

/// The first extent of the first input, if the file fixes it.
std::optional<int64_t> fixed_batch(const Graph& graph);

}  // namespace sporeling::train
