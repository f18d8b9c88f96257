#pragma once

#include "include/mindapi/base/type_id.h"
#include "include/sporeling/quantize.h"

namespace sporeling::cli {

/// Below 8 bits, weights that stand alone gain by a zero point. The integer kernels are faster without.
inline mindspore::QuantDataType weight_type(int bits, QuantizeOptions::Mode mode) {
  const bool has_zero_point = bits < 8 && mode == QuantizeOptions::Mode::kWeight;
  return static_cast<mindspore::QuantDataType>(
      (has_zero_point ? mindspore::kQuantDataTypeUInt1 : mindspore::kQuantDataTypeInt1) + bits - 1);
}

}  // namespace sporeling::cli
