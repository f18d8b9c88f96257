#pragma once

#include "formats/onnx/call.h"

// What the quantized operators of several domains share. A zero point may be `kNoValue`.

namespace sporeling::onnx {

ValueId quantize_linear(Call& call);
ValueId dequantize_linear(Call& call);

/// Divides x by the scale, if there is one, rounds it, adds the zero point and saturates.
ValueId round_into(const Composer& c, ValueId x, ValueId zero_point, DType to, ValueId scale = kNoValue);

/// As int32, less the zero point, which has one element or lies along `axis`.
ValueId centred(const Composer& c, ValueId x, ValueId zero_point, int axis);

/// The exact int32 product of two quantized matrices, which may be vectors as in MatMul.
ValueId integer_product(const Composer& c, ValueId a, ValueId a_zero, ValueId b, ValueId b_zero);

struct Quantized {
  ValueId elements;
  ValueId scale;
  ValueId zero_point;
};
/// To uint8, over a range that holds zero and every element.
Quantized quantize_dynamically(const Composer& c, ValueId x);

}  // namespace sporeling::onnx
