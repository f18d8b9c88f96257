#include "passes/cut.h"

#include <algorithm>
#include <utility>

#include "ir/ops/control.h"
#include "ir/ops/probe.h"
#include "ir/ops/shapes.h"

namespace sporeling {
namespace {

/// In the order of the run. An input or a constant belongs to every part.
enum class Section { kGiven, kPlanned, kOpen, kRest };

Section part_of(const Graph& graph, const Node& node, const std::vector<Section>& parts) {
  if (!node.op) return Section::kGiven;
  Section latest = Section::kPlanned;
  bool is_sized = is_static(node.type.shape);
  for (size_t i = 0; i < node.operands.size(); ++i) {
    const Node& operand = graph[node.operands[i]];
    latest = std::max(latest, parts[node.operands[i]]);
    is_sized = is_sized && is_static(operand.type.shape) && (operand.is_constant() || !node.op.decides_shape(i));
  }
  if (node.op.is_planned()) return is_sized && latest == Section::kPlanned ? Section::kPlanned : Section::kRest;
  const bool is_replaced = node.op.as<If>() != nullptr || node.op.as<Deferred>() != nullptr;
  return is_replaced ? Section::kRest : std::max(latest, Section::kOpen);
}

std::vector<Section> parts_of(const Graph& graph) {
  std::vector<Section> parts;
  parts.reserve(graph.nodes.size());
  bool waits_for_probe = false;  // An observer must see the nodes in order.
  for (const Node& node : graph.nodes) {
    parts.push_back(waits_for_probe && node.op ? Section::kRest : part_of(graph, node, parts));
    waits_for_probe = waits_for_probe || (parts.back() == Section::kRest && node.op.as<Probe>() != nullptr);
  }
  return parts;
}

/// For each node, about how many cuts must come before it can run.
std::vector<int> cuts_before(const Graph& graph) {
  std::vector<int> cuts;
  std::vector<bool> is_data;
  for (const Node& node : graph.nodes) {
    int most = 0;
    bool has_data = !node.op && !node.is_constant();
    for (size_t i = 0; i < node.operands.size(); ++i) {
      const ValueId operand = node.operands[i];
      const bool waits = (is_data[operand] && node.op.decides_shape(i)) || node.op.as<Loop>() != nullptr;
      most = std::max(most, cuts[operand] + (waits ? 1 : 0));
      has_data = has_data || is_data[operand];
    }
    cuts.push_back(most);
    is_data.push_back(has_data && node.op.as<ShapeOf>() == nullptr);
  }
  return cuts;
}

class Cutter {
 public:
  Cutter(const Graph& graph, std::vector<Section> parts)
      : graph_(graph), parts_(std::move(parts)), last_need_(parts_.size(), Section::kGiven) {
    for (size_t value = 0; value < parts_.size(); ++value) {
      for (ValueId operand : graph.nodes[value].operands)
        last_need_[operand] = std::max(last_need_[operand], parts_[value]);
    }
    for (const Port& output : graph.outputs) last_need_[output.value] = Section::kRest;
  }

  Cut cut() const {
    std::vector<Port> from_plan;
    std::vector<Port> handed_on;
    for (ValueId value = 0; value < std::ssize(parts_); ++value) {
      if (graph_[value].is_constant() || last_need_[value] <= parts_[value]) continue;
      if (parts_[value] == Section::kPlanned) from_plan.push_back({"", value});
      if (last_need_[value] == Section::kRest) handed_on.push_back({"", value});
    }
    const bool has_rest = std::find(parts_.begin(), parts_.end(), Section::kRest) != parts_.end();
    std::vector<Port> at_hand = graph_.inputs;
    at_hand.insert(at_hand.end(), from_plan.begin(), from_plan.end());

    Cut cut{extract(Section::kPlanned, graph_.inputs, from_plan),
            extract(Section::kOpen, at_hand, has_rest ? handed_on : graph_.outputs)};
    for (Node& node : cut.planned.nodes) {
      if (node.type.form != Form::kTensor) node.type = {DType::kBool, {0}};
    }
    if (has_rest) cut.rest = extract(Section::kRest, handed_on, graph_.outputs);
    return cut;
  }

 private:
  Graph extract(Section part, const std::vector<Port>& inputs, const std::vector<Port>& outputs) const {
    Graph piece{.origins = graph_.origins};
    std::vector<ValueId> moved(parts_.size(), kNoValue);
    const auto keep = [&](ValueId value, Node node) {
      moved[value] = static_cast<ValueId>(piece.nodes.size());
      for (ValueId& operand : node.operands) operand = moved[operand];
      piece.nodes.push_back(std::move(node));
    };
    for (const Port& input : inputs) {
      keep(input.value, {.type = graph_[input.value].type});
      piece.inputs.push_back({input.name, moved[input.value]});
    }
    for (ValueId value = 0; value < std::ssize(parts_); ++value) {
      if (parts_[value] == part || graph_[value].is_constant()) keep(value, graph_[value]);
    }
    for (const Port& output : outputs) piece.outputs.push_back({output.name, moved[output.value]});
    for (ValueId effect : graph_.effects) {
      if (parts_[effect] == part) piece.effects.push_back(moved[effect]);
    }
    return prune(std::move(piece));
  }

  const Graph& graph_;
  std::vector<Section> parts_;
  std::vector<Section> last_need_;
};

}  // namespace

bool is_whole(const Graph& graph) {
  const std::vector<Section> parts = parts_of(graph);
  const auto is_tensor = [](const Node& node) { return node.type.form == Form::kTensor; };
  return std::all_of(parts.begin(), parts.end(), [](Section part) { return part <= Section::kPlanned; }) &&
         std::all_of(graph.nodes.begin(), graph.nodes.end(), is_tensor);
}

Cut cut_at_unknowns(const Graph& graph) { return Cutter(graph, parts_of(graph)).cut(); }

std::vector<Graph> halve_if_deep(Graph graph) {
  constexpr int kFewCuts = 16;
  const std::vector<int> cuts = cuts_before(graph);
  const int most = cuts.empty() ? 0 : *std::max_element(cuts.begin(), cuts.end());
  std::vector<Graph> halves;
  if (most <= kFewCuts) {
    halves.push_back(std::move(graph));
    return halves;
  }
  std::vector<Section> parts;
  Section part = Section::kOpen;
  for (size_t value = 0; value < cuts.size(); ++value) {
    if (cuts[value] > most / 2) part = Section::kRest;
    parts.push_back(graph.nodes[value].op ? part : Section::kGiven);
  }
  Cut cut = Cutter(graph, std::move(parts)).cut();
  halves.push_back(std::move(cut.open));
  if (cut.rest) halves.push_back(std::move(*cut.rest));
  return halves;
}

std::vector<bool> deciding_inputs(const Graph& graph) {
  std::vector<bool> decides(graph.nodes.size());
  for (const Node& node : graph.nodes) {
    for (size_t i = 0; i < node.operands.size(); ++i) {
      if (node.op.decides_shape(i)) decides[node.operands[i]] = true;
    }
  }
  std::vector<bool> of_inputs;
  of_inputs.reserve(graph.inputs.size());
  for (const Port& input : graph.inputs) of_inputs.push_back(decides[input.value]);
  return of_inputs;
}

}  // namespace sporeling
