#include "api/extend/custom_operator.h"

#include <algorithm>

#include "api/extend/registry.h"
#include "api/failure.h"
#include "api/tensor_impl.h"

namespace sporeling::api {
namespace {

using mindspore::MSTensor;

/// Tells the shapes of a node that only a delegate can compute.
class ShapesOnly final : public mindspore::kernel::Kernel {
 public:
  using Kernel::Kernel;
  int Prepare() override { return 0; }
  int ReSize() override { return 0; }
  int Execute() override {
    refuse(mindspore::kLiteNotFindOp, "node '", name_, "': no kernel is registered for the custom operator '",
           primitive_->value_as_Custom()->type()->str(), "'");
  }
};

}  // namespace

CustomOperator::CustomOperator(CustomNode node, std::shared_ptr<const Host> host)
    : host_(std::move(host)), primitive_(custom_primitive(node)), node_(std::move(node)) {
  node_.attributes.clear();
  declared_ = Declaration(declared_types());
}

std::vector<TensorType> CustomOperator::declared_types() const {
  std::vector<TensorType> types;
  types.reserve(node_.results.size());
  for (const CustomNode::Result& result : node_.results)
    types.push_back(result.declared.value_or(TensorType::of(Form::kUnknown)));
  return types;
}

void CustomOperator::require_kernel() const {
  if (has_custom_kernel(node_.type)) return;
  refuse(mindspore::kLiteError, "node '", node_.name, "': the custom operator '", node_.type,
         "' has no kernel, and the delegate has not taken it");
}

bool CustomOperator::has_shape_rule() const { return find_interface({}, primitive_.get()) != nullptr; }

std::shared_ptr<mindspore::kernel::MSKernel> CustomOperator::create(const std::vector<MSTensor>& inputs,
                                                                    const std::vector<MSTensor>& outputs) const {
  const MSTensor& first = inputs.empty() ? outputs.at(0) : inputs[0];
  const auto creator = find_creator(providers_of(&host_->context), primitive_.get(), first.DataType());
  if (!creator && has_custom_kernel(node_.type)) {
    refuse(mindspore::kLiteError, "node '", node_.name, "': no kernel of the custom operator '", node_.type,
           "' is registered for ", first.impl()->spelled_type());
  }
  const std::shared_ptr<mindspore::kernel::Kernel> kernel =
      creator ? creator(inputs, outputs, primitive_.get(), &host_->context)
              : std::make_shared<ShapesOnly>(inputs, outputs, primitive_.get(), &host_->context);
  if (!kernel) refuse(mindspore::kLiteError, "node '", node_.name, "': the creator of its kernel has returned null");
  kernel->set_name(node_.name);
  kernel->SetConfig(&host_->config);
  return kernel;
}

template <typename Inputs>
CustomOperator::Lease CustomOperator::lease(Inputs inputs) const {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) {
    std::vector<MSTensor> given;
    for (const std::string& name : node_.input_names) given.emplace_back(TensorImpl::of_model(name, {}, true));
    const Driver::Loan loan(given, inputs);
    for (size_t i = 0; i < given.size(); ++i) {
      if (i == is_constant_.size()) is_constant_.push_back(given[i].IsConst());
      given[i].impl()->is_const = is_constant_[i];
    }
    std::vector<MSTensor> made;
    for (const CustomNode::Result& result : node_.results) {
      made.emplace_back(
          TensorImpl::of_model(result.name, result.declared.value_or(TensorType{DType::kF32, {kDynamic}}), true));
      if (!result.declared && !given.empty()) made.back().SetDataType(given[0].DataType());
    }
    idle_.reserve(drivers_.size() + 1);
    idle_.push_back(drivers_.emplace_back(std::make_unique<Driver>(create(given, made), given, made)).get());
  }
  Driver* const driver = idle_.back();
  idle_.pop_back();
  return {driver, [this](Driver* done) {
            const std::lock_guard again(mutex_);
            idle_.push_back(done);
          }};
}

std::optional<std::vector<TensorType>> CustomOperator::infer(Operands operands) const {
  if (!std::ranges::all_of(operands, is_static, &Operand::shape)) return std::nullopt;
  std::unique_lock lock(mutex_);
  const Driver::Types assumed = declared_.for_inputs(operands);
  lock.unlock();
  return lease(operands)->infer(operands, assumed);
}

std::vector<Tensor> CustomOperator::run(Tensors inputs, Tensors places) const {
  return lease(inputs)->run(inputs, places);
}

}  // namespace sporeling::api
