#pragma once

#include <atomic>
#include <mutex>
#include <thread>

namespace sporeling::api {

/// Locks the process's one mutex for brief bookkeeping. `fork` waits for it, so a child finds what it guards in order.
/// Run none of the caller's code under it, destructors included.
[[nodiscard]] std::unique_lock<std::mutex> lock_bookkeeping();

/// A model's mutex. Its holder may take it again, as a callback does. A forked child finds it free, if the thread that
/// held it stayed behind.
class ModelMutex {
 public:
  class Lock {
   public:
    explicit Lock(ModelMutex& mutex);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();

    /// Whether this thread held the mutex already.
    bool is_nested() const { return is_nested_; }

   private:
    ModelMutex& mutex_;
    bool is_nested_;
  };

  ModelMutex();
  ~ModelMutex();

  /// Only for the one thread of a new child.
  void forget_lost_holder();

 private:
  std::mutex mutex_;
  std::atomic<std::thread::id> holder_;
};

}  // namespace sporeling::api
