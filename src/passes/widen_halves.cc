#include <algorithm>
#include <utility>

#include "ir/ops/elementwise.h"
#include "ir/ops/foreign.h"
#include "ir/ops/gather.h"
#include "ir/ops/probe.h"
#include "ir/ops/shapes.h"
#include "passes/pipeline.h"

namespace sporeling {
namespace {

/// Keeps up to two forms of each value, its own and the wide one, and makes either from the other on demand.
class Widener {
 public:
  explicit Widener(const Graph& source)
      : source_(source), own_(source.nodes.size(), kNoValue), wide_(source.nodes.size(), kNoValue) {}

  Graph run() && {
    for (const Port& input : source_.inputs) own_[input.value] = builder_.input(input.name, source_[input.value].type);
    for (ValueId value = 0; value < std::ssize(source_.nodes); ++value) {
      if (own_[value] == kNoValue && !source_[value].is_spent()) copy(value);
    }
    for (const Port& output : source_.outputs) builder_.output(output.name, own(output.value));
    for (ValueId effect : source_.effects) builder_.effect(own(effect));
    return std::move(builder_).finish(source_.origins);
  }

 private:
  /// Whether the node must see its operands' own types, or gains by it as a look-up in a table does.
  bool keeps_types(const Node& node) const {
    if (!node.op.is_planned() || node.op.as<Reinterpret>() != nullptr || node.op.as<Probe>() != nullptr) return true;
    if (node.op.as<ForeignResult>() != nullptr) return true;
    if (node.op.as<ShapeOf>() != nullptr) return own_[node.operands[0]] != kNoValue;
    return node.op.as<Gather>() != nullptr && source_[node.operands[0]].is_constant();
  }

  void copy(ValueId value) {
    const Node& node = source_[value];
    builder_.set_origin(node.origin);
    if (node.is_constant()) {
      own_[value] = builder_.constant(node.value);
      return;
    }
    const bool keeps = keeps_types(node);
    std::vector<ValueId> operands = node.operands;
    for (ValueId& operand : operands) operand = keeps ? own(operand) : wide(operand);
    const auto* cast = node.op.as<Cast>();
    const bool changes_nothing = cast != nullptr && builder_.dtype(operands[0]) == DType::kF32 &&
                                 (cast->to == DType::kF32 || (cast->is_implied && is_half(cast->to)));
    const ValueId result =
        changes_nothing ? operands[0] : builder_.add(with_bodies(node.op, widen_halves), std::move(operands));
    (is_half(node.type.dtype) && builder_.dtype(result) == DType::kF32 ? wide_ : own_)[value] = result;
  }

  ValueId own(ValueId value) {
    if (own_[value] == kNoValue) own_[value] = builder_.add(Cast{source_[value].type.dtype}, {wide_[value]});
    return own_[value];
  }

  ValueId wide(ValueId value) {
    if (wide_[value] != kNoValue) return wide_[value];
    if (!is_half(builder_.dtype(own_[value]))) return own_[value];
    return wide_[value] = builder_.add(Cast{DType::kF32}, {own_[value]});
  }

  const Graph& source_;
  Builder builder_;
  std::vector<ValueId> own_;
  std::vector<ValueId> wide_;
};

}  // namespace

Graph widen_halves(const Graph& graph) { return Widener(graph).run(); }

}  // namespace sporeling
