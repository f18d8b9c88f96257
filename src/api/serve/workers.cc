#include "api/serve/workers.h"

#include <algorithm>

#include "api/failure.h"
#include "api/tensor_impl.h"

namespace sporeling::api {
namespace {

using mindspore::MSTensor;

std::vector<MSTensor> blanks_of(const std::vector<MSTensor>& tensors) {
  std::vector<MSTensor> blanks;
  blanks.reserve(tensors.size());
  for (const MSTensor& tensor : tensors) blanks.emplace_back(tensor.impl()->blank());
  return blanks;
}

/// The shape that an input asks for. One of another rank stands for the model's own, which binding then checks.
std::vector<int64_t> shape_for(const MSTensor& given, const TensorType& declared, const MSTensor& usual) {
  if (given == nullptr) return usual.Shape();
  if (given.DataType() == mindspore::DataType::kObjectTypeString && !given.impl()->text_size)
    return declared.shape.rank() == 1 ? std::vector<int64_t>{std::ssize(given.impl()->strings())} : usual.Shape();
  const bool has_rank = declared.form != Form::kTensor || std::ssize(given.Shape()) == declared.shape.rank();
  return has_rank || !usual.impl()->element_count() ? given.Shape() : usual.Shape();
}

/// Makes a caller's tensor of the same type as a worker's output, and gives its memory.
std::byte* make_room(TensorImpl& target, const TensorImpl& output) {
  const size_t size = output.size().value_or(0);
  if (target.data.is_callers()) {
    target.data.note_size(target.size().value_or(0));
    if (target.data.get(size) == nullptr) {
      refuse(mindspore::kLiteParamInvalid, "output '", output.name, "' is ", output.spelled_type(),
             ", and does not fit the memory given for it as ", target.spelled_type());
    }
  }
  target.type = output.type;
  target.shape = output.shape;
  target.text_size = output.text_size;
  return target.bytes() != nullptr ? target.bytes() : target.data.allocate(target.allocator, size);
}

}  // namespace

Workers::Workers(const Loaded& loaded, const Settings& settings, size_t count, size_t most_waiting)
    : queue_(count, most_waiting) {
  while (models_.size() < count) models_.emplace_back(loaded, settings);
  inputs_ = blanks_of(models_[0].inputs());
  outputs_ = blanks_of(models_[0].outputs());
}

std::vector<MSTensor> Workers::inputs() const { return blanks_of(inputs_); }
std::vector<MSTensor> Workers::outputs() const { return blanks_of(outputs_); }

void Workers::fit(BuiltModel& model, const std::vector<MSTensor>& inputs) const {
  if (inputs.size() != inputs_.size())
    refuse(mindspore::kLiteError, "the model has ", inputs_.size(), " inputs, but got ", inputs.size());
  const Graph& graph = model.session().graph();
  std::vector<std::vector<int64_t>> shapes;
  bool is_fit = model.session().is_sized();
  for (size_t i = 0; i < inputs.size(); ++i) {
    shapes.push_back(shape_for(inputs[i], graph[graph.inputs[i].value].type, inputs_[i]));
    is_fit = is_fit && shapes[i] == model.inputs()[i].Shape();
  }
  if (!is_fit) model.resize(TensorList::of(model.inputs()), shapes);
}

void Workers::predict(const std::vector<MSTensor>& inputs, std::vector<MSTensor>* outputs,
                      const mindspore::MSKernelCallBack& before, const mindspore::MSKernelCallBack& after,
                      const Interrupts& interrupts) {
  std::vector<MSTensor> targets = non_null(outputs, "the vector for the outputs").empty() ? this->outputs() : *outputs;
  if (targets.size() != outputs_.size())
    refuse(mindspore::kLiteParamInvalid, "the model has ", outputs_.size(), " outputs, but got ", targets.size());
  for (const MSTensor& target : targets) non_null(target.impl().get(), "one of the outputs");

  const Queue::Ticket ticket(queue_, queue_.take(interrupts));
  BuiltModel& model = models_[ticket.worker()];
  fit(model, inputs);
  const bool is_direct = !model.session().makes_outputs();
  for (size_t i = 0; i < targets.size(); ++i) {
    TensorImpl& output = *model.outputs()[i].impl();
    output.data.borrow(nullptr, 0);
    if (!is_direct) continue;
    output.set_type(model.session().output_types()[i]);
    if (!targets[i].impl()->has_type(model.session().output_types()[i]) && std::ranges::count(inputs, targets[i]) > 0)
      refuse(mindspore::kLiteParamInvalid, "tensor '", targets[i].Name(), "' is an input, and so cannot become ",
             output.spelled_type());
    output.data.borrow(make_room(*targets[i].impl(), output), output.size().value_or(0));
  }
  model.predict(TensorList::of(inputs), before, after, interrupts);
  for (size_t i = 0; i < targets.size() && !is_direct; ++i) {
    const TensorImpl& output = *model.outputs()[i].impl();
    std::copy_n(output.bytes(), output.size().value_or(0), make_room(*targets[i].impl(), output));
  }
  *outputs = std::move(targets);
}

void Workers::release_memory() {
  for (size_t worker = 0; worker < models_.size(); ++worker) {
    if (!queue_.take_if_idle(worker)) continue;
    const Queue::Ticket ticket(queue_, worker);
    models_[worker].release_memory();
  }
}

}  // namespace sporeling::api
