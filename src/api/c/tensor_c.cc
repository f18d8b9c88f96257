#include "include/c_api/tensor_c.h"

#include "api/c/handles.h"
#include "api/failure.h"
#include "api/tensor_impl.h"

namespace {

using mindspore::MSTensor;
using sporeling::api::non_null;
using sporeling::api::TensorHandle;
using sporeling::api::TensorImpl;
using sporeling::api::value_of;

MSTensor& tensor_of(MSTensorHandle handle) { return static_cast<TensorHandle*>(handle)->tensor; }

MSTensorHandle new_handle(const std::shared_ptr<TensorImpl>& tensor) {
  return new TensorHandle{.tensor = MSTensor(tensor), .is_callers = true};
}

std::vector<int64_t> extents(const int64_t* shape, size_t shape_num) {
  if (shape_num > 0) non_null(shape, "the shape");
  return {shape, shape + shape_num};
}

}  // namespace

MSTensorHandle MSTensorCreate(const char* name, MSDataType type, const int64_t* shape, size_t shape_num,
                              const void* data, size_t data_len) {
  return value_of([&] {
    return new_handle(TensorImpl::borrowing(&non_null(name, "the name"), static_cast<mindspore::DataType>(type),
                                            extents(shape, shape_num), data, data_len));
  });
}

MSTensorHandle MSTensorClone(MSTensorHandle tensor) {
  return value_of([&] {
    const auto copy = non_null(static_cast<TensorHandle*>(tensor), "the tensor").tensor.impl()->clone();
    copy->name += "_duplicate";
    return new_handle(copy);
  });
}

void MSTensorDestroy(MSTensorHandle* tensor) {
  // A model's own handle is not even set to null, since `tensor` may point into the model's array.
  if (tensor == nullptr || *tensor == nullptr || !static_cast<TensorHandle*>(*tensor)->is_callers) return;
  delete static_cast<TensorHandle*>(*tensor);
  *tensor = nullptr;
}

void MSTensorSetName(MSTensorHandle tensor, const char* name) {
  if (tensor != nullptr && name != nullptr) value_of([&] { tensor_of(tensor).SetTensorName(name); });
}

const char* MSTensorGetName(MSTensorHandle tensor) {
  return tensor != nullptr ? tensor_of(tensor).impl()->name.c_str() : nullptr;
}

void MSTensorSetDataType(MSTensorHandle tensor, MSDataType type) {
  if (tensor != nullptr) tensor_of(tensor).SetDataType(static_cast<mindspore::DataType>(type));
}

MSDataType MSTensorGetDataType(MSTensorHandle tensor) {
  return tensor != nullptr ? static_cast<MSDataType>(tensor_of(tensor).DataType()) : kMSDataTypeUnknown;
}

void MSTensorSetShape(MSTensorHandle tensor, const int64_t* shape, size_t shape_num) {
  if (tensor != nullptr) value_of([&] { tensor_of(tensor).SetShape(extents(shape, shape_num)); });
}

const int64_t* MSTensorGetShape(MSTensorHandle tensor, size_t* shape_num) {
  if (shape_num != nullptr) *shape_num = tensor != nullptr ? tensor_of(tensor).Shape().size() : 0;
  return tensor != nullptr ? tensor_of(tensor).Shape().data() : nullptr;
}

void MSTensorSetFormat(MSTensorHandle tensor, MSFormat format) {
  if (tensor != nullptr) tensor_of(tensor).SetFormat(static_cast<mindspore::Format>(format));
}

MSFormat MSTensorGetFormat(MSTensorHandle tensor) {
  return tensor != nullptr ? static_cast<MSFormat>(tensor_of(tensor).format()) : kMSFormatNCHW;
}

void MSTensorSetData(MSTensorHandle tensor, void* data) {
  if (tensor != nullptr) value_of([&] { tensor_of(tensor).SetData(data); });
}

const void* MSTensorGetData(MSTensorHandle tensor) {
  return tensor != nullptr ? tensor_of(tensor).Data().get() : nullptr;
}

void* MSTensorGetMutableData(MSTensorHandle tensor) {
  return tensor != nullptr ? tensor_of(tensor).MutableData() : nullptr;
}

int64_t MSTensorGetElementNum(MSTensorHandle tensor) { return tensor != nullptr ? tensor_of(tensor).ElementNum() : 0; }

size_t MSTensorGetDataSize(MSTensorHandle tensor) { return tensor != nullptr ? tensor_of(tensor).DataSize() : 0; }
