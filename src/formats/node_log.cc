#include "formats/node_log.h"

#include <utility>

#include "base/limits.h"
#include "formats/nesting.h"
#include "ir/lineage.h"

namespace sporeling {
namespace {

/// A variable that no output depends on becomes a constant.
void drop_idle_variables(Graph& graph) {
  std::vector<ValueId> next_of(graph.nodes.size(), kNoValue);
  for (const Variable& variable : graph.variables) next_of[variable.present] = variable.next;
  std::vector<bool> is_needed(graph.nodes.size());
  std::vector<ValueId> pending = graph.effects;
  for (const Port& output : graph.outputs) pending.push_back(output.value);
  while (!pending.empty()) {
    const ValueId value = pending.back();
    pending.pop_back();
    if (value == kNoValue || is_needed[value]) continue;
    is_needed[value] = true;
    pending.insert(pending.end(), graph[value].operands.begin(), graph[value].operands.end());
    pending.push_back(next_of[value]);
  }
  std::erase_if(graph.variables, [&](const Variable& variable) {
    if (is_needed[variable.present]) return false;
    graph.nodes[variable.present].stage = Stage::kConstant;
    graph.nodes[variable.present].value = std::make_shared<Constant>(variable.initial);
    return true;
  });
}

/// A weight that has been transposed or widened, say, would otherwise be held in each of its forms.
void spend_folded_constants(Graph& graph) {
  std::vector<int> uses = count_uses(graph);
  for (ValueId effect : graph.effects) ++uses[effect];
  for (const Variable& variable : graph.variables) ++uses[variable.next];
  for (const Origin& origin : *graph.origins) {
    if (is_folded(graph, origin)) continue;
    for (const auto* ports : {&origin.inputs, &origin.outputs}) {
      for (const Port& port : *ports) ++uses[port.value];
    }
  }
  for (size_t value = 0; value < uses.size(); ++value) {
    if (uses[value] == 0 && graph.nodes[value].is_constant()) graph.nodes[value].value = nullptr;
  }
}

}  // namespace

NodeLog::NodeLog(size_t file_size)
    : origins_(std::make_shared<std::vector<Origin>>()), nodes_(-static_cast<int64_t>(file_size / 8)) {}

NodeLog::NodeLog(const Graph& superseded) : origins_(std::make_shared<std::vector<Origin>>()), nodes_(INT64_MIN) {
  for (const Origin& origin : *superseded.origins)
    origins_->push_back({origin.name, origin.type, {}, {}, origin.is_superseded || !origin.outputs.empty()});
}

void NodeLog::count_node() {
  check_limit(Limit::kExpandedNodes, ++nodes_, "the model's functions and subgraphs expand to too many nodes");
}

OriginId NodeLog::add(std::string name, std::string type) {
  count_node();
  check_limit(Limit::kNodes, std::ssize(*origins_) + 1, "the model has too many nodes");
  origins_->push_back({std::move(name), std::move(type)});
  return static_cast<OriginId>(origins_->size() - 1);
}

NodeLog::Level::Level(NodeLog& log) : log_(log) {
  check_limit(Limit::kNesting, log.depth_ + 1, "functions or subgraphs are recursive, or nested too deep");
  ++log.depth_;
}

void NodeLog::note(const Error& error, const std::string& subject) {
  if (error.fault() == Fault::kPastLimit && depth_ > 0)
    fail(error.fault(), error.what());  // Or it would name every level.
  // Whatever is folded here comes from the file, so a bad value is the model's fault and no input's.
  const Fault fault = error.fault() == Fault::kInvalidInput ? Fault::kInvalidModel : error.fault();
  if (fault != Fault::kUnsupported) fail(fault, subject, ": ", error.what());
  const auto [line, is_new] = refused_.insert(concat("\n  ", subject, ": ", error.what()));
  if (is_new) refusals_ += *line;
}

Graph NodeLog::finish(Builder&& builder) const {
  require_support(refusals_.empty(), "the model needs what is not supported:", refusals_);
  Graph graph = std::move(builder).finish();
  drop_idle_variables(graph);
  name_weights(graph);
  spend_folded_constants(graph);
  release_sources(graph);
  return graph;
}

ValueId placeholder(Builder& builder) { return add_deferred(builder, {}, {}, 1)[0]; }

}  // namespace sporeling
