#include "api/tensor_impl.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "api/data_types.h"
#include "api/failure.h"
#include "base/packed_strings.h"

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

std::shared_ptr<TensorImpl> TensorImpl::of_model(const std::string& name, const sporeling::TensorType& type,
                                                 bool has_channels_last) {
  auto tensor = std::make_shared<Impl>();
  tensor->name = name;
  tensor->format = has_channels_last ? NHWC : NCHW;
  tensor->shape.reserve(sporeling::kMaxRank);
  tensor->set_type(type);
  return tensor;
}

std::shared_ptr<TensorImpl> TensorImpl::blank() const {
  return std::make_shared<Impl>(Impl{name, type, shape, text_size, format, quant_params, is_const, allocator});
}

std::shared_ptr<TensorImpl> TensorImpl::clone() const {
  const std::optional<size_t> length = size();
  if (!length || (*length > 0 && bytes() == nullptr)) {
    refuse(kLiteParamInvalid, "tensor '", name, "' has no data to copy");
  }
  auto copy = blank();
  copy->allocator = nullptr;
  if (bytes() != nullptr) std::copy_n(bytes(), *length, copy->data.allocate(nullptr, *length));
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
  if (text_size) return text_size;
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
  if (model_type.form != sporeling::Form::kTensor) shape = {sporeling::api::kUnknownRank};
  text_size.reset();
}

void TensorImpl::set_scales(const std::vector<double>& scales, const std::vector<double>& zero_points,
                            sporeling::DType dtype) {
  const double count = std::ldexp(1.0, bits_of(dtype));
  const double low = is_signed_integer(dtype) ? -count / 2 : 0;
  quant_params.clear();
  for (size_t i = 0; i < scales.size(); ++i) {
    const double least = scales[i] * (low - zero_points[i]);
    const double most = scales[i] * (low + count - 1 - zero_points[i]);
    quant_params.push_back(
        {bits_of(dtype), scales[i], static_cast<int32_t>(static_cast<int64_t>(zero_points[i])), least, most});
  }
}

void TensorImpl::assign(const sporeling::Tensor& tensor) {
  // At another size, a buffer that the caller gave it may be too small.
  if (!has_type(tensor.type()) || tensor.dtype() == sporeling::DType::kString) data.drop();
  set_type(tensor.type());
  if (tensor.dtype() != sporeling::DType::kString) {
    std::byte* const place = mutable_bytes();
    if (tensor.count() > 0) std::memmove(place, tensor.bytes(), byte_size(tensor.type()));
    return;
  }
  std::vector<std::string> texts(tensor.count());
  for (int64_t i = 0; i < std::ssize(texts); ++i) texts[i] = tensor.string_at(i);
  const std::string packed = sporeling::pack_strings(texts);
  text_size = packed.size();
  std::memcpy(mutable_bytes(), packed.data(), packed.size());
}

std::vector<std::string> TensorImpl::strings() const {
  std::optional<std::vector<std::string>> texts;
  if (type == DataType::kObjectTypeString && bytes() != nullptr)
    texts = sporeling::unpack_strings({bytes(), size().value_or(0)});
  if (!texts) refuse(kLiteParamInvalid, "tensor '", name, "' holds no well-formed strings");
  return std::move(*texts);
}

std::string TensorImpl::spelled_type() const { return sporeling::api::spell(type, shape); }

}  // namespace mindspore
