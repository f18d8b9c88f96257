#include "data/core/boundary.h"

#include "api/data_types.h"
#include "base/packed_strings.h"
#include "data/core/failure.h"

namespace sporeling::data {

using mindspore::DataType;
using mindspore::MSTensor;

DType dtype_of(DataType type) {
  if (type == DataType::kObjectTypeString) return DType::kString;
  const std::optional<DType> dtype = api::to_dtype(type);
  if (!dtype) fail(Fault::kInvalidArgument, "the data type number ", static_cast<int>(type), " is not supported");
  return *dtype;
}

Tensor take(const MSTensor& tensor) {
  expect(tensor != nullptr && tensor.DataType() != DataType::kTypeUnknown, "a tensor is null or has no type");
  const TensorType type = {dtype_of(tensor.DataType()), Shape(tensor.Shape())};
  expect(is_static(type.shape), "a tensor's size is not known");
  if (type.dtype == DType::kString) {
    // The shape that `StringsToTensor` gives counts bytes.
    std::vector<std::string> strings = MSTensor::TensorToStrings(tensor);
    const int64_t count = std::ssize(strings);
    return Tensor::of_strings(element_count(type.shape) == count ? type.shape : Shape{count}, std::move(strings));
  }
  expect(tensor.Data() != nullptr || byte_size(type) == 0, "a tensor has no data");
  return Tensor::copy_of(type, tensor.Data().get());
}

Row take(const std::vector<MSTensor>& tensors) {
  Row row;
  for (const MSTensor& tensor : tensors) row.push_back(take(tensor));
  return row;
}

std::optional<Tensor> take_if_given(const MSTensor& tensor) {
  if (tensor == nullptr || tensor.DataType() == DataType::kTypeUnknown) return std::nullopt;
  return take(tensor);
}

int64_t single_integer(const std::vector<MSTensor>& results, std::string_view name) {
  expect(results.size() == 1 && results[0].ElementNum() == 1, name, " must give one tensor of one element");
  return cast(take(results[0]), DType::kI64).elements<int64_t>()[0];
}

MSTensor give(const Tensor& tensor, const std::string& name) {
  const auto made = [&](DataType type, const void* bytes, size_t size) {
    MSTensor given(name, type, {tensor.shape().begin(), tensor.shape().end()}, bytes, size);
    if (given == nullptr) throw std::bad_alloc();
    return given;
  };
  if (tensor.dtype() != DType::kString)
    return made(api::to_data_type(tensor.dtype()), tensor.bytes(), byte_size(tensor.type()));
  std::vector<std::string> strings(tensor.count());
  for (int64_t i = 0; i < std::ssize(strings); ++i) strings[i] = tensor.string_at(i);
  const std::string packed = pack_strings(strings);
  return made(DataType::kObjectTypeString, packed.data(), packed.size());
}

std::vector<MSTensor> give(const Row& row) {
  std::vector<MSTensor> tensors;
  for (const Tensor& tensor : row) tensors.push_back(give(tensor));
  return tensors;
}

}  // namespace sporeling::data
