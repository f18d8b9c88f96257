#include "api/train/weights.h"

#include "api/data_types.h"
#include "api/failure.h"
#include "api/tensor_impl.h"

namespace sporeling::api {

using mindspore::kLiteInputTensorError;
using mindspore::MSTensor;

MSTensor copy_for_caller(const std::string& name, const Tensor& tensor) {
  return MSTensor(TensorImpl::copying(name, to_data_type(tensor.dtype()), tensor.shape(), tensor.bytes(),
                                      byte_size(tensor.type())));
}

Tensor elements_of(const MSTensor& tensor) {
  const std::optional<DType> dtype = tensor != nullptr ? to_dtype(tensor.DataType()) : std::nullopt;
  if (!dtype || *dtype == DType::kString || tensor.impl()->bytes() == nullptr)
    refuse(kLiteInputTensorError, "the tensor '", tensor.Name(), "' has no numbers");
  const TensorType type = {*dtype, Shape(tensor.Shape())};
  if (!tensor.impl()->size())
    refuse(kLiteInputTensorError, "the tensor '", tensor.Name(), "' is ", type, ", which has no size");
  std::byte* const bytes = tensor.impl()->bytes();
  return reinterpret_cast<uintptr_t>(bytes) % size_of(*dtype) == 0 ? Tensor::borrow(type, bytes)
                                                                   : Tensor::copy_of(type, bytes);
}

std::vector<MSTensor> variables_of(const train::Learner& learner, std::span<const size_t> positions) {
  std::vector<MSTensor> tensors;
  for (const size_t position : positions)
    tensors.push_back(
        copy_for_caller(learner.graph().variables[position].name, learner.graph().variables[position].initial));
  return tensors;
}

std::vector<MSTensor> gradients_of(const train::Learner& learner) {
  const std::vector<size_t> trained = learner.trained();
  std::vector<MSTensor> tensors;
  for (const Tensor& gradient : learner.gradients())
    tensors.push_back(copy_for_caller(learner.graph().variables[trained[tensors.size()]].name, gradient));
  return tensors;
}

void set_variables(train::Learner& learner, const NamedWeights& weights, const WeightCheck& check) {
  const std::vector<Variable>& variables = learner.graph().variables;
  std::vector<std::pair<size_t, Tensor>> changes;
  for (const auto& [name, elements] : weights) {
    const auto found = std::ranges::find(variables, name, &Variable::name);
    if (found == variables.end() || name.empty())
      refuse(mindspore::kLiteParamInvalid, "the model has no weight named '", name, "'");
    const TensorType& type = found->initial.type();
    if (check) check(name, type);
    if (elements.size() != byte_size(type))
      refuse(kLiteInputTensorError, "the weight '", name, "' is ", type, ", and cannot take ", elements.size(),
             " bytes");
    changes.emplace_back(found - variables.begin(), Tensor::copy_of(type, elements.data()));
  }
  for (const auto& [position, value] : changes) learner.set_variable(position, value);
}

void set_variables(train::Learner& learner, const std::vector<MSTensor>& tensors) {
  NamedWeights weights;
  std::map<std::string, DType> dtypes;
  for (const MSTensor& tensor : tensors) {
    dtypes[tensor.Name()] = elements_of(tensor).dtype();
    weights[tensor.Name()] = {tensor.impl()->bytes(), tensor.DataSize()};
  }
  set_variables(learner, weights, [&](const std::string& name, const TensorType& type) {
    if (dtypes[name] != type.dtype)
      refuse(kLiteInputTensorError, "the weight '", name, "' must be ", type, ", but got ", dtypes[name]);
  });
}

void apply_gradients(train::Learner& learner, const std::vector<MSTensor>& gradients) {
  const std::vector<size_t> trained = learner.trained();
  if (gradients.size() != trained.size())
    refuse(mindspore::kLiteParamInvalid, "the model has ", trained.size(), " gradients, but got ", gradients.size());
  std::map<std::string, const MSTensor*> by_name;
  for (const MSTensor& gradient : gradients) by_name[gradient.Name()] = &gradient;
  const std::vector<Variable>& variables = learner.graph().variables;
  const bool are_named =
      std::ranges::all_of(trained, [&](size_t position) { return by_name.contains(variables[position].name); });
  std::vector<Tensor> tensors;
  for (const size_t position : trained) {
    const Variable& weight = variables[position];
    const Tensor& given =
        tensors.emplace_back(elements_of(are_named ? *by_name[weight.name] : gradients[tensors.size()]));
    if (given.dtype() != DType::kF32 || given.count() != weight.initial.count())
      refuse(kLiteInputTensorError, "the gradient of '", weight.name, "' must be ", weight.initial.type(), ", but got ",
             given.type());
  }
  learner.apply(tensors);
}

}  // namespace sporeling::api
