#pragma once

#include "include/api/types.h"
#include "ir/lineage.h"
#include "train/learner.h"

// A learner's variables and gradients as the API's tensors, which are copies.

namespace sporeling::api {

mindspore::MSTensor copy_for_caller(const std::string& name, const Tensor& tensor);
/// Refers to the caller's elements, unless they are not aligned. Refuses a tensor without any.
Tensor elements_of(const mindspore::MSTensor& tensor);

std::vector<mindspore::MSTensor> variables_of(const train::Learner& learner, std::span<const size_t> positions);
std::vector<mindspore::MSTensor> gradients_of(const train::Learner& learner);

/// Each goes to the variable of its name, whose type and size it must have. A failure changes nothing.
void set_variables(train::Learner& learner, const NamedWeights& weights, const WeightCheck& check = nullptr);
void set_variables(train::Learner& learner, const std::vector<mindspore::MSTensor>& tensors);

/// Each belongs to the weight of its name, or if the names are not those, of its position.
void apply_gradients(train::Learner& learner, const std::vector<mindspore::MSTensor>& gradients);

}  // namespace sporeling::api
