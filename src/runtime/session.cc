#include "runtime/session.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "runtime/phased_run.h"

namespace sporeling {
namespace {

void check_variable(const Tensor& variable, const TensorType& next) {
  if (next != variable.type())
    fail(Fault::kInvalidInput, "a variable that is ", variable.type(), " would become ", next);
}

void check_shapes(const Graph& graph, std::span<const Shape> shapes) {
  if (shapes.size() != graph.inputs.size()) {
    fail(Fault::kInvalidInput, "the model has ", graph.inputs.size(), " inputs, but ", shapes.size(),
         " shapes were given");
  }
  for (size_t i = 0; i < shapes.size(); ++i) {
    const TensorType& declared = graph[graph.inputs[i].value].type;
    const Shape& shape = shapes[i];
    if ((declared.form == Form::kTensor && shape.rank() != declared.shape.rank()) ||
        std::any_of(shape.begin(), shape.end(), [](int64_t n) { return n < 0; })) {
      fail(Fault::kInvalidInput, "input '", graph.inputs[i].name, "' is ", declared, ", and cannot take the shape ",
           shape);
    }
  }
}

std::string describe_resize(const Graph& graph, std::span<const Shape> shapes) {
  std::string text;
  for (size_t i = 0; i < shapes.size(); ++i) {
    text += concat(i == 0 ? "" : ", ", "input '", graph.inputs[i].name, "' (", graph[graph.inputs[i].value].type,
                   ") as ", shapes[i]);
  }
  return text;
}

}  // namespace

struct Session::Request {
  std::span<const void* const> inputs;
  std::span<void* const> outputs;
  Purpose purpose = Purpose::kSpeed;
  const Observer* observer = nullptr;
  std::vector<StepTime>* times = nullptr;
  Interrupts interrupts;
};

Session::Session(std::shared_ptr<const Program> program, SessionOptions options, std::shared_ptr<Workspace> workspace)
    : program_(std::move(program)),
      executor_(std::move(options), std::move(workspace)),
      input_types_(types_of(graph(), graph().inputs)),
      output_types_(types_of(graph(), graph().outputs)) {
  for (const Variable& variable : graph().variables) {
    variables_.push_back(variable.initial.clone());
    next_variables_.emplace_back(variable.initial.type());
  }
  const auto is_sized = [](const TensorType& type) { return is_static(type.shape); };
  if (std::all_of(input_types_.begin(), input_types_.end(), is_sized)) adopt(input_types_);
}

const Graph& Session::graph() const { return program_->source(); }

double Session::flops() const { return phase_->plan.flops; }

void Session::resize(std::span<const Shape> shapes) {
  with_types(shapes, [&](std::vector<TensorType> types) { adopt(std::move(types)); });
}

Session::Footprint Session::footprint(std::span<const Shape> shapes) const {
  Footprint needs;
  with_types(shapes, [&](std::vector<TensorType> types) {
    const std::shared_ptr<const Phase> phase = program_->first_phase(arguments(types, {}), Purpose::kSpeed);
    needs = {program_->weight_bytes(phase->plan), executor_.bytes_for(phase->plan), 0, !phase->open};
    types.insert(types.end(), phase->output_types.begin(), phase->output_types.end());
    for (const Tensor& variable : variables_) types.push_back(variable.type());
    for (const TensorType& type : types) needs.ports += is_static(type.shape) ? byte_size(type) : 0;
  });
  return needs;
}

size_t Session::workspace_bytes() const { return executor_.bytes_for(phase_->plan); }

void Session::borrow_workspace(std::span<std::byte> memory) {
  executor_.borrow(memory);
  // Whatever a first run would allocate: the table of buffers, and the threads.
  if (is_sized() && workspace_bytes() <= memory.size()) executor_.bind(phase_);
  const Team team(executor_.options().threads, executor_.options().cpus);
}

void Session::release_memory() {
  executor_.release();
  results_.clear();
  program_->forget_phases();
}

void Session::with_types(std::span<const Shape> shapes, const std::function<void(std::vector<TensorType>)>& use) const {
  check_shapes(graph(), shapes);
  std::vector<TensorType> types;
  types.reserve(shapes.size());
  for (size_t i = 0; i < shapes.size(); ++i) types.push_back({input_types_[i].dtype, shapes[i]});
  try {
    use(std::move(types));
  } catch (const Error& error) {
    if (error.fault() == Fault::kOutOfMemory) throw;
    fail(Fault::kInvalidInput, "the model cannot take ", describe_resize(graph(), shapes), ": ", error.what());
  }
}

void Session::replace_program(std::shared_ptr<const Program> program) {
  std::swap(program_, program);
  try {
    if (is_sized()) adopt(input_types_);
  } catch (...) {
    std::swap(program_, program);
    throw;
  }
}

void Session::adopt(std::vector<TensorType> input_types) {
  std::shared_ptr<const Phase> phase = program_->first_phase(arguments(input_types, {}), Purpose::kSpeed);
  for (size_t i = 0; i < variables_.size() && !phase->open; ++i) {
    check_variable(variables_[i], phase->output_types[output_types_.size() + i]);
  }
  // Borrowed memory that is too small now may yet be replaced.
  if (executor_.borrowed().data() == nullptr || executor_.bytes_for(phase->plan) <= executor_.borrowed().size())
    executor_.bind(phase);
  input_types_ = std::move(input_types);
  std::copy_n(phase->output_types.begin(), output_types_.size(), output_types_.begin());
  const auto holds_strings = [](const TensorType& type) { return type.dtype == DType::kString; };
  makes_outputs_ = phase->open || std::any_of(output_types_.begin(), output_types_.end(), holds_strings);
  phase_ = std::move(phase);
}

std::vector<Value> Session::arguments(std::span<const TensorType> types, std::span<const void* const> inputs) const {
  std::vector<Value> values;
  values.reserve(types.size() + variables_.size());
  for (size_t i = 0; i < types.size(); ++i) {
    values.emplace_back(Tensor::borrow(types[i], inputs.empty() ? nullptr : const_cast<void*>(inputs[i])));
  }
  values.insert(values.end(), variables_.begin(), variables_.end());
  return values;
}

void Session::run(std::span<const void* const> inputs, std::span<void* const> outputs, const Interrupts& interrupts) {
  perform({.inputs = inputs, .outputs = outputs, .interrupts = interrupts});
}

std::vector<Tensor> Session::compute(Tensors inputs) {
  std::vector<const void*> sources;
  sources.reserve(inputs.size());
  for (const Tensor& input : inputs) sources.push_back(input.bytes());
  std::vector<Tensor> outputs;
  std::vector<void*> places(output_types_.size());
  for (size_t i = 0; i < places.size() && !makes_outputs_; ++i)
    places[i] = outputs.emplace_back(output_types_[i]).bytes();
  run(sources, places, {executor_.options().is_cancelled});
  return makes_outputs_ ? std::move(results_) : std::move(outputs);
}

void Session::observe(std::span<const void* const> inputs, std::span<void* const> outputs, const Observer& observer,
                      const Interrupts& interrupts) {
  perform({inputs, outputs, Purpose::kObservation, &observer, nullptr, interrupts});
}

void Session::observe_reference(std::span<const void* const> inputs, std::span<void* const> outputs,
                                const Observer& observer) {
  perform({inputs, outputs, Purpose::kReference, &observer});
}

std::vector<StepTime> Session::profile(std::span<const void* const> inputs, std::span<void* const> outputs) {
  std::vector<StepTime> times;
  perform({.inputs = inputs, .outputs = outputs, .times = &times});
  return times;
}

void Session::perform(const Request& request) {
  if (const std::span<std::byte> lent = executor_.borrowed();
      lent.data() != nullptr && lent.size() < workspace_bytes()) {
    fail(Fault::kInvalidArgument, "the workspace has ", lent.size(), " bytes, and the model needs ", workspace_bytes());
  }
  const std::shared_ptr<const Phase> phase =
      request.purpose == Purpose::kSpeed ? phase_ : program_->first_phase(arguments(input_types_, {}), request.purpose);
  Team team(executor_.options().threads, executor_.options().cpus);
  const RunContext context{graph(), team, request.interrupts, request.observer, request.times};
  if (makes_outputs_ || phase->open) return run_in_phases(phase, request, context);
  run_whole(phase, request, context);
}

void Session::run_whole(const std::shared_ptr<const Phase>& phase, const Request& request, const RunContext& context) {
  executor_.bind(phase);
  auto port = executor_.ports().begin();
  for (const void* input : request.inputs) *port++ = static_cast<std::byte*>(const_cast<void*>(input));
  for (const Tensor& variable : variables_) *port++ = variable.bytes();
  for (void* output : request.outputs) *port++ = static_cast<std::byte*>(output);
  for (const Tensor& variable : next_variables_) *port++ = variable.bytes();
  executor_.run(context);
  std::swap(variables_, next_variables_);
}

void Session::run_in_phases(const std::shared_ptr<const Phase>& phase, const Request& request,
                            const RunContext& context) {
  results_.clear();
  PhasedRun run(*program_, request.purpose, executor_, context);
  std::vector<Tensor> results;
  try {
    for (const Value& value : run.run(phase, arguments(input_types_, request.inputs))) {
      const Tensor& tensor = value.tensor();
      results.push_back(tensor.is_borrowed() || tensor.dtype() == DType::kString ? tensor.clone() : tensor);
    }
  } catch (const Error& error) {
    // The model loaded, so it is these inputs' values that lead to shapes which do not fit.
    if (error.fault() != Fault::kInvalidModel) throw;
    fail(Fault::kInvalidInput, error.what());
  }
  const size_t count = output_types_.size();
  for (size_t i = 0; i < variables_.size(); ++i) {
    check_variable(variables_[i], results[count + i].type());
    std::copy_n(results[count + i].bytes(), byte_size(variables_[i].type()), next_variables_[i].bytes());
  }
  results.resize(count);
  for (size_t i = 0; i < count && !makes_outputs_; ++i) {
    std::copy_n(results[i].bytes(), byte_size(output_types_[i]), static_cast<std::byte*>(request.outputs[i]));
  }
  results_ = std::move(results);
  std::swap(variables_, next_variables_);
}

}  // namespace sporeling
