#pragma once

#include <memory>
#include <span>

#include "ir/constant.h"
#include "ir/op.h"

// A weight that a file has quantized is an ordinary constant to readers and rewrites. It keeps its integers through the
// folds that only lay it out, so that kernels and writers can use them.

namespace sporeling {

/// The result of a Dequantize, or of a transpose or a reshape of such a result. Null for any other fold.
std::shared_ptr<Constant> fold_quantized(const Op& op, std::span<const std::shared_ptr<Constant>> operands,
                                         const Shape& shape);

/// These keep a constant quantized where they can.
std::shared_ptr<Constant> transposed(const Constant& constant, const Dims& order);
std::shared_ptr<Constant> reshaped(const Constant& constant, const Shape& shape);

/// The elements of a constant of that shape, in its own order.
Tensor ordered_elements(const Shape& shape, const QuantizedForm& form);
Tensor dequantized(const Shape& shape, const QuantizedForm& form);

/// The axes along which the scales differ.
Dims scaled_axes(const QuantizedForm& form);

}  // namespace sporeling
