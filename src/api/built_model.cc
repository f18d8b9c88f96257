#include "api/built_model.h"

#include <algorithm>

#include "api/callbacks.h"
#include "api/data_types.h"
#include "api/failure.h"
#include "api/tensor_impl.h"
#include "api/train/weights.h"
#include "runtime/program.h"

namespace sporeling::api {
namespace {

using mindspore::kLiteInputTensorError;
using mindspore::kLiteParamInvalid;
using mindspore::MSTensor;

/// `first_note` is that of the first port.
std::vector<MSTensor> make_tensors(const Graph& graph, std::span<const Port> ports, size_t first_note,
                                   std::span<const TensorType> types, const Settings& settings) {
  std::vector<MSTensor> tensors;
  tensors.reserve(ports.size());
  for (size_t index = 0; index < ports.size(); ++index) {
    const PortNote note = graph.notes.empty() ? PortNote() : graph.notes[first_note + index];
    const auto tensor =
        TensorImpl::of_model(ports[index].name, types[index], note.has_channels_last.value_or(graph.has_channels_last));
    tensor->set_scales({note.scales.begin(), note.scales.end()}, {note.zero_points.begin(), note.zero_points.end()},
                       types[index].dtype);
    tensors.emplace_back(tensor).SetAllocator(settings.allocator());
  }
  return tensors;
}

/// At the sizes that the file suggests for its open extents, if it does and they work.
Session make_session(const std::shared_ptr<const Program>& program, const SessionOptions& options,
                     std::shared_ptr<Workspace> workspace) {
  Session session(program, options, std::move(workspace));
  const Graph& graph = session.graph();
  if (session.is_sized() || graph.notes.empty()) return session;
  std::vector<Shape> shapes;
  for (size_t i = 0; i < graph.inputs.size(); ++i) shapes.push_back(graph.notes[i].usual_shape);
  try {
    session.resize(shapes);
  } catch (const Error& error) {
    if (error.fault() != Fault::kInvalidInput) throw;
  }
  return session;
}

/// Raw elements, as from a file, come with no shape that could be wrong.
bool is_flat_form_of(const TensorImpl& tensor, const TensorType& type) {
  return tensor.type == to_data_type(type.dtype) && tensor.shape.size() <= 1 &&
         tensor.element_count() == element_count(type.shape);
}

}  // namespace

TensorList TensorList::of(const std::vector<MSTensor>& tensors) {
  return {tensors.size(), [&tensors](size_t index) -> const MSTensor& { return tensors[index]; }};
}

BuiltModel::BuiltModel(Loaded loaded, const Settings& settings, std::shared_ptr<Workspace> workspace)
    : program_(std::move(loaded.program)),
      is_delegated_(loaded.is_delegated),
      training_(std::move(loaded.training)),
      options_(settings.session_options()),
      session_(make_session(program_, options_, std::move(workspace))),
      inputs_(make_tensors(session_.graph(), session_.graph().inputs, 0, session_.input_types(), settings)),
      outputs_(
          make_tensors(session_.graph(), session_.graph().outputs, inputs_.size(), session_.output_types(), settings)),
      bindings_(inputs_.size(), outputs_.size()),
      strings_(inputs_.size()) {
  if (training_ && session_.is_sized()) training_->prepare(session_.input_types());
}

Training& BuiltModel::trainable() const {
  if (!training_)
    refuse(mindspore::kLiteNotSupport,
           "the model has no optimisers in it; sporeling::Trainer trains a model for inference");
  return *training_;
}

void BuiltModel::set_train_mode(bool is_on) {
  if (is_on && session_.is_sized()) trainable().prepare(session_.input_types());
  if (is_on || training_) trainable().is_on = is_on;
}

const Graph& BuiltModel::file_graph() const {
  if (is_delegated_)
    refuse(mindspore::kLiteNotSupport,
           "a delegate or a provider has replaced nodes of the model, which so cannot be written or given new weights");
  return program_->source();
}

void BuiltModel::resize(const TensorList& inputs, std::span<const std::vector<int64_t>> shapes) {
  if (inputs.count != inputs_.size() || shapes.size() != inputs_.size()) {
    refuse(kLiteParamInvalid, "the model has ", inputs_.size(), " inputs, but got ", inputs.count, " tensors and ",
           shapes.size(), " shapes to resize");
  }
  std::vector<Shape> checked;
  for (size_t index = 0; index < inputs_.size(); ++index) {
    const std::string& name = session_.graph().inputs[index].name;
    if (inputs.at(index) != inputs_[index]) {
      refuse(kLiteParamInvalid, "tensor ", index, " is not the model's own input '", name, "'");
    }
    const TensorType& type = session_.input_types()[index];
    const std::vector<int64_t>& shape = shapes[index];
    const bool is_negative = std::ranges::any_of(shape, [](int64_t extent) { return extent < 0; });
    const bool takes_any_rank = session_.graph()[session_.graph().inputs[index].value].type.form != Form::kTensor;
    if (is_negative || (takes_any_rank ? shape.size() > kMaxRank : std::ssize(shape) != type.shape.rank())) {
      refuse(is_negative ? kLiteParamInvalid : kLiteInputTensorError, "input '", name, "' is ", type,
             ", and cannot become ", spell(to_data_type(type.dtype), shape));
    }
    checked.emplace_back(std::span(shape));
  }
  if (is_training()) training_->learner.prepare(checked);
  session_.resize(checked);
  if (is_training()) training_->prepare(session_.input_types());

  // Nothing below can fail.
  bindings_.release_stand_ins();
  for (size_t index = 0; index < inputs_.size(); ++index) {
    TensorImpl& input = *inputs_[index].impl();
    input.data.drop();
    input.set_type(session_.input_types()[index]);
  }
  for (size_t index = 0; index < outputs_.size(); ++index) {
    TensorImpl& output = *outputs_[index].impl();
    if (output.has_type(session_.output_types()[index])) continue;
    output.data.drop();
    output.set_type(session_.output_types()[index]);
  }
}

void BuiltModel::update_weights(const std::vector<MSTensor>& weights) {
  if (weights.empty()) refuse(mindspore::kLiteInputParamInvalid, "there are no weights to update");
  std::map<std::string, const TensorImpl*> tensors;
  NamedWeights elements;
  for (const MSTensor& weight : weights) {
    if (weight == nullptr || weight.impl()->bytes() == nullptr)
      refuse(kLiteInputTensorError, "the new weight '", weight.Name(), "' has no data");
    if (!tensors.emplace(weight.Name(), weight.impl().get()).second)
      refuse(kLiteParamInvalid, "the weight '", weight.Name(), "' is given twice");
    elements[weight.Name()] = {weight.impl()->bytes(), weight.DataSize()};
  }
  update_weights(elements, [&](const std::string& name, const TensorType& type) {
    const TensorImpl& tensor = *tensors[name];
    if (tensor.has_type(type) || is_flat_form_of(tensor, type)) return;
    refuse(kLiteInputTensorError, "the weight '", name, "' must be ", type, ", but got ", tensor.spelled_type());
  });
}

void BuiltModel::update_weights(const NamedWeights& weights, const WeightCheck& check) {
  if (!training_) return take_program(with_weights(file_graph(), weights, check));
  set_variables(training_->learner, weights, check);
  training_->has_changed = true;
}

void BuiltModel::take_program(Graph graph) {
  auto program = std::make_shared<const Program>(std::move(graph), program_->kernel_table(), program_->accelerator());
  session_.replace_program(program);
  program_ = std::move(program);
}

void BuiltModel::bind_input(size_t index, const MSTensor& given) {
  const std::string& name = session_.graph().inputs[index].name;
  const TensorType& type = session_.input_types()[index];
  if (given == nullptr) refuse(kLiteInputTensorError, "input '", name, "' must be ", type, ", but got a null tensor");
  const TensorImpl& tensor = *given.impl();
  if (type.dtype == DType::kString) {
    std::vector<std::string> strings = tensor.strings();
    if (std::ssize(strings) != element_count(type.shape)) {
      refuse(kLiteInputTensorError, "input '", name, "' must be ", type, ", but got ", strings.size(), " strings");
    }
    strings_[index] = Tensor::of_strings(type.shape, std::move(strings));
    return bindings_.set_input(index, type, strings_[index].bytes());
  }
  if (!tensor.has_type(type) && !is_flat_form_of(tensor, type)) {
    refuse(kLiteInputTensorError, "input '", name, "' must be ", type, ", but got ", tensor.spelled_type());
  }
  std::byte* data =
      training_ && !training_->is_on && training_->is_label[index] ? given.impl()->mutable_bytes() : tensor.bytes();
  if (data == nullptr && byte_size(type) > 0) refuse(kLiteInputTensorError, "input '", name, "' has no data");
  bindings_.set_input(index, type, data);
}

void BuiltModel::bind_output(size_t index) {
  if (session_.makes_outputs()) return bindings_.set_output(index, {DType::kBool, {0}}, nullptr);
  const TensorType& type = session_.output_types()[index];
  TensorImpl& tensor = *outputs_[index].impl();
  if (!tensor.has_type(type)) {
    // The caller has relabelled it. At another size, a buffer that they gave it may be too small.
    if (tensor.size() != byte_size(type)) {
      refuse(kLiteParamInvalid, "output '", session_.graph().outputs[index].name, "' must be ", type,
             ", but was changed to ", tensor.spelled_type());
    }
    tensor.set_type(type);
  }
  bindings_.set_output(index, type, tensor.mutable_bytes());
}

void BuiltModel::begin_run(const TensorList& inputs) {
  if (inputs.count != inputs_.size()) {
    refuse(mindspore::kLiteError, "the model has ", inputs_.size(), " inputs, but got ", inputs.count);
  }
  for (size_t index = 0; index < inputs_.size() && !session_.is_sized(); ++index) {
    const TensorType& type = session_.input_types()[index];
    if (is_static(type.shape)) continue;
    refuse(kLiteInputTensorError, "input '", session_.graph().inputs[index].name, "' is ", type,
           ": resize the model before running it");
  }
  if (training_ && !training_->is_on && training_->has_changed) {
    take_program(training_->inference_graph());
    training_->has_changed = false;
  }
  for (size_t index = 0; index < inputs_.size(); ++index) bind_input(index, inputs.at(index));
  for (size_t index = 0; index < outputs_.size(); ++index) bind_output(index);
  bindings_.begin_run();
}

void BuiltModel::end_run() {
  if (!session_.makes_outputs()) return bindings_.end_run();
  for (size_t index = 0; index < outputs_.size(); ++index) outputs_[index].impl()->assign(session_.results()[index]);
}

void BuiltModel::predict(const TensorList& inputs, const mindspore::MSKernelCallBack& before,
                         const mindspore::MSKernelCallBack& after, const Interrupts& interrupts) {
  begin_run(inputs);
  if (is_training()) {
    const Observer observer = before || after ? observer_for(training_->learner.graph(), before, after) : nullptr;
    return training_->step(bound_inputs(), outputs_, interrupts, observer ? &observer : nullptr);
  }
  if (before || after) {
    session_.observe(bindings_.inputs(), bindings_.outputs(), observer_for(session_.graph(), before, after),
                     interrupts);
  } else {
    session_.run(bindings_.inputs(), bindings_.outputs(), interrupts);
  }
  end_run();
}

void BuiltModel::predict(const TensorList& inputs, std::vector<MSTensor>& outputs,
                         const mindspore::MSKernelCallBack& before, const mindspore::MSKernelCallBack& after,
                         const Interrupts& interrupts) {
  outputs.reserve(this->outputs().size());
  predict(inputs, before, after, interrupts);
  outputs = this->outputs();
}

std::vector<StepTime> BuiltModel::profile() {
  begin_run(TensorList::of(inputs_));
  std::vector<StepTime> steps = session_.profile(bindings_.inputs(), bindings_.outputs());
  end_run();
  return steps;
}

void BuiltModel::borrow_workspace(std::span<std::byte> memory) {
  for (size_t index = 0; index < outputs_.size() && session_.is_sized(); ++index) bind_output(index);
  session_.borrow_workspace(memory);
}

void BuiltModel::release_memory() {
  session_.release_memory();
  bindings_.release_stand_ins();
  for (const auto* tensors : {&inputs_, &outputs_}) {
    for (const MSTensor& tensor : *tensors) tensor.impl()->data.release_spare();
  }
}

std::vector<Tensor> BuiltModel::bound_inputs() {
  std::vector<Tensor> inputs;
  inputs.reserve(inputs_.size());
  for (size_t index = 0; index < inputs_.size(); ++index) {
    inputs.push_back(Tensor::borrow(session_.input_types()[index], const_cast<void*>(bindings_.inputs()[index])));
  }
  return inputs;
}

Verdict BuiltModel::check(double tolerance) {
  begin_run(TensorList::of(inputs_));
  return check_program(program_, options_, bound_inputs(), tolerance);
}

}  // namespace sporeling::api
