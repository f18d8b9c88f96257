#pragma once

#include <optional>

#include "ir/op.h"
#include "ir/ops/window.h"

namespace sporeling {

/// The reverse of sliding a window, which ends a transposed convolution.
///
/// (x [batch, taps, channels, spatial...], int64 extents, int64 crops) gives [batch, channels, extents...]. Along each
/// axis, element `i` of a tap is added at `i * stride + tap * dilation - crop`, if that is inside. The window's own
/// padding is not used. A gradient may add the operand weights [taps, channels], which multiply x.
struct Overlap {
  static constexpr std::string_view kName = "Overlap";
  Window window;
  /// For writers: if the extents are the taps' reach less fixed crops, those at the ends, which may be negative.
  std::optional<Dims> end_crops;

  static bool decides_shape(size_t operand) { return operand == 1 || operand == 2; }
  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

}  // namespace sporeling
