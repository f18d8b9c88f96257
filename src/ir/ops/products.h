#pragma once

#include "ir/op.h"

namespace sporeling {

/// (a [..., m, k], b [..., k, n]) gives [..., m, n]. Both have at least two axes, and the leading ones broadcast.
struct MatMul {
  static constexpr std::string_view kName = "MatMul";
  bool transpose_b = false;  ///< b is [..., n, k], as fully connected layers store it.

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
  double flops(Operands operands, const Shape& result) const;
};

/// (q [..., m, d], k [..., d, n], v [..., n, e], one-element scale, optional mask) gives
/// softmax(q k scale + mask) v, with the softmax along the last axis. All are floats, and every step broadcasts just as
/// MatMul and Binary would.
struct Attention {
  static constexpr std::string_view kName = "Attention";
  bool nan_as_zero = false;  ///< A probability that is NaN, as all are in a wholly masked row, counts as zero.

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
  double flops(Operands operands, const Shape& result) const;
};

}  // namespace sporeling
