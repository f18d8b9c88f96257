#pragma once

#include "formats/ms/call.h"

// A quantized node computes in float32, between these two.

namespace sporeling::ms {

/// `axis` is that of the channels, if each has a scale.
ValueId dequantize(const Composer& c, ValueId x, const TensorInfo& info, int axis);
ValueId quantize(const Composer& c, ValueId x, const TensorInfo& info, DType to);

/// The axis along which an input's scales lie. The file does not say, and the rule has changed between releases.
int scaled_axis(const Call& call, size_t input);

}  // namespace sporeling::ms
