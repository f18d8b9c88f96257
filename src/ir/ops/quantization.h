#pragma once

#include "ir/op.h"

namespace sporeling {

/// (x, scale, zero point), broadcast together: (x - zero point) * scale, in the scale's type, which may be an
/// integer's.
struct Dequantize {
  static constexpr std::string_view kName = "Dequantize";
  /// With a block above 1, all three have one rank, and each scale and zero point serves so many along the axis.
  int axis = 0;
  int64_t block = 1;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (x, scale of x's type, integer zero point), broadcast together: x / scale in float32, rounded, plus the zero point,
/// and held to that one's type, which has at most 16 bits. NaN gives the lowest value.
struct Quantize {
  static constexpr std::string_view kName = "Quantize";
  bool rounds_away = false;  ///< Halves go away from zero, and not to the even neighbour.

  static TensorType infer(Operands operands);
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (x, table [256]), both of 8-bit integers: the entry at each element's bits.
struct LookUp {
  static constexpr std::string_view kName = "LookUp";

  static TensorType infer(Operands operands);
  static void evaluate(Tensors operands, const Tensor& result);
};

/// (float32 x): each element moved to the nearest of 256 steps that span x and zero. Only the quantizer makes it, for a
/// writer to spell as its format's dynamic quantization.
struct RoundToBytes {
  static constexpr std::string_view kName = "RoundToBytes";
  bool by_row = false;  ///< Each row of the last axis has its own steps.

  static TensorType infer(Operands operands);
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// `multiplier * 2^(shift - 31)`, as `Rescale` takes a factor.
struct FixedPoint {
  explicit FixedPoint(double real);

  int64_t multiplier = 0;
  int shift = 0;
};

struct IntegerRange {
  /// Of so many bits, with the sign that the type has.
  IntegerRange(DType dtype, int bits)
      : low(is_signed_integer(dtype) ? -(int64_t{1} << (bits - 1)) : 0), high(low + (int64_t{1} << bits) - 1) {}
  explicit IntegerRange(DType dtype) : IntegerRange(dtype, bits_of(dtype)) {}

  int64_t low;
  int64_t high;
};

constexpr bool is_byte(DType dtype) { return dtype == DType::kI8 || dtype == DType::kU8; }

/// (int32 or int64 x, float64 factor), broadcast together: the product in TFLite's fixed-point arithmetic. For int32
/// the factor keeps 31 bits and the product is rounded twice, and for int64 it keeps 15 and is rounded once.
struct Rescale {
  static constexpr std::string_view kName = "Rescale";

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

}  // namespace sporeling
