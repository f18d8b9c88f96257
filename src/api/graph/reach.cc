#include "api/graph/reach.h"

#include <algorithm>
#include <unordered_set>

#include "base/limits.h"
#include "formats/node_log.h"

namespace sporeling::api::graph {
namespace {

/// `root`, and what `next` leads to from there.
template <typename Next>
std::vector<NodeObject*> closure(NodeObject& root, const Next& next) {
  std::vector<NodeObject*> found = {&root};
  std::unordered_set<const NodeObject*> seen = {&root};
  for (size_t i = 0; i < found.size(); ++i) {
    for (NodeObject* node : next(*found[i])) {
      if (seen.insert(node).second) found.push_back(node);
    }
  }
  return found;
}

}  // namespace

std::vector<NodeObject*> Reach::needs_of(const NodeObject& node) {
  std::vector<NodeObject*> needs = node.inputs;
  for (const GraphObject* graph : node.graphs) std::ranges::copy(captures_of(*graph), std::back_inserter(needs));
  return needs;
}

const std::vector<NodeObject*>& Reach::captures_of(const GraphObject& graph) {
  if (const auto found = captures_.find(&graph); found != captures_.end()) return found->second;
  check_limit(Limit::kNesting, ++depth_, "graphs are recursive, or nested too deep");
  const auto needs_within = [&](const NodeObject& node) {
    return node.graph == &graph ? needs_of(node) : std::vector<NodeObject*>();
  };
  std::vector<NodeObject*> nodes = closure(graph.required_output(), needs_within);
  std::ranges::sort(nodes, {}, &NodeObject::serial);

  std::vector<NodeObject*> captures;
  std::unordered_set<const NodeObject*> seen;
  const auto use = [&](NodeObject* node) {
    if (node->graph != nullptr && node->graph != &graph && seen.insert(node).second) captures.push_back(node);
  };
  for (const NodeObject* node : nodes) std::ranges::for_each(needs_within(*node), use);
  use(graph.output);
  --depth_;
  return captures_[&graph] = std::move(captures);
}

std::vector<NodeObject*> all_behind(NodeObject& root) {
  return closure(root, [](const NodeObject& node) {
    std::vector<NodeObject*> next = node.inputs;
    for (const GraphObject* graph : node.graphs) next.push_back(&graph->required_output());
    return next;
  });
}

}  // namespace sporeling::api::graph
