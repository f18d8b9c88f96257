#pragma once

#include <cmath>
#include <optional>

#include "base/functions.h"
#include "ir/op.h"
#include "ir/ops/window.h"

// The parts of gradients that would be slow as compositions. `dy` is the gradient of the forward result. Only
// differentiation makes them, from nodes with static shapes that have passed their own rules, so these check nothing.

namespace sporeling {

/// (dy, x) of one shape: dy times the slope at x, for the activations from `kClamp` to `kGeluTanh`. It is zero at a
/// clamp's bounds.
struct ActivationGradient {
  static constexpr std::string_view kName = "ActivationGradient";
  UnaryFunction function;

  static TensorType infer(Operands operands) { return {operands[0].dtype, operands[0].shape}; }
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// Along the last axis: (dy, y) of a Softmax, or with an `epsilon` (dy, x) of a Normalize.
struct RowGradient {
  static constexpr std::string_view kName = "RowGradient";
  std::optional<float> epsilon;

  static TensorType infer(Operands operands) { return ActivationGradient::infer(operands); }
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (x [batch, channels, ...]) gives [2, channels]: each channel's mean and variance.
struct Moments {
  static constexpr std::string_view kName = "Moments";

  static TensorType infer(Operands operands) { return {operands[0].dtype, {2, operands[0].shape[1]}}; }
  static void evaluate(Tensors operands, const Tensor& result);
};

/// The first pass over a batch norm and the clamp after it. (dy, x, and for each channel a scale, a shift and a mean)
/// gives [2, channels]: the sums of g and of g (x - mean), where g is dy if x scale + shift lies between the bounds.
struct ChannelSums {
  static constexpr std::string_view kName = "ChannelSums";
  float low = -INFINITY;
  float high = INFINITY;

  static TensorType infer(Operands operands) { return Moments::infer(operands); }
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// The second. With a slope and an offset for each channel after those operands: g scale + (x - mean) slope + offset.
struct ChannelGradient {
  static constexpr std::string_view kName = "ChannelGradient";
  ChannelSums bounds;

  static TensorType infer(Operands operands) { return ActivationGradient::infer(operands); }
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (dy, x): the gradient of a Conv's weights. With no spatial axes, that of a fully connected layer's.
struct FilterGradient {
  static constexpr std::string_view kName = "FilterGradient";
  Window window;  ///< Its padding is explicit.
  int64_t groups = 1;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
  static double flops(Operands operands, const Shape& result);
};

/// (dy, x): each element of dy goes to the first largest element of its window.
struct MaxPoolGradient {
  static constexpr std::string_view kName = "MaxPoolGradient";
  Window window;

  static TensorType infer(Operands operands) { return {operands[1].dtype, operands[1].shape}; }
  void evaluate(Tensors operands, const Tensor& result) const;
  double work(Operands operands, const Shape& /*result*/) const { return volume_of(operands[0].shape) * window.taps(); }
};

}  // namespace sporeling
