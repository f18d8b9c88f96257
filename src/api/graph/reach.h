#pragma once

#include "api/graph/objects.h"

namespace sporeling::api::graph {

/// Tells what nodes depend on. It remembers, and so must not outlive a change to them.
class Reach {
 public:
  /// A node's inputs, and what its graphs take from outside.
  std::vector<NodeObject*> needs_of(const NodeObject& node);
  /// The nodes of other graphs that it uses, but for constants, in the order of their first use. Refuses a graph that
  /// leads to itself.
  const std::vector<NodeObject*>& captures_of(const GraphObject& graph);

 private:
  std::unordered_map<const GraphObject*, std::vector<NodeObject*>> captures_;
  int depth_ = 0;
};

/// `root`, and all that it needs, in whichever graph.
std::vector<NodeObject*> all_behind(NodeObject& root);

}  // namespace sporeling::api::graph
