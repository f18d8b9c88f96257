#pragma once

#include "runtime/lower/fusion.h"
#include "runtime/lower/rounding.h"

namespace sporeling {

/// The nodes after an integer kernel that its requantization computes. They may be, in this order: an integer bias; a
/// fixed-point factor, or else whatever a `Fusion` takes; rounding to bytes; a sum with other bytes; and a table.
class ByteFusion {
 public:
  /// The kernel computes `value` from `source`. The rest is as for `Fusion`. Takes in as many nodes as it can.
  ByteFusion(Lowering& lowering, ValueId value, const ByteSource& source, int column_axis, const Layout& layout);

  ValueId result() const { return result_; }
  void describe(StepNeeds& needs) const;
  /// Points into this.
  kernels::Requantization in(const Frame& frame) const;

 private:
  /// The next node's second operand, if that is a constant with an entry for each column or one for all.
  std::optional<Tensor> next_list(const Lowering& lowering) const;
  Address hold_list(Lowering& lowering, const std::function<int32_t(int64_t)>& entry) const;
  void take(Lowering& lowering, ValueId last);
  void take_sums(Lowering& lowering);
  void take_fixed_point(Lowering& lowering);
  void take_reals(Lowering& lowering, const Layout& layout);
  void take_sum(Lowering& lowering, const Layout& layout);

  ValueId result_;
  int column_axis_;
  RunScale data_;
  kernels::Requantization known_;
  Address bias_;
  Address multipliers_;
  Address shifts_;
  std::optional<Fusion> reals_;
  bool has_clamp_in_rounding_ = false;
  std::optional<kernels::ByteSum> sum_;
  Matrix addend_;
  Address table_;
};

}  // namespace sporeling
