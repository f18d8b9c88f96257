#include "passes/term.h"

#include <algorithm>
#include <cmath>

#include "ir/elements.h"
#include "ir/ops/elementwise.h"

namespace sporeling {

std::optional<double> Term::number() const {
  if (!*this || !node().is_constant() || element_count(node().type.shape) != 1) return std::nullopt;
  return load<double>(node().value->tensor(), 0);
}

bool Term::is_about(double expected) const {
  const std::optional<double> actual = number();
  return actual && std::abs(*actual - expected) <= 3e-7 * std::abs(expected);
}

Term Term::inside(UnaryKind kind) const {
  const auto* unary = as<Unary>();
  return unary != nullptr && unary->function.kind == kind ? operand(0) : Term();
}

Term Term::left(BinaryKind kind) const {
  const auto* binary = as<Binary>();
  return binary != nullptr && binary->kind == kind ? operand(0) : Term();
}

Term Term::right(BinaryKind kind) const { return left(kind) ? operand(1) : Term(); }

Term Term::besides(BinaryKind kind, Term other) const {
  return in_either_order(kind, [&](Term a, Term b) { return b.is(other) ? a : Term(); });
}

Term Term::plus(double amount) const {
  return in_either_order(BinaryKind::kAdd, [&](Term a, Term b) { return b.is_about(amount) ? a : Term(); });
}

Term Term::times(double factor) const {
  if (right(BinaryKind::kDiv).is_about(1 / factor)) return operand(0);
  return in_either_order(BinaryKind::kMul, [&](Term a, Term b) { return b.is_about(factor) ? a : Term(); });
}

bool has_one_scale(const Graph& graph, const Node& node) {
  const auto is_single = [&](ValueId value) {
    const Shape& shape = graph[value].type.shape;
    return std::ranges::count(shape, 1) == shape.rank() && shape.rank() <= graph[node.operands[0]].type.shape.rank();
  };
  return is_single(node.operands[1]) && is_single(node.operands[2]);
}

}  // namespace sporeling
