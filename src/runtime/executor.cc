#include "runtime/executor.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/error.h"
#include "base/float_state.h"
#include "base/integers.h"
#include "base/memory.h"
#include "runtime/phase.h"

namespace sporeling {
namespace {

void run_step(const Step& step, const Frame& frame, const Graph& source) {
  try {
    step.run(frame);
  } catch (const Error& error) {
    fail_at(source, step.origin, error);
  }
}

/// The observer is the caller's code, and so runs in the caller's floating-point state.
void run_observed(const Plan& plan, const Frame& frame, const Graph& source) {
  for (const Step& step : plan.steps) {
    if (step.calls_observer) {
      step.run(frame);
    } else {
      const ScopedFloatState float_state;
      run_step(step, frame, source);
    }
  }
}

void run_timed(const Plan& plan, const Frame& frame, const Graph& source, std::vector<StepTime>& times) {
  const size_t first = times.size();
  for (const Step& step : plan.steps) {
    times.push_back({step.kernel, step.origin == kNoOrigin ? "" : (*source.origins)[step.origin].name, step.flops});
  }
  const ScopedFloatState float_state;
  auto start = std::chrono::steady_clock::now();
  for (size_t i = 0; i < plan.steps.size(); ++i) {
    run_step(plan.steps[i], frame, source);
    const auto end = std::chrono::steady_clock::now();
    times[first + i].seconds = std::chrono::duration<double>(end - std::exchange(start, end)).count();
  }
}

}  // namespace

Executor::Executor(SessionOptions options) : options_(std::move(options)) {
  options_.threads = std::clamp(options_.threads, 1, kMaxThreads);
}

void Executor::bind(const std::shared_ptr<const Phase>& phase) {
  if (phase == bound_) return;
  const Plan& plan = phase->plan;
  const auto scratch = checked_mul(static_cast<int64_t>(plan.scratch_bytes), options_.threads);
  const size_t size = checked_add(static_cast<int64_t>(plan.arena_bytes), scratch) + kAlignment;
  buffers_.reserve(plan.buffers.size());
  if (size > arena_size_) {
    arena_ = options_.allocate ? options_.allocate(size) : allocate_bytes(size);
    arena_size_ = size;
  }
  // The scratch is busiest, so it comes first, where a large arena has huge pages.
  scratch_ = reinterpret_cast<std::byte*>(round_up(reinterpret_cast<intptr_t>(arena_.get()), kAlignment));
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
  const Frame frame{buffers_.data(), context.team, scratch_, plan.scratch_bytes, context.observer};
  if (context.observer != nullptr) return run_observed(plan, frame, context.source);
  if (context.times != nullptr) return run_timed(plan, frame, context.source, *context.times);
  const ScopedFloatState float_state;
  for (const Step& step : plan.steps) run_step(step, frame, context.source);
}

}  // namespace sporeling
