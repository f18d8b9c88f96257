#pragma once

#include <optional>

#include "data/core/tensors.h"
#include "include/api/types.h"

// Between the API's tensors and ours. Both ways copy, so that neither side sees what the other does later.

namespace sporeling::data {

DType dtype_of(mindspore::DataType type);

Tensor take(const mindspore::MSTensor& tensor);
Row take(const std::vector<mindspore::MSTensor>& tensors);
/// None for a tensor that was left at its default.
std::optional<Tensor> take_if_given(const mindspore::MSTensor& tensor);
/// Of what a user's function, called `name` in messages, has returned.
int64_t single_integer(const std::vector<mindspore::MSTensor>& results, std::string_view name);

mindspore::MSTensor give(const Tensor& tensor, const std::string& name = {});
std::vector<mindspore::MSTensor> give(const Row& row);

}  // namespace sporeling::data
