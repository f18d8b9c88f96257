#include "api/legacy/tensor.h"

#include "api/failure.h"
#include "api/tensor_impl.h"
#include "include/errorcode.h"
#include "include/lite_utils.h"

const mindspore::MSTensor& sporeling::api::LegacyTensor::behind(const mindspore::tensor::MSTensor* face) {
  const auto* own = dynamic_cast<const LegacyTensor*>(&non_null(face, "a tensor"));
  if (own == nullptr) refuse(mindspore::kLiteParamInvalid, "a tensor is not one that the library has made");
  return own->tensor_;
}

namespace mindspore {

using sporeling::api::LegacyTensor;
using sporeling::api::TensorImpl;
using sporeling::api::value_of;

tensor::MSTensor* tensor::MSTensor::CreateTensor(const std::string& name, TypeId type, const std::vector<int>& shape,
                                                 const void* data, size_t data_len) {
  return value_of([&] {
    const std::vector<int64_t> extents(shape.begin(), shape.end());
    return new LegacyTensor(
        mindspore::MSTensor(TensorImpl::copying(name, static_cast<DataType>(type), extents, data, data_len)));
  });
}

int lite::StringsToMSTensor(const std::vector<std::string>& inputs, tensor::MSTensor* tensor) {
  const Status status = sporeling::api::status_of([&] {
    LegacyTensor::behind(tensor).impl()->assign(sporeling::Tensor::of_strings({std::ssize(inputs)}, inputs));
  });
  return static_cast<int>(status.StatusCode());
}

std::vector<std::string> lite::MSTensorToStrings(const tensor::MSTensor* tensor) {
  return value_of([&] { return LegacyTensor::behind(tensor).impl()->strings(); });
}

std::string lite::GetErrorInfo(STATUS error_code) { return Status::CodeAsString(static_cast<StatusCode>(error_code)); }

}  // namespace mindspore
