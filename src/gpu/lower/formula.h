#pragma once

#include <vector>

#include "gpu/device_lowering.h"

namespace sporeling::gpu {

/// Elementwise nodes of one shape that a kernel's FINISH computes, of which only the last is stored.
class Formula {
 public:
  /// For a kernel that computes `value` itself. It takes in the functions of floats after that: a scale, a bias, a
  /// residual, an activation or whatever else there is.
  static Formula after(DeviceLowering& lowering, ValueId value) { return {lowering, value, true}; }
  /// Begins with an elementwise node, and takes any type.
  static Formula from(DeviceLowering& lowering, ValueId value) { return {lowering, value, false}; }

  ValueId result() const { return members_.back(); }
  size_t size() const { return members_.size(); }
  bool is_of_floats() const;
  /// The values that it reads from memory, broadcast to its shape.
  std::vector<View> operands() const;

  /// Gives `call` its FINISH, launches it, and defines the result.
  void launch(Call& call, const Axes& axes, const std::string& name, double flops = 0) const;

 private:
  Formula(DeviceLowering& lowering, ValueId value, bool is_epilogue);

  bool contains(ValueId value) const;
  bool can_take(ValueId value) const;
  bool is_closed() const;
  /// A constant float, which is passed as an argument.
  bool is_number(ValueId value) const;
  std::vector<ValueId> outside_operands() const;

  DeviceLowering& lowering_;
  bool is_epilogue_;
  std::vector<ValueId> members_;
};

}  // namespace sporeling::gpu
