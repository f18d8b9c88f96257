#pragma once

#include "ir/op.h"
#include "ir/ops/window.h"

// Primitives that slide a window over float tensors [batch, channels, spatial...]. That is the order of the axes, not
// of memory: the runtime lays channels last by choosing strides.

namespace sporeling {

/// (x, weights [output channels, input channels / groups, window...]). Padding reads as zero. It also
/// takes integers, and is exact for them while the sums stay below 2^53.
struct Conv {
  static constexpr std::string_view kName = "Conv";
  Window window;
  int64_t groups = 1;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
  double flops(Operands operands, const Shape& result) const;
};

/// (x). kMax also takes integers. A window that lies wholly in the padding gives the lowest finite value for kMax, and
/// zero for the means.
struct Pool {
  static constexpr std::string_view kName = "Pool";
  enum class Kind {
    kMax,             ///< NaN if any element is.
    kMean,            ///< Over the taps inside the input.
    kMeanWithPadding  ///< Over the taps inside the input or its padding.
  };
  Kind kind = Kind::kMax;
  Window window;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
  double work(Operands /*operands*/, const Shape& result) const { return volume_of(result) * window.taps(); }
};

/// (x): where in all of x, counted in row-major order, each window's first largest element is, or -1 if it has none.
struct PoolPositions {
  static constexpr std::string_view kName = "PoolPositions";
  Window window;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
  double work(Operands /*operands*/, const Shape& result) const { return volume_of(result) * window.taps(); }
};

}  // namespace sporeling
