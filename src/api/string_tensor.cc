#include "api/failure.h"
#include "api/tensor_impl.h"
#include "base/packed_strings.h"
#include "include/api/types.h"

namespace mindspore {

MSTensor* MSTensor::StringsToTensor(const std::string& name, const std::vector<std::string>& str) {
  return sporeling::api::value_of([&] {
    const std::string packed = sporeling::pack_strings(str);
    const int64_t extent = std::ssize(packed);
    return new MSTensor(Impl::copying(name, DataType::kObjectTypeString, {&extent, 1}, packed.data(), packed.size()));
  });
}

std::vector<std::string> MSTensor::TensorToStrings(const MSTensor& tensor) {
  return sporeling::api::value_of([&] { return sporeling::api::non_null(tensor.impl_.get(), "the tensor").strings(); });
}

}  // namespace mindspore
