#pragma once

#include <cmath>

#include "ir/op.h"

// Primitives that choose and order elements, and give their int64 positions. Where the number chosen depends on data,
// the result has room for all, and a Slice cuts it to size.

namespace sporeling {

/// (x [..., n, width], int64 [count]) gives [..., count]: the first rows of each matrix in lexical order. Equal rows
/// keep their order, and NaN is above every number.
struct Sort {
  static constexpr std::string_view kName = "Sort";
  bool descending = false;

  static bool decides_shape(size_t operand) { return operand == 1; }
  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
  static double work(Operands operands, const Shape& /*result*/) {
    return volume_of(operands[0].shape) * std::log2(2 * volume_of(operands[0].shape));
  }
};

/// (bool [n]) gives [n]: the elements that are true, and then -1.
struct TruePositions {
  static constexpr std::string_view kName = "TruePositions";

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// Non-maximum suppression. (float32 corners [batch, n, 4], float32 scores [batch, classes, n], and one element each:
/// the most boxes to keep, the overlap that a kept box tolerates, the score to exceed) gives the scores' shape: the
/// boxes that are kept, best first, and then -1.
struct Suppress {
  static constexpr std::string_view kName = "Suppress";

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
  static double work(Operands /*operands*/, const Shape& result) {
    return volume_of(result) * static_cast<double>(result.back());
  }
};

}  // namespace sporeling
