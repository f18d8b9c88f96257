#include "passes/gradients/backward.h"

#include <set>

#include "ir/ops/elementwise.h"
#include "ir/ops/gradients.h"
#include "ir/ops/movement.h"
#include "ir/ops/reductions.h"
#include "ir/ops/shapes.h"
#include "ir/ops/training.h"

namespace sporeling::gradients {
namespace {

constexpr int kLongestRecall = 6;

bool (*const kRules[])(Backward&) = {elementwise_rule, movement_rule, reduction_rule,
                                     product_rule,     spatial_rule,  recurrence_rule};

}  // namespace

Backward::Backward(Builder& builder, ValueId last_result, std::span<const ValueId> sources)
    : Composer(builder), sources_(sources.begin(), sources.end()), first_(last_result), last_(last_result) {
  for (const ValueId source : sources) first_ = std::min(first_, source);
  is_active_.resize(last_ - first_ + 1);
  uses_.resize(is_active_.size());
  gradients_.resize(is_active_.size(), kNoValue);
  for (const ValueId source : sources) {
    if (source <= last_) is_active_[source - first_] = true;
  }
  for (ValueId value = first_; value <= last_; ++value) {
    const Node& node = builder[value];
    for (const ValueId each : node.operands) {
      if (!is_active(each)) continue;
      ++uses_[each - first_];
      // A batch norm's own rule covers what its statistics add.
      if (is_float(node.type.dtype) && node.op.as<Moments>() == nullptr) is_active_[value - first_] = true;
    }
  }
}

std::vector<ValueId> Backward::run(std::span<const Seed> seeds) {
  const OriginId outer = builder().origin();
  std::set<std::string> missing;
  for (const auto& [result, gradient] : seeds) {
    if (!is_active(result)) continue;
    ++uses_[result - first_];
    accumulate(result, gradient);
  }
  for (ValueId value = last_; value >= first_; --value) {
    const auto reads_active = [&] {
      return std::ranges::any_of(builder()[value].operands, [&](ValueId each) { return is_active(each); });
    };
    if (gradients_[value - first_] == kNoValue || !reads_active()) continue;
    dy_ = gradients_[value - first_];
    visit(value);
    if (node_.type.shape.contains(0) || std::ranges::any_of(kRules, [&](auto rule) { return rule(*this); })) continue;
    const std::vector<Origin>& origins = *builder().graph().origins;
    missing.insert(node_.origin == kNoOrigin ? std::string(node_.op.name()) : concat(origins[node_.origin]));
    for (size_t i = 0; i < node_.operands.size(); ++i) give(i, [&] { return zeros_like(operand(i)); });
  }
  std::string lines;
  for (const std::string& line : missing) lines += concat("\n  ", line);
  require_support(lines.empty(), "there is no gradient for these, so freeze the weights before them:", lines);
  builder().set_origin(outer);
  std::vector<ValueId> gradients;
  for (const ValueId source : sources_) {
    const ValueId found = source <= last_ ? gradients_[source - first_] : kNoValue;
    gradients.push_back(found != kNoValue ? found : zeros_like(source));
  }
  return gradients;
}

void Backward::visit(ValueId value) {
  value_ = value;
  node_ = builder()[value];
  builder().set_origin(node_.origin);
}

bool Backward::step_into_operand() {
  const ValueId inner = operand(0);
  if (uses_[inner - first_] != 1) return false;
  visit(inner);
  return true;
}

void Backward::accumulate(ValueId value, ValueId gradient) {
  const Shape wanted = shape(value);
  const Shape given = shape(gradient);
  Dims axes;
  for (int axis = 0, own = wanted.rank() - given.rank(); axis < given.rank(); ++axis, ++own) {
    if (given[axis] != 1 && (own < 0 || wanted[own] == 1)) axes.push_back(axis);
  }
  if (!axes.empty()) gradient = reduce(ReduceKind::kSum, gradient, axes);
  gradient = cast(reshaped(gradient, wanted), dtype(value));
  ValueId& sum = gradients_[value - first_];
  sum = add_optional(gradient, sum);
}

void Backward::through(const std::function<ValueId(std::span<const ValueId>)>& compose) {
  std::vector<ValueId> operands;
  std::vector<ValueId> sources;
  for (size_t i = 0; i < node_.operands.size(); ++i)
    operands.push_back(wants(i) ? sources.emplace_back(builder().stand_in(recalled(i))) : operand(i));
  const Seed seed = {compose(operands), dy()};
  const std::vector<ValueId> gradients = differentiate(builder(), {&seed, 1}, sources);
  for (size_t i = 0, next = 0; i < operands.size(); ++i) give(i, [&] { return gradients[next++]; });
}

bool Backward::is_cheap(ValueId value, int depth) const {
  if (!is_active(value) || depth == kLongestRecall || !builder()[value].op) return false;
  const Node& node = builder()[value];
  if (node.op.as<BatchNorm>() != nullptr || node.op.as<Normalize>() != nullptr) return true;
  const auto* function = node.op.as<Unary>();
  if (function != nullptr && function->function.kind > UnaryKind::kClamp &&
      function->function.kind <= UnaryKind::kGeluTanh)
    return true;
  const bool is_affine = node.op.as<Binary>() != nullptr && !node.type.shape.empty() &&
                         element_count(shape(node.operands[1])) <= node.type.shape.back();
  const bool is_view = only_relabels(node.op) || node.op.as<Transpose>() != nullptr;
  return (function != nullptr || is_affine || is_view) && is_cheap(node.operands[0], depth + 1);
}

ValueId Backward::recall(ValueId value) {
  if (const auto found = recalled_.find(value); found != recalled_.end()) return found->second;
  if (!is_cheap(value, 0)) return value;
  Node node = builder()[value];
  const bool is_root =
      node.op.as<BatchNorm>() != nullptr || node.op.as<Normalize>() != nullptr || !is_cheap(node.operands[0], 1);
  if (!is_root) node.operands[0] = recall(node.operands[0]);
  return recalled_[value] = emit(node.op, node.operands);
}

ValueId Backward::padded(ValueId x, const Dims& before, const Dims& after) const {
  std::vector<int64_t> amounts(before.begin(), before.end());
  amounts.insert(amounts.end(), after.begin(), after.end());
  if (std::ranges::count(amounts, 0) == std::ssize(amounts)) return x;
  return emit(Pad{}, {x, builder().integers(amounts), scalar_like(x, 0)});
}

}  // namespace sporeling::gradients

namespace sporeling {

std::vector<ValueId> differentiate(Builder& builder, std::span<const Seed> seeds, std::span<const ValueId> sources) {
  return gradients::Backward(builder, std::ranges::max(seeds, {}, &Seed::result).result, sources).run(seeds);
}

}  // namespace sporeling
