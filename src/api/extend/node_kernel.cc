#include "api/extend/node_kernel.h"

#include <algorithm>

#include "api/data_types.h"
#include "api/extend/custom_operator.h"
#include "api/failure.h"
#include "api/tensor_impl.h"
#include "formats/nesting.h"
#include "ir/lineage.h"
#include "runtime/program.h"

namespace sporeling::api {
namespace {

using mindspore::MSTensor;

SharedPrimitive primitive_of(const ms::Outline::Node& node) {
  if (const auto* custom = dynamic_cast<const CustomOperator*>(node.foreign.get())) return custom->primitive();
  return node.primitive ? copy_primitive(node.primitive) : custom_primitive({.type = "sporeling." + node.origin.type});
}

TensorType type_of(const MSTensor& tensor) {
  const std::optional<DType> dtype = to_dtype(tensor.DataType());
  if (!dtype || !tensor.impl()->size())
    refuse(mindspore::kLiteInferInvalid, "tensor '", tensor.Name(), "' is ", tensor.impl()->spelled_type());
  return {*dtype, Shape(tensor.Shape())};
}

Tensor copy_of(const MSTensor& tensor) {
  if (tensor.impl()->bytes() == nullptr && tensor.DataSize() > 0)
    refuse(mindspore::kLiteInputTensorError, "tensor '", tensor.Name(), "' has no data");
  return Tensor::copy_of(type_of(tensor), tensor.impl()->bytes());
}

template <typename Action>
int code_of(const Action& action) {
  return static_cast<int>(status_of(action).StatusCode());
}

}  // namespace

NodeKernel::NodeKernel(const ms::Outline& outline, const ms::Outline::Node& node, const std::vector<MSTensor>& tensors,
                       const mindspore::Context* context)
    : owned_(primitive_of(node)), recipe_(node.recipe), origins_(outline.origins) {
  name_ = node.origin.name;
  context_ = context;
  primitive_ = owned_.get();
  Initialize();
  for (const ms::TensorId output : node.outputs) outputs_.push_back(tensors[output]);
  for (const ms::TensorId input : node.inputs) {
    const ms::Outline::Value& value = outline.values[input];
    inputs_.push_back(tensors[input]);
    is_constant_.push_back(value.constant != nullptr);
    if (!value.info.is_quantized() || quant_type_ == mindspore::schema::QuantType_QUANT_ALL) continue;
    quant_type_ = value.constant ? mindspore::schema::QuantType_QUANT_WEIGHT : mindspore::schema::QuantType_QUANT_ALL;
  }
}

std::vector<MSTensor> NodeKernel::variable_inputs() const {
  std::vector<MSTensor> found;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (!is_constant_.at(i)) found.push_back(inputs_[i]);
  }
  return found;
}

Session& NodeKernel::session() {
  std::vector<TensorType> types;
  for (const MSTensor& input : variable_inputs()) types.push_back(type_of(input));
  if (session_ && session_->input_types() == types) return *session_;

  Builder builder(Builder::Sizes::kDeclared, origins_);
  std::vector<ValueId> operands;
  operands.reserve(inputs_.size());
  for (size_t i = 0; i < inputs_.size(); ++i)
    operands.push_back(is_constant_.at(i) ? builder.constant(copy_of(inputs_[i]))
                                          : builder.input("", type_of(inputs_[i])));
  for (const ValueId result : compose_or_defer(builder, operands, outputs_.size(), recipe_)) builder.output("", result);
  // The copy is for the constants in a body, which a model's own program may have packed.
  return session_.emplace(std::make_shared<const Program>(with_weights(std::move(builder).finish())), SessionOptions());
}

int NodeKernel::InferShape() {
  return code_of([&] {
    if (session().makes_outputs()) refuse(mindspore::kLiteInferInvalid, "its shapes depend on data");
    for (size_t i = 0; i < outputs_.size(); ++i) outputs_[i].impl()->set_type(session().output_types()[i]);
  });
}

int NodeKernel::Execute() {
  return code_of([&] {
    std::vector<Tensor> given;
    for (const MSTensor& input : variable_inputs()) given.push_back(copy_of(input));
    const std::vector<Tensor> results = session().compute(given);
    for (size_t i = 0; i < outputs_.size(); ++i) outputs_[i].impl()->assign(results[i]);
  });
}

}  // namespace sporeling::api
