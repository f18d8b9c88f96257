#include "api/extend/delegation.h"

#include <algorithm>
#include <unordered_map>

#include "api/extend/custom_operator.h"
#include "api/extend/node_kernel.h"
#include "api/extend/registry.h"
#include "api/failure.h"
#include "api/tensor_impl.h"
#include "include/api/delegate.h"

namespace sporeling::api {
namespace {

using mindspore::MSTensor;
using mindspore::kernel::Kernel;

/// The kernels that the user's code has made for one model, and those that it may refer to. They share tensors, and so
/// take turns.
struct Kernels {
  std::shared_ptr<const Host> host;
  std::vector<std::shared_ptr<Kernel>> replaced;
  std::vector<std::shared_ptr<Kernel>> made;
  std::mutex mutex;
};

class DelegatedCall final : public Foreign {
 public:
  DelegatedCall(std::shared_ptr<Kernels> kernels, Driver driver, Declaration declared, size_t input_count)
      : kernels_(std::move(kernels)),
        driver_(std::move(driver)),
        declared_(std::move(declared)),
        input_count_(input_count) {}

  std::optional<std::vector<TensorType>> infer(Operands operands) const override {
    const std::lock_guard lock(kernels_->mutex);
    const bool is_sized = std::ranges::all_of(operands, is_static, &Operand::shape);
    if (operands.size() == input_count_)
      return is_sized ? driver_.infer(operands, declared_.for_inputs(operands)) : std::nullopt;
    std::vector<TensorType> types;
    for (const Operand& guide : operands.subspan(input_count_)) types.push_back({guide.dtype, guide.shape});
    if (is_sized) driver_.fit(operands.first(input_count_), types);
    return types;
  }

  std::vector<Tensor> run(Tensors inputs, Tensors places) const override {
    const std::lock_guard lock(kernels_->mutex);
    return driver_.run(inputs, places);
  }

 private:
  std::shared_ptr<Kernels> kernels_;
  mutable Driver driver_;
  mutable Declaration declared_;
  size_t input_count_;
};

MSTensor handle_to(const ms::Outline::Value& value) {
  const auto tensor = TensorImpl::of_model(value.info.name, value.type, value.info.has_channels_last);
  if (value.type.form != Form::kTensor) tensor->shape = {kDynamic};
  if (value.info.is_quantized()) tensor->set_scales(value.info.scales, value.info.zero_points, value.type.dtype);
  tensor->is_const = value.constant != nullptr;
  if (value.constant)
    value.constant->read([&](const std::byte* elements) {
      tensor->assign(Tensor::borrow(value.type, const_cast<std::byte*>(elements)));
    });
  return MSTensor(tensor);
}

class Offer {
 public:
  Offer(const ms::Outline& outline, const std::shared_ptr<const Host>& host)
      : outline_(outline), kernels_(std::make_shared<Kernels>()) {
    kernels_->host = host;
    for (const ms::Outline::Value& value : outline.values) {
      const auto id = static_cast<ms::TensorId>(tensors_.size());
      tensor_ids_[tensors_.emplace_back(handle_to(value)).impl().get()] = id;
      declared_.push_back(value.type);
    }
    for (const ms::Outline::Node& node : outline.nodes) {
      Kernel* const kernel =
          shown_.emplace_back(std::make_shared<NodeKernel>(outline, node, tensors_, &host->context)).get();
      node_of_[kernel] = order_.size();
      order_.push_back(kernel);
      owners_[kernel] = shown_.back();
      const auto* custom = dynamic_cast<const CustomOperator*>(node.foreign.get());
      const std::vector<TensorType> types = custom != nullptr ? custom->declared_types() : std::vector<TensorType>();
      for (size_t i = 0; i < std::min(types.size(), node.outputs.size()); ++i) declared_[node.outputs[i]] = types[i];
    }
  }

  void make_to(mindspore::Delegate& delegate) {
    const std::vector<MSTensor> inputs = handles(outline_.inputs);
    const std::vector<MSTensor> outputs = handles(outline_.outputs);
    std::map<Kernel*, const mindspore::schema::Primitive*> primitives;
    for (Kernel* kernel : order_) primitives[kernel] = kernel->primitive();
    const auto model =
        std::make_shared<mindspore::LiteDelegateGraph>(&order_, inputs, outputs, primitives, mindspore::SCHEMA_CUR);
    try {
      if (const mindspore::Status built = delegate.Build(model.get()); !built)
        refuse(built.StatusCode(), "the delegate has failed in Build: ", built.ToString());
      delegate.ReplaceNodes(model);
    } catch (...) {
      take_new_kernels();
      throw;
    }
    take_new_kernels();
    if (std::ranges::count(order_, nullptr) > 0)
      refuse(mindspore::kLiteNullptr, "the delegate has put a null kernel into the model");
    replace_each([&](const std::shared_ptr<Kernel>& node) {
      return delegate.IsDelegateNode(node) ? delegate.CreateKernel(node) : nullptr;
    });
  }

