#include "api/extend/driver.h"

#include <cstring>

#include "api/data_types.h"
#include "api/failure.h"
#include "api/tensor_impl.h"

namespace sporeling::api {
namespace {

using mindspore::kLiteInferError;
using mindspore::MSTensor;

void lend(TensorImpl& handle, const Tensor& tensor) {
  if (tensor.dtype() == DType::kString) return handle.assign(tensor);
  handle.set_type(tensor.type());
  handle.data.borrow(tensor.bytes(), byte_size(tensor.type()));
}

bool has_open_extent(const MSTensor& tensor) { return !tensor.impl()->element_count(); }

}  // namespace

std::vector<TensorType> Declaration::for_inputs(Operands inputs) {
  std::vector<Shape> shapes;
  shapes.reserve(inputs.size());
  for (const Operand& input : inputs) shapes.push_back(input.shape);
  if (!first_) first_ = shapes;
  return shapes == first_ ? outputs_ : std::vector<TensorType>();
}

Driver::Loan::Loan(std::span<const MSTensor> handles, Operands operands) : handles_(handles) {
  for (size_t i = 0; i < handles.size(); ++i) {
    TensorImpl& handle = *handles[i].impl();
    handle.set_type({operands[i].dtype, operands[i].shape});
    const Constant* const known = operands[i].value;
    if (known == nullptr) continue;
    // What is computed from shapes is known too, but may change.
    if (known->known_lineage() != nullptr && known->known_lineage()->is_binding) handle.is_const = true;
    lend(handle, kept_.emplace_back(known->tensor()));
  }
}

Driver::Loan::Loan(std::span<const MSTensor> handles, Tensors tensors) : handles_(handles) {
  for (size_t i = 0; i < tensors.size(); ++i) lend(*handles[i].impl(), tensors[i]);
}

Driver::Loan::~Loan() {
  for (const MSTensor& handle : handles_) handle.impl()->data = {};
}

Driver::Driver(std::shared_ptr<mindspore::kernel::MSKernel> kernel, std::vector<MSTensor> inputs,
               std::vector<MSTensor> outputs)
    : kernel_(std::move(kernel)), inputs_(std::move(inputs)), outputs_(std::move(outputs)) {}

void Driver::check(int code, std::string_view function) const {
  if (code == 0) return;
  refuse(code < 0 ? static_cast<mindspore::StatusCode>(code) : mindspore::kLiteError, "the kernel of node '",
         kernel_->name(), "' failed in ", function, " with the code ", code);
}

TensorType Driver::type_of_output(size_t index) const {
  const TensorImpl& output = *outputs_[index].impl();
  const std::optional<DType> dtype = to_dtype(output.type);
  if (!dtype || !output.size() || output.shape.size() > kMaxRank) {
    refuse(kLiteInferError, "the kernel of node '", kernel_->name(), "' has left its output number ", index + 1, " as ",
           output.spelled_type(), "; a KernelInterface or the kernel itself must give it a numeric type and a shape");
  }
  return {*dtype, Shape(output.shape)};
}

std::optional<Driver::Types> Driver::infer(Operands inputs, const Types& assumed) {
  const Loan loan(inputs_, inputs);
  for (size_t i = 0; i < outputs_.size(); ++i) {
    if (!assumed.empty() && is_static(assumed[i].shape)) {
      outputs_[i].impl()->set_type(assumed[i]);
    } else {
      outputs_[i].SetShape({kDynamic});
    }
  }

  const auto code = static_cast<mindspore::StatusCode>(kernel_->InferShape());
  const bool is_left_to_run = code == mindspore::kLiteInferInvalid;
  if (!is_left_to_run && code != mindspore::kLiteNotSupport) check(static_cast<int>(code), "InferShape");
  std::optional<Types> types;
  if (!is_left_to_run && std::ranges::none_of(outputs_, has_open_extent)) {
    types.emplace();
    for (size_t i = 0; i < outputs_.size(); ++i) types->push_back(type_of_output(i));
  }
  ready();
  return types;
}

void Driver::fit(Operands inputs, const Types& outputs) {
  const Loan loan(inputs_, inputs);
  for (size_t i = 0; i < outputs_.size(); ++i) outputs_[i].impl()->set_type(outputs[i]);
  ready();
}

void Driver::ready() {
  const auto shape_at = [&](size_t i) -> const auto& {
    return (i < inputs_.size() ? inputs_[i] : outputs_[i - inputs_.size()]).Shape();
  };
  const size_t count = inputs_.size() + outputs_.size();
  if (!ready_for_) {
    check(kernel_->Prepare(), "Prepare");
  } else {
    size_t same = 0;
    while (same < ready_for_->size() && (*ready_for_)[same] == shape_at(same)) ++same;
    if (same == count) return;
    ready_for_->clear();
    check(kernel_->ReSize(), "ReSize");
  }
  ready_for_.emplace();
  for (size_t i = 0; i < count; ++i) ready_for_->push_back(shape_at(i));
}

Tensor Driver::result(size_t index) const {
  const TensorType type = type_of_output(index);
  std::byte* const bytes = outputs_[index].impl()->bytes();
  if (bytes == nullptr && byte_size(type) > 0)
    refuse(mindspore::kLiteError, "the kernel of node '", kernel_->name(), "' has left its output number ", index + 1,
           " without data");
  return Tensor::borrow(type, bytes);
}

std::vector<Tensor> Driver::run(Tensors inputs, Tensors places) {
  const Loan given(inputs_, inputs);
  const Loan wanted(outputs_, places);
  for (size_t i = places.size(); i < outputs_.size(); ++i) outputs_[i].SetShape({kDynamic});
  ready();
  check(kernel_->Execute(), "Execute");

  std::vector<Tensor> made;
  for (size_t i = 0; i < outputs_.size(); ++i) {
    if (places.empty()) {
      const Tensor own = result(i);
      made.push_back(Tensor::copy_of(own.type(), own.bytes()));
      continue;
    }
    const TensorImpl& output = *outputs_[i].impl();
    if (!output.has_type(places[i].type())) {
      refuse(kLiteInferError, "the kernel of node '", kernel_->name(), "' has changed its output number ", i + 1,
             " from ", places[i].type(), " to ", output.spelled_type());
    }
    // It may have put memory of its own in the place of ours.
    if (output.bytes() != places[i].bytes() && places[i].count() > 0)
      std::memmove(places[i].bytes(), result(i).bytes(), byte_size(places[i].type()));
  }
  return made;
}

}  // namespace sporeling::api
