#include "api/serve/queue.h"

#include <algorithm>
#include <numeric>

#include "api/failure.h"

namespace sporeling::api {
namespace {

/// Nothing wakes a caller whose flag is set.
constexpr std::chrono::milliseconds kPollingTime{2};

}  // namespace

Queue::Queue(size_t workers, size_t most_waiting) : most_waiting_(most_waiting), idle_(workers), holders_(workers) {
  std::iota(idle_.rbegin(), idle_.rend(), 0);
}

size_t Queue::take(const Interrupts& interrupts) {
  Waiter waiter;
  std::unique_lock lock(mutex_);
  if (std::ranges::count(holders_, std::this_thread::get_id()) > 0)
    refuse(mindspore::kLiteReentrantError, "a callback may not call its own runner");
  if (!idle_.empty()) {
    waiter.worker = idle_.back();
    idle_.pop_back();
  } else if (waiters_.size() >= most_waiting_) {
    refuse(mindspore::kLiteServiceDeny, "every worker is busy, and ", most_waiting_, " callers are waiting already");
  } else {
    waiters_.push_back(&waiter);
  }

  try {
    while (!waiter.worker) {
      interrupts.check();
      const auto next_look =
          interrupts.is_cancelled != nullptr ? Interrupts::Clock::now() + kPollingTime : interrupts.deadline;
      waiter.is_served.wait_until(lock, std::min(next_look, interrupts.deadline));
    }
  } catch (...) {
    waiters_.remove(&waiter);
    throw;
  }
  holders_[*waiter.worker] = std::this_thread::get_id();
  return *waiter.worker;
}

bool Queue::take_if_idle(size_t worker) {
  const std::lock_guard lock(mutex_);
  return std::erase(idle_, worker) > 0;
}

void Queue::give_back(size_t worker) {
  const std::lock_guard lock(mutex_);
  holders_[worker] = {};
  if (waiters_.empty()) return idle_.push_back(worker);
  waiters_.front()->worker = worker;
  waiters_.front()->is_served.notify_one();
  waiters_.pop_front();
}

}  // namespace sporeling::api
