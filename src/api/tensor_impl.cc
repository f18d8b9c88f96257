#include "api/tensor_impl.h"

#include <algorithm>

#include "api/data_types.h"
#include "api/failure.h"

namespace mindspore {

using sporeling::api::element_size;
using sporeling::api::refuse;
using sporeling::api::TensorImpl;

std::shared_ptr<TensorImpl> TensorImpl::without_data(const std::string& name, enum DataType type,
                                                     std::span<const int64_t> shape) {
  auto tensor = std::make_shared<Impl>();
  tensor->name = name;
  tensor->type = type;
  tensor->shape.assign(shape.begin(), shape.end());
  const int64_t least = shape.empty() ? 1 : std::ranges::min(shape);
  if (element_size(type) == 0 || (least != sporeling::kDynamic && !tensor->size())) {
    refuse(kLiteParamInvalid, "tensor '", name, "' cannot be ", tensor->spelled_type());
  }
  return tensor;
}

std::shared_ptr<TensorImpl> TensorImpl::borrowing(const std::string& name, enum DataType type,
                                                  std::span<const int64_t> shape, const void* bytes, size_t length) {
  auto tensor = without_data(name, type, shape);
  if (bytes == nullptr) {
    if (length == 0) return tensor;
    refuse(kLiteNullptr, "the data for tensor '", name, "' are null, but their length is ", length);
  }
  tensor->require_size(length);
  tensor->data.borrow(const_cast<void*>(bytes), length);
  tensor->is_const = true;
  return tensor;
}

std::shared_ptr<TensorImpl> TensorImpl::copying(const std::string& name, enum DataType type,
                                                std::span<const int64_t> shape, const void* bytes, size_t length) {
  auto tensor = borrowing(name, type, shape, bytes, length);
  if (bytes != nullptr) {
    std::copy_n(static_cast<const std::byte*>(bytes), length, tensor->data.allocate(nullptr, length));
  }
  return tensor;
}

std::shared_ptr<TensorImpl> TensorImpl::of_model(const std::string& name, const sporeling::TensorType& type) {
  auto tensor = std::make_shared<Impl>();
  tensor->name = name;
  tensor->format = NCHW;  // ONNX's convention.
  tensor->shape.reserve(sporeling::kMaxRank);
  tensor->set_type(type);
  return tensor;
}

std::shared_ptr<TensorImpl> TensorImpl::clone() const {
  const std::optional<size_t> length = size();
  if (!length || (*length > 0 && bytes() == nullptr)) {
    refuse(kLiteParamInvalid, "tensor '", name, "' has no data to copy");
  }
  auto copy = copying(name, type, shape, bytes(), *length);
  copy->format = format;
  copy->quant_params = quant_params;
  copy->is_const = is_const;
  return copy;
}

std::optional<int64_t> TensorImpl::element_count() const {
  int64_t count = 1;
  for (const int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(count, extent, &count)) return std::nullopt;
  }
  return count;
}

std::optional<size_t> TensorImpl::size() const {
  const std::optional<int64_t> count = element_count();
  const size_t each = element_size(type);
  ptrdiff_t total = 0;
  if (!count || each == 0 || __builtin_mul_overflow(*count, each, &total)) return std::nullopt;
  return total;
}

void TensorImpl::require_size(size_t length) const {
  const std::optional<size_t> needed = size();
  if (needed == length) return;
  refuse(kLiteParamInvalid, "tensor '", name, "' is ", spelled_type(), ", which ",
         needed ? sporeling::concat("takes ", *needed, " bytes") : "has no size yet", ", but got ", length, " bytes");
}

std::byte* TensorImpl::mutable_bytes() {
  if (std::byte* present = bytes()) return present;
  const std::optional<size_t> length = size();
  if (!length) refuse(kLiteParamInvalid, "tensor '", name, "' is ", spelled_type(), ", which has no size yet");
  std::byte* zeros = data.allocate(allocator, *length);
  std::fill_n(zeros, *length, std::byte{0});
  return zeros;
}

bool TensorImpl::has_type(const sporeling::TensorType& model_type) const {
  return type == sporeling::api::to_data_type(model_type.dtype) && std::ranges::equal(shape, model_type.shape);
}

void TensorImpl::set_type(const sporeling::TensorType& model_type) {
  type = sporeling::api::to_data_type(model_type.dtype);
  shape.assign(model_type.shape.begin(), model_type.shape.end());
}

std::string TensorImpl::spelled_type() const { return sporeling::api::spell(type, shape); }

}  // namespace mindspore
