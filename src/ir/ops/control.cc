#include "ir/ops/control.h"

#include <unordered_set>
#include <utility>

#include "ir/ops/shapes.h"

namespace sporeling {

Deferred defer(std::shared_ptr<const Recipe> recipe, const Graph& graph, std::span<const ValueId> operands,
               ValueId first_new, ValueId awaited) {
  std::unordered_set<ValueId> needed = {awaited};
  for (ValueId value = awaited; value >= first_new; --value) {
    const Node& node = graph[value];
    if (needed.contains(value) && node.op.as<ShapeOf>() == nullptr)
      needed.insert(node.operands.begin(), node.operands.end());
  }
  Deferred deferred{std::move(recipe)};
  for (ValueId operand : operands) deferred.is_awaited.push_back(needed.contains(operand));
  return deferred;
}

void for_each_graph(const Graph& graph, const std::function<void(const Graph&)>& visit) {
  visit(graph);
  for (const Node& node : graph.nodes) {
    if (const auto* loop = node.op.as<Loop>()) for_each_graph(*loop->body, visit);
    if (const auto* choice = node.op.as<If>()) {
      for (const Body& branch : choice->branches) {
        if (branch) for_each_graph(*branch, visit);
      }
    }
  }
}

void end_loans(const Graph& graph) {
  for_each_graph(graph, [](const Graph& each) {
    for (const Node& node : each.nodes) {
      if (node.value) node.value->end_loan();
    }
  });
}

Op with_bodies(const Op& op, const std::function<Graph(const Graph&)>& change) {
  const auto changed = [&](const Body& body) { return body ? std::make_shared<const Graph>(change(*body)) : nullptr; };
  if (const auto* loop = op.as<Loop>()) return Loop{changed(loop->body), loop->carried};
  if (const auto* choice = op.as<If>()) {
    return If{{changed(choice->branches[0]), changed(choice->branches[1])}, choice->failure};
  }
  return op;
}

}  // namespace sporeling
