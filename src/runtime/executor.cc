#include "runtime/executor.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/error.h"
#include "base/float_state.h"
#include "base/integers.h"
#include "base/limits.h"
#include "base/memory.h"
#include "runtime/phase.h"

namespace sporeling {
namespace {

void run_step(const Step& step, const Frame& frame, const RunContext& context) {
  context.interrupts.check();
  try {
    step.run(frame);
  } catch (const Error& error) {
    fail_at(context.source, step.origin, error);
  }
}

/// The observer is the caller's code, and so runs in the caller's floating-point state.
void run_observed(const Plan& plan, Frame frame, const RunContext& context) {
  std::optional<double> device_seconds;
  const Observer observer = [&](Observation seen) {
    seen.device_seconds = std::exchange(device_seconds, std::nullopt);
    (*context.observer)(seen);
  };
  frame.observer = &observer;
  for (const Step& step : plan.steps) {
    if (step.calls_observer) {
      step.run(frame);
      continue;
    }
    const ScopedFloatState float_state;
    run_step(step, frame, context);
    if (step.place == Place::kCpu) continue;
    const double seconds = frame.device->take_seconds();
    if (step.place == Place::kDevice) device_seconds = device_seconds.value_or(0) + seconds;
  }
}

void run_timed(const Plan& plan, const Frame& frame, const RunContext& context) {
  const Graph& source = context.source;
  std::vector<StepTime>& times = *context.times;
  const size_t first = times.size();
  for (const Step& step : plan.steps) {
    times.push_back({step.kernel, step.origin == kNoOrigin ? "" : (*source.origins)[step.origin].name, step.flops});
  }
  const ScopedFloatState float_state;
  auto start = std::chrono::steady_clock::now();
  for (size_t i = 0; i < plan.steps.size(); ++i) {
    run_step(plan.steps[i], frame, context);
    const bool is_on_cpu = plan.steps[i].place == Place::kCpu;
    if (!is_on_cpu) times[first + i].seconds = frame.device->take_seconds();
    const auto end = std::chrono::steady_clock::now();
    if (is_on_cpu) times[first + i].seconds = std::chrono::duration<double>(end - start).count();
    start = end;
  }
}

void run_steps(const Plan& plan, const Frame& frame, const RunContext& context) {
  if (context.observer != nullptr) return run_observed(plan, frame, context);
  if (context.times != nullptr) return run_timed(plan, frame, context);
  const ScopedFloatState float_state;
  for (const Step& step : plan.steps) run_step(step, frame, context);
}

}  // namespace

Executor::Executor(SessionOptions options, std::shared_ptr<Workspace> workspace)
    : options_(std::move(options)), workspace_(workspace ? std::move(workspace) : std::make_shared<Workspace>()) {
  options_.threads = std::clamp(options_.threads, 1, kMaxThreads);
}

size_t Executor::bytes_for(const Plan& plan) const {
  const auto scratch = checked_mul(static_cast<int64_t>(plan.scratch_bytes), options_.threads);
  return checked_add(static_cast<int64_t>(plan.arena_bytes), scratch) + kAlignment;
}

void Executor::borrow(std::span<std::byte> memory) {
  borrowed_ = memory;
  if (memory.data() != nullptr && workspace_.use_count() == 1) release();
}

void Executor::release() {
  *workspace_ = {};
  bound_ = nullptr;
  device_ = nullptr;
}

void Executor::bind(const std::shared_ptr<const Phase>& phase) {
  const Plan& plan = phase->plan;
  const size_t size = bytes_for(plan);
  const bool fits_borrowed = size <= borrowed_.size();
  buffers_.reserve(plan.buffers.size());
  if (plan.device && phase != bound_) {
    if (!device_) device_ = plan.device->make_queue();
    device_->prepare(*plan.device);
  }
  if (!fits_borrowed && size > workspace_->size)
    *workspace_ = {options_.allocate ? options_.allocate(size) : allocate_bytes(size), size};

  const auto memory = reinterpret_cast<intptr_t>(fits_borrowed ? borrowed_.data() : workspace_->memory.get());
  auto* const start = reinterpret_cast<std::byte*>(round_up(memory, kAlignment));
  if (phase == bound_ && start == scratch_) return;

  // The scratch is busiest, so it comes first, where a large arena has huge pages.
  scratch_ = start;
  const size_t scratch = plan.scratch_bytes * options_.threads;
  buffers_.clear();
  for (const Buffer& buffer : plan.buffers) {
    const bool is_constant = buffer.kind == Buffer::Kind::kConstant;
    buffers_.push_back(is_constant ? const_cast<std::byte*>(buffer.constant) : scratch_ + scratch + buffer.offset);
  }
  bound_ = phase;
}

std::span<std::byte*> Executor::ports() {
  return std::span(buffers_).first(bound_->plan.input_types.size() + bound_->plan.output_types.size());
}

void Executor::run(const RunContext& context) {
  const Plan& plan = bound_->plan;
  context.interrupts.check();
  context.work += plan.work;
  if (context.work > static_cast<double>(limit_of(Limit::kWork)))
    fail_past(Limit::kWork, concat("the run would take ", context.work, " steps of arithmetic or more"));
  const Frame frame{buffers_.data(), context.team, scratch_, plan.scratch_bytes, context.observer, device_.get()};
  if (!plan.device) return run_steps(plan, frame, context);
  try {
    device_->begin(*plan.device, context.observer != nullptr || context.times != nullptr);
    run_steps(plan, frame, context);
    context.interrupts.check();  // Nearly all of the time has gone on the last wait.
  } catch (...) {
    device_->abandon();
    throw;
  }
}

}  // namespace sporeling
