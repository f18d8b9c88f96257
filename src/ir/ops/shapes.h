#pragma once

#include "ir/op.h"

// Primitives that read or change a shape and leave the elements in their order. Here and in every family, axes in
// attributes count from zero and are never negative.

namespace sporeling {

/// (x): its extents, as int64. Reads no element.
struct ShapeOf {
  static constexpr std::string_view kName = "ShapeOf";

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
  static double work(Operands /*operands*/, const Shape& /*result*/) { return 0; }
};

/// (x, int64 extents). One extent may be -1, for what is left.
struct Reshape {
  static constexpr std::string_view kName = "Reshape";
  bool zero_keeps_extent = false;  ///< A zero stands for x's extent on that axis.

  static bool decides_shape(size_t operand) { return operand == 1; }
  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (x) without `axes`, whose extents must be one.
struct Squeeze {
  static constexpr std::string_view kName = "Squeeze";
  Dims axes;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (x) with extents of one at the result's `axes`.
struct Unsqueeze {
  static constexpr std::string_view kName = "Unsqueeze";
  Dims axes;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// Whether `op` is one of those three.
inline bool only_relabels(const Op& op) {
  return op.as<Reshape>() != nullptr || op.as<Squeeze>() != nullptr || op.as<Unsqueeze>() != nullptr;
}

/// (start, limit, step), scalars of one type: start, start + step, ... short of limit.
struct Range {
  static constexpr std::string_view kName = "Range";

  static bool decides_shape(size_t /*operand*/) { return true; }
  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

}  // namespace sporeling
