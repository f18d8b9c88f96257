#pragma once

#include <cmath>

#include "ir/op.h"

// Rare numerical primitives. The first two allocate their working memory in each run.

namespace sporeling {

/// (float x [..., n, n]) gives [...].
struct Determinant {
  static constexpr std::string_view kName = "Determinant";

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
  static double work(Operands operands, const Shape& /*result*/) {
    return volume_of(operands[0].shape) * static_cast<double>(operands[0].shape.back() + 1);
  }
};

/// (float x [..., n, 2]): the discrete Fourier transform of each n complex numbers. The inverse divides by n.
struct Fourier {
  static constexpr std::string_view kName = "Fourier";
  bool inverse = false;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
  static double work(Operands /*operands*/, const Shape& result) {
    return 16 * volume_of(result) * std::log2(volume_of(result));
  }
};

/// (int64 key [k], int64 extents): float64 numbers that are uniform between 0 and 1, both excluded. They depend on the
/// key alone, and look independent for different keys.
struct Random {
  static constexpr std::string_view kName = "Random";

  static bool decides_shape(size_t operand) { return operand == 1; }
  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

}  // namespace sporeling
