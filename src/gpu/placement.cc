#include "gpu/placement.h"

#include <algorithm>

#include "gpu/lower/rules.h"
#include "ir/ops/probe.h"

namespace sporeling::gpu {
namespace {

/// A light node is not worth a crossing, so it goes where its neighbours are.
struct Leaning {
  bool is_possible = false;
  bool is_heavy = false;
  // Through light nodes alone:
  bool feeds_device = false;
  bool feeds_host = false;
};

std::vector<Leaning> leanings_of(const Graph& graph) {
  std::vector<Leaning> leanings(graph.nodes.size());
  for (auto value = static_cast<ValueId>(graph.nodes.size()) - 1; value >= 0; --value) {
    const Node& node = graph[value];
    if (!node.op || node.op.as<Probe>() != nullptr) continue;
    const Rule* rule = rule_for(graph, node);
    Leaning& own = leanings[value];
    own.is_possible = rule != nullptr;
    own.is_heavy = rule != nullptr && rule->is_heavy;
    const bool is_light = own.is_possible && !own.is_heavy;
    for (const ValueId operand : node.operands) {
      leanings[operand].feeds_device |= is_light ? own.feeds_device : own.is_heavy;
      leanings[operand].feeds_host |= is_light ? own.feeds_host : !own.is_possible;
    }
  }
  return leanings;
}

}  // namespace

std::vector<Stint> place_nodes(const Graph& graph) {
  const std::vector<Leaning> leanings = leanings_of(graph);
  std::vector<size_t> turns(graph.nodes.size());  // The host has the even ones, and each node takes the first it can.
  std::vector<Stint> stints;
  for (ValueId value = 0; value < static_cast<ValueId>(graph.nodes.size()); ++value) {
    const Node& node = graph[value];
    if (!node.op || node.is_constant()) continue;
    size_t turn = graph.effects.empty() || stints.empty() ? 0 : stints.size() - 1;
    bool follows_device = false;
    bool follows_host = false;
    for (const ValueId operand : node.operands) {
      turn = std::max(turn, turns[operand]);
      if (graph[operand].op && !graph[operand].is_constant())
        (turns[operand] % 2 == 1 ? follows_device : follows_host) = true;
    }
    const Leaning& own = leanings[value];
    const bool stays = own.feeds_host || (follows_host && !own.feeds_device);
    const bool is_on_device = own.is_possible && (own.is_heavy || follows_device || !stays);
    if (is_on_device != (turn % 2 == 1)) ++turn;
    turns[value] = turn;
    while (stints.size() <= turn) stints.push_back({stints.size() % 2 == 1});
    stints[turn].nodes.push_back(value);
  }
  return stints;
}

}  // namespace sporeling::gpu
