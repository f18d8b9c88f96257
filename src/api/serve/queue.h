#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "runtime/interrupts.h"

namespace sporeling::api {

/// Hands out the numbers of workers to callers, in the order in which they came.
class Queue {
 public:
  Queue(size_t workers, size_t most_waiting);

  /// A worker, for as long as this lives.
  class Ticket {
   public:
    Ticket(Queue& queue, size_t worker) : queue_(queue), worker_(worker) {}
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;
    ~Ticket() { queue_.give_back(worker_); }

    size_t worker() const { return worker_; }

   private:
    Queue& queue_;
    size_t worker_;
  };

  /// Prefers the worker that was busy last, whose memory is warmest. Refuses if the queue is full, or if this thread
  /// has one already, which could wait for ever.
  size_t take(const Interrupts& interrupts);
  bool take_if_idle(size_t worker);

 private:
  struct Waiter {
    std::condition_variable is_served;
    std::optional<size_t> worker;
  };

  void give_back(size_t worker);

  size_t most_waiting_;
  std::mutex mutex_;
  std::vector<size_t> idle_;
  std::vector<std::thread::id> holders_;
  std::list<Waiter*> waiters_;
};

}  // namespace sporeling::api
