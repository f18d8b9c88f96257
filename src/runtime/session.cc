#include "runtime/session.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/error.h"
#include "base/float_state.h"
#include "base/integers.h"
#include "base/memory.h"
#include "runtime/plan.h"
#include "runtime/program.h"

namespace sporeling {
namespace {

std::vector<TensorType> types_of(const Graph& graph, const std::vector<Port>& ports) {
  std::vector<TensorType> types;
  types.reserve(ports.size());
  for (const Port& port : ports) types.push_back(graph[port.value].type);
  return types;
}

std::vector<Shape> shapes_of(const std::vector<TensorType>& types) {
  std::vector<Shape> shapes;
  shapes.reserve(types.size());
  for (const TensorType& type : types) shapes.push_back(type.shape);
  return shapes;
}

void check_shapes(const Graph& graph, std::span<const Shape> shapes) {
  if (shapes.size() != graph.inputs.size()) {
    fail(Fault::kInvalidInput, "the model has ", graph.inputs.size(), " inputs, but ", shapes.size(),
         " shapes were given");
  }
  for (size_t i = 0; i < shapes.size(); ++i) {
    const TensorType& declared = graph[graph.inputs[i].value].type;
    const Shape& shape = shapes[i];
    if (shape.rank() != declared.shape.rank() ||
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

Session::Session(std::shared_ptr<const Program> program, SessionOptions options)
    : program_(std::move(program)),
      options_(std::move(options)),
      input_types_(types_of(graph(), graph().inputs)),
      output_types_(types_of(graph(), graph().outputs)) {
  options_.threads = std::clamp(options_.threads, 1, kMaxThreads);
  const std::vector<Shape> shapes = shapes_of(input_types_);
  if (!std::all_of(shapes.begin(), shapes.end(), is_static)) return;
  plan_ = program_->plan(shapes, Program::Purpose::kSpeed);
  output_types_ = plan_->output_types;
  bind(plan_);
}

const Graph& Session::graph() const { return program_->source(); }

double Session::flops() const { return plan_->flops; }

void Session::resize(std::span<const Shape> shapes) {
  check_shapes(graph(), shapes);
  std::shared_ptr<const Plan> plan;
  try {
    plan = program_->plan(shapes, Program::Purpose::kSpeed);
  } catch (const Error& error) {
    if (error.fault() == Fault::kOutOfMemory) throw;
    fail(Fault::kInvalidInput, "the model cannot take ", describe_resize(graph(), shapes), ": ", error.what());
  }
  bind(plan);
  std::copy(plan->input_types.begin(), plan->input_types.end(), input_types_.begin());
  std::copy(plan->output_types.begin(), plan->output_types.end(), output_types_.begin());
  plan_ = std::move(plan);
}

void Session::run(std::span<const void* const> inputs, std::span<void* const> outputs) {
  Team team(options_.threads, options_.cpus);
  const Frame frame = enter(plan_, inputs, outputs, team);
  const ScopedFloatState float_state;
  for (const Step& step : plan_->steps) run_step(step, frame);
}

void Session::observe(std::span<const void* const> inputs, std::span<void* const> outputs, const Observer& observer) {
  const std::shared_ptr<const Plan> plan = program_->plan(shapes_of(input_types_), Program::Purpose::kObservation);
  Team team(options_.threads, options_.cpus);
  Frame frame = enter(plan, inputs, outputs, team);
  frame.observer = &observer;
  for (const Step& step : plan->steps) {
    if (step.calls_observer) {
      step.run(frame);
    } else {
      const ScopedFloatState float_state;
      run_step(step, frame);
    }
  }
}

std::vector<StepTime> Session::profile(std::span<const void* const> inputs, std::span<void* const> outputs) {
  std::vector<StepTime> times;
  times.reserve(plan_->steps.size());
  for (const Step& step : plan_->steps) {
    times.push_back({step.kernel, step.origin == kNoOrigin ? "" : (*graph().origins)[step.origin].name, step.flops});
  }
  Team team(options_.threads, options_.cpus);
  const Frame frame = enter(plan_, inputs, outputs, team);
  const ScopedFloatState float_state;
  auto start = std::chrono::steady_clock::now();
  for (size_t i = 0; i < times.size(); ++i) {
    run_step(plan_->steps[i], frame);
    const auto end = std::chrono::steady_clock::now();
    times[i].seconds = std::chrono::duration<double>(end - std::exchange(start, end)).count();
  }
  return times;
}

void Session::bind(const std::shared_ptr<const Plan>& plan) {
  if (plan == bound_plan_) return;
  const auto scratch = checked_mul(static_cast<int64_t>(plan->scratch_bytes), options_.threads);
  const size_t size = checked_add(static_cast<int64_t>(plan->arena_bytes), scratch) + kAlignment;
  buffers_.reserve(plan->buffers.size());
  if (size > arena_size_) {
    arena_ = options_.allocate ? options_.allocate(size) : allocate_bytes(size);
    arena_size_ = size;
  }
  // The scratch is busiest, so it comes first, where a large arena has huge pages.
  scratch_ = reinterpret_cast<std::byte*>(round_up(reinterpret_cast<intptr_t>(arena_.get()), kAlignment));
  buffers_.clear();
  for (const Buffer& buffer : plan->buffers) {
    const bool is_constant = buffer.kind == Buffer::Kind::kConstant;
    buffers_.push_back(is_constant ? const_cast<std::byte*>(buffer.constant) : scratch_ + scratch + buffer.offset);
  }
  bound_plan_ = plan;
}

Frame Session::enter(const std::shared_ptr<const Plan>& plan, std::span<const void* const> inputs,
                     std::span<void* const> outputs, Team& team) {
  bind(plan);
  auto buffer = buffers_.begin();
  for (const void* input : inputs) *buffer++ = static_cast<std::byte*>(const_cast<void*>(input));
  for (void* output : outputs) *buffer++ = static_cast<std::byte*>(output);
  return {buffers_.data(), team, scratch_, plan->scratch_bytes, nullptr};
}

void Session::run_step(const Step& step, const Frame& frame) const {
  try {
    step.run(frame);
  } catch (const Error& error) {
    if (step.origin == kNoOrigin) throw;
    fail(error.fault(), (*graph().origins)[step.origin], ": ", error.what());
  }
}

}  // namespace sporeling
