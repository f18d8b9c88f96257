#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#include "base/memory.h"
#include "base/system.h"

namespace sporeling {

inline constexpr int kMaxThreads = 256;

/// The calling thread and some workers on lease from the process's one pool, for the length of a run.
///
/// Workers start when first needed, sleep after half a millisecond without work, and are started anew in a forked
/// child. They compute under `ScopedFloatState`. Once they have started, a team allocates nothing.
class Team {
 public:
  /// Has fewer than `threads` members if other teams already hold a worker for each CPU. Unless `cpus` is empty, every
  /// member keeps to those CPUs for as long as the team lasts.
  explicit Team(int threads, std::span<const int> cpus = {});
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  int size() const { return size_; }

  /// Calls `body(task, member)` for each task below `tasks`, and returns when all are done. `body` must not throw.
  ///
  /// Each member starts on its own consecutive share, so that like splits of successive steps meet on one core, and
  /// then claims what the others have not begun, so that nobody waits for a worker that is asleep or preempted.
  template <typename Body>
  void run(int64_t tasks, const Body& body) {
    if (size_ == 1 || tasks <= 1) {
      for (int64_t task = 0; task < tasks; ++task) body(task, 0);
      return;
    }
    share_out(tasks, &body,
              [](const void* erased, int64_t task, int member) { (*static_cast<const Body*>(erased))(task, member); });
  }

 private:
  class Pool;
  struct Worker;
  using Call = void (*)(const void* body, int64_t task, int member);

  /// One member's part of a job, on a cache line of its own, so that a hand-off moves that line alone.
  struct alignas(kAlignment) Share {
    std::atomic<int> state{0};
    int members = 0;
    std::atomic<int64_t> next{0};
    int64_t end = 0;
    const void* body = nullptr;
    Call call = nullptr;
  };

  void share_out(int64_t tasks, const void* body, Call call);
  void work(int member, const Share& own) const;

  Share callers_share_;
  std::array<Share*, kMaxThreads> shares_;
  int size_ = 1;
  Pool* pool_ = nullptr;
  bool is_pinned_ = false;
  os::CpuSet callers_cpus_;
};

}  // namespace sporeling
