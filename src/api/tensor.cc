#include <algorithm>
#include <cstring>
#include <utility>

#include "api/data_types.h"
#include "api/failure.h"
#include "api/tensor_impl.h"
#include "base/file_bytes.h"
#include "base/packed_strings.h"
#include "include/api/types.h"

namespace mindspore {
namespace {

using sporeling::api::value_of;

/// The shape of `length` bytes that came without one.
std::vector<int64_t> one_axis(DataType type, size_t length) {
  return {static_cast<int64_t>(length / std::max<size_t>(sporeling::api::element_size(type), 1))};
}

MSTensor* new_handle(const std::shared_ptr<MSTensor::Impl>& tensor) { return new MSTensor(tensor); }

}  // namespace

MSTensor* MSTensor::CreateTensor(const std::string& name, enum DataType type, const std::vector<int64_t>& shape,
                                 const void* data, size_t data_len) noexcept {
  return value_of([&] { return new_handle(Impl::copying(name, type, shape, data, data_len)); });
}

MSTensor* MSTensor::CreateRefTensor(const std::string& name, enum DataType type, const std::vector<int64_t>& shape,
                                    const void* data, size_t data_len, bool /*own_data*/) noexcept {
  return value_of([&] { return new_handle(Impl::borrowing(name, type, shape, data, data_len)); });
}

MSTensor MSTensor::CreateDeviceTensor(const std::string& name, enum DataType type, const std::vector<int64_t>& shape,
                                      void* data, size_t data_len) noexcept {
  return MSTensor(value_of([&] {
    auto tensor = Impl::without_data(name, type, shape);
    tensor->require_size(data_len);
    tensor->device_data = &sporeling::api::non_null(static_cast<char*>(data), "the device's memory");
    return tensor;
  }));
}

MSTensor* MSTensor::CreateTensorFromFile(const std::string& file, enum DataType type,
                                         const std::vector<int64_t>& shape) noexcept {
  return value_of([&] {
    const sporeling::FileBytes content(file);
    const auto bytes = content.bytes();
    const auto tensor =
        Impl::copying(file, type, shape.empty() ? one_axis(type, bytes.size()) : shape, bytes.data(), bytes.size());
    tensor->require_size(bytes.size());  // An empty file does not stand for "no data yet".
    return new_handle(tensor);
  });
}

void MSTensor::DestroyTensorPtr(MSTensor* tensor) noexcept { delete tensor; }

MSTensor::MSTensor() : impl_(value_of([] { return std::make_shared<Impl>(); })) {}
MSTensor::MSTensor(std::nullptr_t) {}
MSTensor::MSTensor(const std::shared_ptr<Impl>& impl) : impl_(impl) {}

MSTensor::MSTensor(const std::string& name, enum DataType type, const std::vector<int64_t>& shape, const void* data,
                   size_t data_len)
    : impl_(value_of([&] {
        if (type == DataType::kObjectTypeString && data != nullptr) {
          const auto strings = sporeling::unpack_strings({static_cast<const std::byte*>(data), data_len});
          auto text = Impl::without_data(name, type, shape);
          if (strings && text->element_count() == std::ssize(*strings)) {
            text->text_size = data_len;
            std::memcpy(text->mutable_bytes(), data, data_len);
            return text;
          }
        }
        const bool lacks_axis = shape.empty() && data_len > sporeling::api::element_size(type);
        const std::vector<int64_t> extents = lacks_axis ? one_axis(type, data_len) : shape;
        if (data != nullptr || data_len == 0) return Impl::copying(name, type, extents, data, data_len);
        auto zeros = Impl::without_data(name, type, extents);
        zeros->require_size(data_len);
        zeros->mutable_bytes();
        return zeros;
      })) {}

MSTensor::~MSTensor() = default;

MSTensor* MSTensor::Clone() const {
  return value_of([&] { return new_handle(sporeling::api::non_null(impl_.get(), "the tensor").clone()); });
}

std::string MSTensor::Name() const { return impl_ ? impl_->name : std::string(); }

void MSTensor::SetTensorName(const std::string& name) {
  if (impl_) impl_->name = name;
}

DataType MSTensor::DataType() const { return impl_ ? impl_->type : DataType::kTypeUnknown; }

void MSTensor::SetDataType(enum DataType data_type) {
  if (!impl_) return;
  impl_->type = data_type;
  impl_->text_size.reset();
}

const std::vector<int64_t>& MSTensor::Shape() const {
  if (impl_) return impl_->shape;
  static const std::vector<int64_t> none;
  return none;
}

void MSTensor::SetShape(const std::vector<int64_t>& shape) {
  if (!impl_) return;
  impl_->shape = shape;
  impl_->text_size.reset();
}

Format MSTensor::format() const { return impl_ ? impl_->format : NHWC; }

void MSTensor::SetFormat(Format format) {
  if (impl_) impl_->format = format;
}

std::vector<QuantParam> MSTensor::QuantParams() const {
  return impl_ ? impl_->quant_params : std::vector<QuantParam>();
}

void MSTensor::SetQuantParams(std::vector<QuantParam> quant_params) {
  if (impl_) impl_->quant_params = std::move(quant_params);
}

int64_t MSTensor::ElementNum() const { return impl_ ? impl_->element_count().value_or(0) : -1; }
size_t MSTensor::DataSize() const { return impl_ ? impl_->size().value_or(0) : 0; }
bool MSTensor::IsConst() const { return impl_ && impl_->is_const; }
bool MSTensor::IsDevice() const { return impl_ && impl_->device_data != nullptr; }

void* MSTensor::GetDeviceData() { return impl_ ? impl_->device_data : nullptr; }

void MSTensor::SetDeviceData(void* data) {
  if (impl_) impl_->device_data = data;
}

std::shared_ptr<const void> MSTensor::Data() const {
  // A pointer that owns nothing needs no allocation.
  return {std::shared_ptr<void>(), impl_ ? impl_->bytes() : nullptr};
}

void* MSTensor::MutableData() {
  return value_of([&] { return sporeling::api::non_null(impl_.get(), "the tensor").mutable_bytes(); });
}

void MSTensor::SetData(void* data, bool own_data) {
  if (!impl_) return;
  if (own_data && data != nullptr) {
    impl_->data.take(data, impl_->allocator);
  } else {
    impl_->data.borrow(data);
  }
}

std::shared_ptr<Allocator> MSTensor::allocator() const { return impl_ ? impl_->allocator : nullptr; }

void MSTensor::SetAllocator(std::shared_ptr<Allocator> allocator) {
  if (impl_) impl_->allocator = std::move(allocator);
}

bool MSTensor::operator==(std::nullptr_t) const { return impl_ == nullptr; }
bool MSTensor::operator!=(std::nullptr_t) const { return impl_ != nullptr; }
bool MSTensor::operator==(const MSTensor& tensor) const { return impl_ == tensor.impl_; }
bool MSTensor::operator!=(const MSTensor& tensor) const { return impl_ != tensor.impl_; }

}  // namespace mindspore
