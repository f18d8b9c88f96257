#pragma once

#include <atomic>
#include <chrono>

#include "base/error.h"

namespace sporeling {

/// What may end a run early. It is looked at before each step of a plan, and so in each iteration of a loop.
struct Interrupts {
  using Clock = std::chrono::steady_clock;

  const std::atomic<bool>* is_cancelled = nullptr;
  Clock::time_point deadline = Clock::time_point::max();

  void check() const {
    if (is_cancelled != nullptr && is_cancelled->load(std::memory_order_relaxed))
      fail(Fault::kCancelled, "the run was cancelled");
    if (deadline != Clock::time_point::max() && Clock::now() >= deadline)
      fail(Fault::kTimedOut, "the run's deadline has passed");
  }
};

}  // namespace sporeling