  void make_to(const std::vector<Provider>& providers) {
    replace_each([&](const std::shared_ptr<Kernel>& node) -> std::shared_ptr<Kernel> {
      if (node->type() == mindspore::schema::PrimitiveType_Custom || node->inputs().empty()) return nullptr;
      const auto creator = find_creator(providers, node->primitive(), node->inputs()[0].DataType());
      return creator ? creator(node->inputs(), node->outputs(), node->primitive(), node->context()) : nullptr;
    });
  }

  std::vector<ms::Turn> finish() {
    std::vector<ms::Turn> turns;
    for (Kernel* kernel : order_) {
      const auto own = node_of_.find(kernel);
      turns.push_back(own != node_of_.end() ? keep(own->second) : call(owners_[kernel]));
    }
    std::ranges::copy_if(shown_, std::back_inserter(kernels_->replaced),
                         [](const auto& kernel) { return kernel != nullptr; });
    if (kernels_->made.empty()) {
      for (size_t node = 0; node < outline_.nodes.size(); ++node) keep(node);
      turns.clear();
    }
    return turns;
  }

 private:
  std::vector<MSTensor> handles(std::span<const ms::TensorId> ids) const {
    std::vector<MSTensor> found;
    found.reserve(ids.size());
    for (const ms::TensorId id : ids) found.push_back(tensors_[id]);
    return found;
  }

  void take_new_kernels() {
    for (Kernel* kernel : order_) {
      if (kernel != nullptr && !owners_.contains(kernel)) owners_[kernel].reset(kernel);
    }
  }

  /// `replacement` gives null, or the node itself, for one that is to stay.
  template <typename Replacement>
  void replace_each(const Replacement& replacement) {
    for (Kernel*& kernel : order_) {
      const std::shared_ptr<Kernel> made = node_of_.contains(kernel) ? replacement(owners_[kernel]) : nullptr;
      if (!made) continue;
      if (made->name().empty()) made->set_name(kernel->name());
      owners_[kernel = made.get()] = made;
    }
  }

  ms::Turn keep(size_t node) {
    if (const auto* custom = dynamic_cast<const CustomOperator*>(outline_.nodes[node].foreign.get()))
      custom->require_kernel();
    shown_[node] = nullptr;
    return {node};
  }

  ms::TensorId id_of(const MSTensor& tensor, const Kernel& kernel) const {
    const auto found = tensor_ids_.find(tensor.impl().get());
    if (found != tensor_ids_.end()) return found->second;
    refuse(mindspore::kLiteParamInvalid, "the kernel '", kernel.name(), "' has the tensor '", tensor.Name(),
           "', which is not one of the model's");
  }

  ms::Turn call(const std::shared_ptr<Kernel>& kernel) {
    kernels_->made.push_back(kernel);
    kernel->SetConfig(&kernels_->host->config);
    if (kernel->name().empty()) kernel->set_name(concat("delegate_", kernels_->made.size()));
    ms::Turn turn{.name = kernel->name()};
    for (const MSTensor& input : kernel->inputs()) {
      if (!input.IsConst()) turn.inputs.push_back(id_of(input, *kernel));
    }
    Driver::Types declared;
    for (const MSTensor& output : kernel->outputs()) {
      declared.push_back(declared_[turn.outputs.emplace_back(id_of(output, *kernel))]);
    }
    if (turn.outputs.empty()) refuse(mindspore::kLiteParamInvalid, "the kernel '", kernel->name(), "' has no outputs");
    turn.call = std::make_shared<DelegatedCall>(kernels_, Driver(kernel, handles(turn.inputs), handles(turn.outputs)),
                                                Declaration(declared), turn.inputs.size());
    return turn;
  }

  const ms::Outline& outline_;
  std::shared_ptr<Kernels> kernels_;
  std::vector<MSTensor> tensors_;
  std::vector<TensorType> declared_;
  std::unordered_map<const TensorImpl*, ms::TensorId> tensor_ids_;
  std::vector<std::shared_ptr<Kernel>> shown_;  ///< By node.
  std::unordered_map<const Kernel*, size_t> node_of_;
  std::unordered_map<const Kernel*, std::shared_ptr<Kernel>> owners_;
  std::vector<Kernel*> order_;
};

}  // namespace

std::vector<ms::Turn> delegate_nodes(const ms::Outline& outline, const std::shared_ptr<const Host>& host) {
  Offer offer(outline, host);
  if (host->delegate) offer.make_to(static_cast<mindspore::Delegate&>(*host->delegate));
  offer.make_to(providers_of(&host->context));
  return offer.finish();
}

}  // namespace sporeling::api
