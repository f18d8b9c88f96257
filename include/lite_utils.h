#pragma once

#include <string>
#include <vector>

#include "include/lite_types.h"
#include "include/ms_tensor.h"

namespace mindspore::lite {

/// Gives a tensor these strings, as `MSTensor::StringsToTensor` lays them out.
MS_API int StringsToMSTensor(const std::vector<std::string>& inputs, tensor::MSTensor* tensor);
/// Empty unless the tensor holds well-formed strings.
MS_API std::vector<std::string> MSTensorToStrings(const tensor::MSTensor* tensor);

}  // namespace mindspore::lite
