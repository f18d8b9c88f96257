#include "passes/rewrite.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "ir/elements.h"
#include "ir/ops/lists.h"
#include "ir/ops/probe.h"
#include "ir/undecided.h"

namespace sporeling {
namespace {

/// Readers have turned ranks into attributes, which another rank would make wrong.
void check_kept(const TensorType& assumed, const TensorType& actual) {
  if (assumed.form == Form::kUnknown || actual.form == Form::kUnknown) return;
  if (actual.form == assumed.form && actual.dtype == assumed.dtype && actual.shape.rank() == assumed.shape.rank())
    return;
  fail(Fault::kInvalidModel, "a value that was ", assumed, " when the model loaded is now ", actual);
}

}  // namespace

Rewriter::Rewriter(const Graph& source, std::span<const Rule> rules, std::optional<std::span<const Argument>> arguments)
    : top_(source),
      rules_(rules),
      is_final_(arguments.has_value()),
      builder_(is_final_ ? Builder::Sizes::kFinal : Builder::Sizes::kDeclared, source.origins) {
  builder_.reserve(source.nodes.size());
  for (size_t i = 0; i < source.inputs.size(); ++i) {
    const Port& input = source.inputs[i];
    const Argument argument = arguments ? (*arguments)[i] : Argument{source[input.value].type};
    check_kept(source[input.value].type, argument.type);
    top_.copies[input.value] = builder_.input(input.name, argument.type);
  }
  for (size_t i = 0; arguments && i < source.inputs.size(); ++i) {
    if (const auto& value = (*arguments)[i].value) top_.copies[source.inputs[i].value] = builder_.constant(value);
  }
}

ValueId Rewriter::copy_through(Progress& progress, ValueId value) {
  auto& [graph, copies, next] = progress;
  for (; next <= value; ++next) {
    if (copies[next] != kNoValue) continue;
    const Node& node = graph[next];
    if (node.is_spent()) continue;
    std::vector<ValueId> operands = node.operands;
    for (ValueId& operand : operands) operand = copies[operand];
    try {
      copies[next] = copy(node, std::move(operands));
      check_kept(node.type, builder_[copies[next]].type);
    } catch (const Error& error) {
      fail_at(graph, node.origin, error);
    }
  }
  return copies[value];
}

std::vector<ValueId> Rewriter::copy_rest(Progress& progress) {
  const Graph& graph = progress.graph;
  if (!graph.nodes.empty()) copy_through(progress, static_cast<ValueId>(graph.nodes.size() - 1));
  for (ValueId effect : graph.effects) builder_.effect(progress.copies[effect]);
  std::vector<ValueId> outputs;
  outputs.reserve(graph.outputs.size());
  for (const Port& output : graph.outputs) outputs.push_back(progress.copies[output.value]);
  return outputs;
}

ValueId Rewriter::copy(const Node& node, std::vector<ValueId> operands) {
  builder_.set_origin(node.origin);
  if (node.is_constant()) return copy_constant(node);
  if (!is_final_) {
    const Op op = with_bodies(node.op, [&](const Graph& body) {
      Rewriter inner(body, rules_);
      inner.builder_.count_with(builder_);
      inner.sees_any_type_ = sees_any_type_;
      return inner.finish();
    });
    return apply_rules(builder_.add(op, std::move(operands)));
  }
  if (const auto* choice = node.op.as<If>(); choice != nullptr && builder_[operands[0]].is_constant()) {
    return take_branch(*choice, operands);
  }
  if (const auto* deferred = node.op.as<Deferred>()) return expand(*deferred, std::move(operands));
  if (node.op.as<Probe>() != nullptr) {
    for (ValueId& shown : operands) {
      if (const Form form = builder_[shown].type.form; form == Form::kList || form == Form::kAbsent) {
        shown = builder_.constant(Tensor({DType::kF32, {0}}));
      }
    }
  }
  return apply_rules(builder_.add(node.op, std::move(operands)));
}

/// Exporters repeat the same few indices thousands of times, and each new set of shapes would copy them all.
ValueId Rewriter::copy_constant(const Node& node) {
  if (is_final_ || !is_integer(node.type.dtype) || element_count(node.type.shape) > kMaxRank)
    return builder_.constant(node.value);
  const Tensor tensor = node.value->tensor();
  const std::string_view bytes(reinterpret_cast<const char*>(tensor.bytes()), byte_size(node.type));
  const auto [entry, is_new] = small_constants_.try_emplace(concat(node.type, bytes));
  if (is_new) entry->second = builder_.constant(node.value);
  return entry->second;
}

ValueId Rewriter::take_branch(const If& choice, std::span<const ValueId> operands) {
  const Tensor condition = builder_[operands[0]].value->tensor();
  require(condition.count() == 1, "its condition must be one element, not ", condition.type());
  const bool holds = load<int64_t>(condition, 0) != 0;
  const Body& branch = choice.branches[holds ? 0 : 1];
  require(branch != nullptr, choice.failure);
  const auto inputs = holds ? operands.subspan(1) : operands.last(branch->inputs.size());
  Progress progress(*branch);
  for (size_t i = 0; i < branch->inputs.size(); ++i) progress.copies[branch->inputs[i].value] = inputs[i];
  return builder_.add(MakeList{}, copy_rest(progress));
}

ValueId Rewriter::expand(const Deferred& deferred, std::vector<ValueId> operands) {
  for (size_t i = 0; i < operands.size(); ++i) {
    const Node& operand = builder_[operands[i]];
    if (operand.type.form == Form::kUnknown || (deferred.is_awaited[i] && !operand.is_constant())) {
      return builder_.add(deferred, std::move(operands));
    }
  }
  const auto first_new = static_cast<ValueId>(builder_.graph().nodes.size());
  try {
    const ValueId results = builder_.add(MakeList{}, (*deferred.recipe)(builder_, operands));
    has_expanded_ = true;
    return results;
  } catch (const Undecided& undecided) {
    const Deferred again = defer(deferred.recipe, builder_.graph(), operands, first_new, undecided.awaited());
    return builder_.add(again, std::move(operands));
  }
}

ValueId Rewriter::apply_rules(ValueId value) {
  const Node& node = builder_[value];
  if (!node.op.is_planned() || (!sees_any_type_ && (node.stage != Stage::kData || node.type.dtype != DType::kF32)))
    return value;
  const auto is_open = [&](ValueId each) { return !is_static(builder_[each].type.shape); };
  if (is_final_ && (is_open(value) || std::any_of(node.operands.begin(), node.operands.end(), is_open))) return value;
  for (const Rule rule : rules_) {
    const ValueId equal = rule(builder_, value);
    // A pattern's one-element constants may have had more axes than the tensor that it works on.
    if (equal != kNoValue && builder_.rank(equal) == builder_.rank(value)) return equal;
  }
  return value;
}

Graph Rewriter::finish() {
  const std::vector<ValueId> outputs = copy_rest(top_);
  for (size_t i = 0; i < outputs.size(); ++i) builder_.output(top_.graph.outputs[i].name, outputs[i]);
  return prune(std::move(builder_).finish());
}

}  // namespace sporeling
