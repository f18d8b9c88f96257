#pragma once

#include <vector>

#include "base/memory.h"
#include "ir/op.h"

namespace sporeling {

/// Keys' cubic convolution kernel.
double cubic_weight(double distance, double a);

/// (x, float32 scales or int64 extents, and for kCrop the float32 starts and then ends), with an entry for every axis.
/// The attributes mean what they do in ONNX.
struct Resize {
  static constexpr std::string_view kName = "Resize";
  enum class Filter { kNearest, kLinear, kCubic };
  enum class Coordinates {
    kHalfPixel,
    kHalfPixelSymmetric,
    kPytorchHalfPixel,
    kAlignCorners,
    kHalfPixelForNearest,
    kAsymmetric,
    kCrop
  };
  enum class Rounding { kHalfDown, kHalfUp, kFloor, kCeil };
  Filter filter = Filter::kNearest;
  Coordinates coordinates = Coordinates::kHalfPixel;
  Rounding rounding = Rounding::kHalfDown;
  float cubic_coefficient = -0.75F;
  bool exclude_outside = false;
  bool antialias = false;
  float extrapolation = 0;
  /// The extents of `fitted_axes` are only bounds, and those axes share one scale.
  enum class Fit { kStretch, kNotLarger, kNotSmaller };
  Fit fit = Fit::kStretch;
  Dims fitted_axes;

  /// Resizing is separable. Along one axis, output `o` is the sum over `t < count` of
  /// `weights[o * count + t] * input[indices[o * count + t]]`. An axis that does not change has one tap.
  struct Taps {
    int count = 1;
    CountedVector<int64_t> indices;
    CountedVector<double> weights;
    CountedVector<int64_t> extrapolated;  ///< The outputs that a crop puts outside the input.
  };
  /// `targets` is the operands after x, and the extents are positive.
  Taps taps(int axis, const Shape& x, int64_t output, Tensors targets) const;

  struct Pass {
    int axis = 0;
    Taps taps;
    TensorType type;  ///< Of its result, which is float64 between two blends.
    float extrapolation = 0;

    /// Allocates nothing.
    void evaluate(const Tensor& x, const Tensor& result) const;
  };
  /// What `evaluate` does, in order. There are none if nothing changes.
  std::vector<Pass> passes(const TensorType& x, const Shape& result, Tensors targets) const;

  static bool decides_shape(size_t operand) { return operand > 0; }
  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

}  // namespace sporeling
