#pragma once

#include "ir/op.h"

namespace sporeling {

/// (x, float scale, zero point of x's type), broadcast together: (x - zero point) * scale, in the scale's type. It is
/// one node so that a weight folds with no copies between.
struct Dequantize {
  static constexpr std::string_view kName = "Dequantize";

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (int32 or int64 x, float64 factor), broadcast together: the product in TFLite's fixed-point arithmetic. For int32
/// the factor keeps 31 bits and the product is rounded twice, and for int64 it keeps 15 and is rounded once.
struct Rescale {
  static constexpr std::string_view kName = "Rescale";

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

}  // namespace sporeling
