#pragma once

#include <optional>

#include "base/functions.h"
#include "ir/graph.h"

namespace sporeling {

/// A value, seen as an expression to be taken apart. A step that does not match gives no term, and so does every
/// step after it, which lets a pattern read as one line.
class Term {
 public:
  Term() = default;
  Term(const Graph& graph, ValueId value) : graph_(&graph), value_(value) {}

  explicit operator bool() const { return value_ != kNoValue; }
  /// Whether both are terms, and the same one.
  bool is(Term other) const { return *this && value_ == other.value_; }
  ValueId value() const { return value_; }
  const Node& node() const { return (*graph_)[value_]; }
  int rank() const { return node().type.shape.rank(); }

  /// The attributes last as long as the graph.
  template <Primitive P>
  const P* as() const {
    return *this ? node().op.as<P>() : nullptr;
  }
  Term operand(int index) const { return {*graph_, node().operands[index]}; }

  /// The value of a constant with one element.
  std::optional<double> number() const;
  /// Whether this is such a constant, and as near to `expected` as exporters' roundings of it are.
  bool is_about(double expected) const;

  /// x, from `kind(x)`.
  Term inside(UnaryKind kind) const;
  /// a or b, from `a kind b`.
  Term left(BinaryKind kind) const;
  Term right(BinaryKind kind) const;
  /// x, from `x + other` or `x * other` in either order.
  Term besides(BinaryKind kind, Term other) const;
  /// x, from `x + amount` in either order.
  Term plus(double amount) const;
  /// x, from `x * factor` in either order, or from `x / (1 / factor)`.
  Term times(double factor) const;

  /// Of `a + b` or `a * b`: the term that `match(a, b)` gives, or failing that `match(b, a)`.
  template <typename Match>
  Term in_either_order(BinaryKind kind, const Match& match) const {
    if (!left(kind)) return {};
    const Term first = match(operand(0), operand(1));
    return first ? first : match(operand(1), operand(0));
  }

 private:
  const Graph* graph_ = nullptr;
  ValueId value_ = kNoValue;
};

/// Whether a Quantize or a Dequantize has one scale and one zero point, and the shape of its first operand.
bool has_one_scale(const Graph& graph, const Node& node);

}  // namespace sporeling
