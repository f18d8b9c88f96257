#pragma once

#include <optional>
#include <string>

#include "runtime/lowering.h"

namespace sporeling {

/// The nodes after a kernel that its epilogue computes: a scale, a bias, a residual and an activation, in that order.
class Fusion {
 public:
  /// The kernel computes `value`, whose axis `column_axis` is its columns. It can add a residual if `layout` says how
  /// it lays out its result.
  Fusion(ValueId value, int column_axis, const std::optional<Layout>& layout)
      : result_(value), column_axis_(column_axis), layout_(layout) {}

  /// For a kernel that has a scale of its own.
  Fusion& after_scale() {
    is_scaled_ = true;
    return *this;
  }
  /// Takes in as many nodes as it can, for as long as nothing else needs the values between.
  Fusion& extend(Lowering& lowering);

  ValueId result() const { return result_; }
  const std::optional<UnaryFunction>& activation() const { return activation_; }
  /// Adds its parts to a step's name and buffers.
  void describe(StepNeeds& needs) const;
  /// Lets `result` overwrite the residual, for a kernel that writes each element only once.
  void offer_residual(StepNeeds& needs, const Matrix& result) const {
    if (residual_.step != result.step) return;
    needs.consumed = residual_.address;
    needs.result = result.address;
  }
  /// Points into this.
  kernels::Epilogue in(const Frame& frame) const {
    return {frame.floats(scale_), frame.floats(bias_), frame.read(residual_), activation_ ? &*activation_ : nullptr};
  }

 private:
  bool take(Lowering& lowering, ValueId user);
  bool take_operand(Lowering& lowering, BinaryKind kind, ValueId operand);

  ValueId result_;
  int column_axis_;
  std::optional<Layout> layout_;
  bool is_scaled_ = false;
  Address scale_;
  Address bias_;
  Matrix residual_;
  std::optional<UnaryFunction> activation_;
};

/// Whether `operand`, broadcast to `rank` axes, varies along no axis but `axis`.
bool varies_only_along(const Shape& operand, int rank, int axis);

/// The operand of a binary node that is not `operand`.
inline ValueId other_operand(const Node& node, ValueId operand) {
  return node.operands[node.operands[0] == operand ? 1 : 0];
}

}  // namespace sporeling
