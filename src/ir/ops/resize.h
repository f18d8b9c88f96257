#pragma once

#include <vector>

#include "ir/op.h"

namespace sporeling {

/// (x, float32 scales or int64 extents), with an entry for every axis. The attributes mean what they do in ONNX.
struct Resize {
  static constexpr std::string_view kName = "Resize";
  enum class Filter { kNearest, kLinear, kCubic };
  enum class Coordinates { kHalfPixel, kHalfPixelSymmetric, kPytorchHalfPixel, kAlignCorners, kAsymmetric };
  enum class Rounding { kHalfDown, kHalfUp, kFloor, kCeil };
  Filter filter = Filter::kNearest;
  Coordinates coordinates = Coordinates::kHalfPixel;
  Rounding rounding = Rounding::kHalfDown;
  float cubic_coefficient = -0.75F;
  bool exclude_outside = false;

  /// Resizing is separable. Along one axis, output `o` is the sum over `t < count` of
  /// `weights[o * count + t] * input[indices[o * count + t]]`. An axis that does not change has one tap.
  struct Taps {
    int count = 1;
    std::vector<int64_t> indices;
    std::vector<double> weights;
  };
  /// `target` is the second operand, and the extents are positive.
  Taps taps(int axis, int64_t input, int64_t output, const Tensor& target) const;

  struct Pass {
    int axis = 0;
    Taps taps;
    TensorType type;  ///< Of its result, which is float64 between two blends.

    /// Allocates nothing.
    void evaluate(const Tensor& x, const Tensor& result) const;
  };
  /// What `evaluate` does, in order. There are none if nothing changes.
  std::vector<Pass> passes(const TensorType& x, const Shape& result, const Tensor& target) const;

  static bool decides_shape(size_t operand) { return operand == 1; }
  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

}  // namespace sporeling
