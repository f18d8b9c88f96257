#pragma once

#include <span>
#include <vector>

#include "base/tensor.h"

// Operations on whole tensors. None changes its arguments, and a result may share their elements.

namespace sporeling::data {

/// The columns of one sample.
using Row = std::vector<Tensor>;

template <typename T, typename Allocator = std::allocator<T>>
Tensor tensor_of(DType dtype, const Shape& shape, const std::vector<T, Allocator>& values) {
  return Tensor::copy_of({dtype, shape}, values.data());
}

Tensor bytes_tensor(std::string_view bytes);
/// Of a uint8 tensor with one axis.
std::string_view bytes_of(const Tensor& tensor);

/// Between numbers. Floats become integers by truncation and saturate, NaN as zero; integers wrap round.
Tensor cast(const Tensor& tensor, DType dtype);

/// Every element is `value`, which has one; without a value, zero or the empty string.
Tensor filled(const TensorType& type, const Tensor* value);

/// The indices must be in range.
Tensor gather(const Tensor& tensor, int axis, std::span<const int64_t> indices);

/// Along the first axis.
Tensor concatenate(std::span<const Tensor> parts);
/// Along a new first axis.
Tensor stack(std::span<const Tensor> parts);
/// Entry `index` of the first axis, without that axis.
Tensor entry(const Tensor& tensor, int64_t index);

/// Pads or cuts each axis at its end. `value` is as `filled` takes it.
Tensor pad_end(const Tensor& tensor, const Shape& shape, const Tensor* value);

/// Takes the elements as [rows, columns, anything], swaps the first two axes, and gives the result `shape`.
Tensor swap_axes(const Tensor& tensor, int64_t rows, int64_t columns, const Shape& shape);

}  // namespace sporeling::data
