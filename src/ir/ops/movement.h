#pragma once

#include "ir/op.h"

// Primitives that move elements of any type to places that depend on shapes alone.

namespace sporeling {

/// (x). The result's axis `i` is x's axis `order[i]`.
struct Transpose {
  static constexpr std::string_view kName = "Transpose";
  Dims order;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (x, int64 starts, int64 ends, int64 steps), with an entry for each of `axes`. Negative bounds count from the end,
/// and bounds are clamped as ONNX's Slice clamps them.
struct Slice {
  static constexpr std::string_view kName = "Slice";
  Dims axes;

  /// For every axis of x: the first index taken, the step (one where at most one index is taken) and the count.
  struct Region {
    Dims starts;
    Dims steps;
    Shape shape;
  };
  /// `bounds` is the last three operands.
  Region region(const Shape& shape, Tensors bounds) const;

  static bool decides_shape(size_t operand) { return operand > 0; }
  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
  static double work(Operands /*operands*/, const Shape& /*result*/) { return 0; }
};

/// (x, int64 extents): x repeated to the shape that its own and `extents` broadcast to.
struct Broadcast {
  static constexpr std::string_view kName = "Broadcast";

  static bool decides_shape(size_t operand) { return operand == 1; }
  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (x...), joined along `axis`.
struct Concat {
  static constexpr std::string_view kName = "Concat";
  int axis = 0;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (x, int64 amounts, one-element fill). The amounts are those before each axis, then those after; negative ones crop.
struct Pad {
  static constexpr std::string_view kName = "Pad";
  enum class Mode { kConstant, kEdge, kReflect, kWrap };
  Mode mode = Mode::kConstant;

  static bool decides_shape(size_t operand) { return operand == 1; }
  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

}  // namespace sporeling
