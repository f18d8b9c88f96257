#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "ir/graph.h"

// Readers fold weights: they transpose them, widen them and merge them with others. Each result keeps its `Lineage`,
// so that it can be made again from new weights.

namespace sporeling {

/// `node` has just been folded, and has its value.
void record_fold(const Graph& graph, const Node& node);

/// Gives each constant that a node of the file reads the name that it has there, unless it has one.
void name_weights(const Graph& graph);
/// The name of the largest weight that it was made from, if any.
std::string_view weight_name(const Constant& constant);

/// Drops the elements of the large constants that only folds needed. Those that a fold can give back stay readable.
void release_sources(const Graph& graph);

using NamedWeights = std::map<std::string, std::span<const std::byte>, std::less<>>;
/// Sees the name and the type of each weight that is to be replaced, and may throw.
using WeightCheck = std::function<void(const std::string&, const TensorType&)>;

/// A graph as it was read, with constants of its own, and with new elements for some.
/// Fails with `kInvalidArgument` if there is no such weight, or if it cannot take them.
Graph with_weights(const Graph& graph, const NamedWeights& weights = {}, const WeightCheck& check = nullptr);

}  // namespace sporeling
