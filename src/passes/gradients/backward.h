#pragma once

#include <unordered_map>

#include "ir/composer.h"
#include "passes/gradients/differentiate.h"

namespace sporeling::gradients {

/// One walk from a result back to its sources, as a rule sees it at one node.
class Backward : public Composer {
 public:
  Backward(Builder& builder, ValueId last_result, std::span<const ValueId> sources);

  std::vector<ValueId> run(std::span<const Seed> seeds);

  template <Primitive P>
  const P* as() const {
    return node_.op.as<P>();
  }
  const Node& node() const { return node_; }
  ValueId result() const { return value_; }
  ValueId operand(size_t index) const { return node_.operands[index]; }
  ValueId dy() const { return dy_; }
  Shape shape(ValueId value) const { return builder()[value].type.shape; }

  bool wants(size_t index) const { return is_active(operand(index)); }
  /// Adds what `make` gives, summed over the axes that the operand was broadcast along, to that operand's gradient.
  /// `make` is called only if that is wanted.
  template <typename Make>
  void give(size_t index, const Make& make) {
    if (wants(index)) accumulate(operand(index), make());
  }

  /// For a node that equals a composition: gives its operands the gradients of that.
  void through(const std::function<ValueId(std::span<const ValueId>)>& compose);
  /// If this node alone reads its operand, goes on at that node, with the same `dy`.
  bool step_into_operand();

  /// A forward value for a gradient to read. One that is cheap to compute from others that are kept anyway is computed
  /// again, so that it need not be kept too.
  ValueId recall(ValueId value);
  ValueId recalled(size_t index) { return recall(operand(index)); }

  ValueId reshaped(ValueId x, const Shape& to) const { return shape(x) == to ? x : reshape(x, integers(to)); }
  ValueId repeated(ValueId x, const Shape& to) const { return shape(x) == to ? x : broadcast(x, integers(to)); }
  ValueId zeros_like(ValueId x) const { return repeated(scalar_like(x, 0), shape(x)); }
  ValueId negative(ValueId x) const { return unary(UnaryKind::kNeg, x); }
  ValueId square(ValueId x) const { return mul(x, x); }
  ValueId from_one(ValueId x) const { return sub(scalar_like(x, 1), x); }
  ValueId masked(ValueId condition, ValueId x) const { return select(condition, x, scalar_like(x, 0)); }
  /// With the last two axes swapped.
  ValueId turned(ValueId x) const { return move_axis(x, -1, rank(x) - 2); }
  /// With zeros before and after each axis.
  ValueId padded(ValueId x, const Dims& before, const Dims& after) const;

 private:
  bool is_active(ValueId value) const { return value >= first_ && value <= last_ && is_active_[value - first_]; }
  bool is_cheap(ValueId value, int depth) const;
  void accumulate(ValueId value, ValueId gradient);
  void visit(ValueId value);

  std::vector<ValueId> sources_;
  ValueId first_;
  ValueId last_;
  // These three begin at `first_`.
  std::vector<bool> is_active_;
  std::vector<int> uses_;
  std::vector<ValueId> gradients_;
  std::unordered_map<ValueId, ValueId> recalled_;
  ValueId value_ = kNoValue;
  ValueId dy_ = kNoValue;
  Node node_;
};

// Each gives the operands their gradients and returns true, if the node is of its family and has a rule.
bool elementwise_rule(Backward& b);
bool movement_rule(Backward& b);
bool reduction_rule(Backward& b);
bool product_rule(Backward& b);
bool spatial_rule(Backward& b);
bool recurrence_rule(Backward& b);

/// For a batch norm by the batch's statistics, after which values outside the bounds have no gradient.
void give_through_batch_norm(Backward& b, float low, float high);

}  // namespace sporeling::gradients
