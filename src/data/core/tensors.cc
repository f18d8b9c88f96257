#include "data/core/tensors.h"

#include <cstring>

#include "data/core/failure.h"

namespace sporeling::data {
namespace {

/// Copied strings still point into their source.
Tensor owning(const Tensor& tensor) { return tensor.dtype() == DType::kString ? tensor.clone() : tensor; }

size_t bytes_from(const Tensor& tensor, int axis) {
  return byte_size({tensor.dtype(), tensor.shape().slice(axis, tensor.shape().rank())});
}

/// A `kSize` of 0 stands for `size`.
template <size_t kSize>
void swap_units(const std::byte* from, std::byte* to, int64_t rows, int64_t columns, size_t size) {
  const size_t unit = kSize != 0 ? kSize : size;
  for (int64_t column = 0; column < columns; ++column) {
    for (int64_t row = 0; row < rows; ++row, to += unit) std::memcpy(to, from + (row * columns + column) * unit, unit);
  }
}

}  // namespace

Tensor bytes_tensor(std::string_view bytes) { return Tensor::copy_of({DType::kU8, {std::ssize(bytes)}}, bytes.data()); }

std::string_view bytes_of(const Tensor& tensor) {
  expect(tensor.dtype() == DType::kU8 && tensor.shape().rank() == 1, "a file's bytes are uint8[N], not ",
         tensor.type());
  return {reinterpret_cast<const char*>(tensor.bytes()), static_cast<size_t>(tensor.count())};
}

Tensor filled(const TensorType& type, const Tensor* value) {
  if (value == nullptr) return owning(Tensor::zeros(type));
  expect(value->count() == 1, "the value must be one element, not ", value->type());
  const Tensor element = cast(*value, type.dtype);
  const Tensor result(type);
  const size_t size = size_of(type.dtype);
  for (size_t at = 0, end = byte_size(type); at < end; at += size)
    std::memcpy(result.bytes() + at, element.bytes(), size);
  return owning(result);
}

Tensor gather(const Tensor& tensor, int axis, std::span<const int64_t> indices) {
  Shape shape = tensor.shape();
  shape[axis] = std::ssize(indices);
  const Tensor result({tensor.dtype(), shape});
  const size_t unit = bytes_from(tensor, axis + 1);
  std::byte* to = result.bytes();
  for (int64_t outer = 0, count = element_count(shape.slice(0, axis)); outer < count; ++outer) {
    for (const int64_t index : indices)
      to = std::copy_n(tensor.bytes() + (outer * tensor.shape()[axis] + index) * unit, unit, to);
  }
  return owning(result);
}

Tensor concatenate(std::span<const Tensor> parts) {
  TensorType type = parts.front().type();
  int64_t total = 0;
  for (const Tensor& part : parts) {
    if (!type.shape.empty() && !part.shape().empty()) total += type.shape[0] = part.shape()[0];
    expect(!type.shape.empty() && part.type() == type, "cannot join ", parts.front().type(), " with ", part.type());
  }
  type.shape[0] = total;
  const Tensor result(type);
  std::byte* to = result.bytes();
  for (const Tensor& part : parts) to = std::copy_n(part.bytes(), byte_size(part.type()), to);
  return owning(result);
}

Tensor stack(std::span<const Tensor> parts) {
  Shape shape = parts.front().shape();
  shape.insert(0, 1);
  std::vector<Tensor> entries;
  for (const Tensor& part : parts) {
    expect(part.type() == parts.front().type(), "cannot stack ", parts.front().type(), " with ", part.type());
    entries.push_back(part.reshaped(shape));
  }
  return concatenate(entries);
}

Tensor entry(const Tensor& tensor, int64_t index) {
  return gather(tensor, 0, {&index, 1}).reshaped(tensor.shape().slice(1, tensor.shape().rank()));
}

Tensor pad_end(const Tensor& tensor, const Shape& shape, const Tensor* value) {
  expect(shape.rank() == tensor.shape().rank(), "cannot pad ", tensor.type(), " to ", shape);
  if (shape == tensor.shape()) return tensor;
  const Tensor result = filled({tensor.dtype(), shape}, value);
  Shape common = shape;
  for (int axis = 0; axis < shape.rank(); ++axis) common[axis] = std::min(shape[axis], tensor.shape()[axis]);
  const size_t size = size_of(tensor.dtype());
  const Dims from = dense_strides(tensor.shape());
  const Dims to = dense_strides(shape);
  for (int64_t at = 0, count = element_count(common); at < count; at += common.back()) {
    std::copy_n(tensor.bytes() + offset_at(at, common, from) * size, common.back() * size,
                result.bytes() + offset_at(at, common, to) * size);
  }
  return owning(result);
}

Tensor swap_axes(const Tensor& tensor, int64_t rows, int64_t columns, const Shape& shape) {
  if (tensor.count() == 0) return tensor.reshaped(shape);
  const Tensor result({tensor.dtype(), shape});
  const size_t size = byte_size(tensor.type()) / (rows * columns);
  const auto swap = size == 1 ? swap_units<1> : size == 4 ? swap_units<4> : swap_units<0>;
  swap(tensor.bytes(), result.bytes(), rows, columns, size);
  return owning(result);
}

}  // namespace sporeling::data
