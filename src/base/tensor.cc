#include "base/tensor.h"

#include <algorithm>

#include "base/integers.h"
#include "base/memory.h"
#include "base/text.h"

namespace sporeling {

size_t byte_size(const TensorType& type) {
  return checked_mul(element_count(type.shape), static_cast<int64_t>(size_of(type.dtype)));
}

void append(std::string& text, const TensorType& type) { text += concat(type.dtype, type.shape); }

Tensor::Tensor(const TensorType& type) : type_(type), data_(allocate_bytes(byte_size(type))) {}

Tensor Tensor::borrow(const TensorType& type, void* data) {
  Tensor tensor;
  tensor.type_ = type;
  tensor.data_ = std::shared_ptr<std::byte>(std::shared_ptr<void>(), static_cast<std::byte*>(data));
  return tensor;
}

Tensor Tensor::copy_of(const TensorType& type, const void* data) {
  Tensor tensor(type);
  std::copy_n(static_cast<const std::byte*>(data), byte_size(type), tensor.bytes());
  return tensor;
}

}  // namespace sporeling
