#pragma once

#include <optional>

#include "formats/options.h"
#include "ir/constant.h"

namespace sporeling::onnx {

/// What a DequantizeLinear node takes to give a constant.
struct QuantizedWeights {
  Tensor scales;
  Tensor zero_points;
  Options options;
  bool needs_later_opset = false;  ///< 21, for blocks and for 4 or 16 bits.
};

/// None unless the constant is quantized in a way that ONNX has.
std::optional<QuantizedWeights> quantized_weights(const Constant& constant);

}  // namespace sporeling::onnx
