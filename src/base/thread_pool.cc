#include "base/thread_pool.h"

#include <algorithm>
#include <chrono>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "base/float_state.h"

namespace sporeling {
namespace {

/// A caller offers a share and may take the offer back; only the worker goes from offered to working, and to sleep.
enum State : int { kIdle, kOffered, kWorking, kAsleep };

/// Outlasts the serial steps of a run and the gap between two runs, and no more.
constexpr std::chrono::microseconds kSpinTime{500};

/// Says whether `is_done` came true within the spin time. Yielding would hand the CPU to any other process for
/// milliseconds, so only a team with more members than CPUs does.
template <typename Condition>
bool spin_until(const Condition& is_done, const std::atomic<bool>& is_crowded) {
  constexpr int kPollsPerClockReading = 64;
  if (is_done()) return true;
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  do {
    for (int i = 0; i < kPollsPerClockReading; ++i) {
      if (is_done()) return true;
#if defined(__x86_64__)
      __builtin_ia32_pause();
#else
      asm volatile("isb");
#endif
    }
    if (is_crowded.load(std::memory_order_relaxed)) std::this_thread::yield();
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

os::CpuSet to_set(std::span<const int> cpus) {
  os::CpuSet set;
  for (const int cpu : cpus) {
    if (cpu >= 0 && cpu < static_cast<int>(set.size())) set[cpu] = true;
  }
  return set;
}

}  // namespace

struct Team::Worker : Share {
  const Team* team = nullptr;  ///< Null unless on lease.
  int member = 0;
  std::atomic<bool> is_crowded{false};
  pthread_t thread{};
  os::CpuSet present_cpus;

  bool start() {
    present_cpus = os::cpus_of_this_thread();
    return os::start_thread(thread, &Worker::serve, this);
  }

  void keep_to(const os::CpuSet& cpus) {
    if (cpus == present_cpus) return;
    os::keep_to(thread, cpus);
    present_cpus = cpus;
  }

  [[noreturn]] static void* serve(void* self) {
    pthread_setname_np(pthread_self(), "sporeling");
    const ScopedFloatState float_state;
    auto& worker = *static_cast<Worker*>(self);
    while (true) {
      worker.await_offer();
      int expected = kOffered;
      if (!worker.state.compare_exchange_strong(expected, kWorking)) continue;
      worker.team->work(worker.member, worker);
      worker.state.store(kIdle, std::memory_order_release);
    }
  }

  void await_offer() {
    const auto is_offered = [&] { return state.load(std::memory_order_relaxed) == kOffered; };
    int expected = kIdle;
    if (!spin_until(is_offered, is_crowded) && state.compare_exchange_strong(expected, kAsleep))
      os::sleep_while(state, kAsleep);
  }
};

class Team::Pool {
 public:
  /// Never destroyed, since its threads may be running when the process exits.
  static Pool& instance() {
    static Pool* const pool = [] {
      auto* first = new Pool;
      os::at_fork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                  [] { instance().forget_workers(); });
      return first;
    }();
    return *pool;
  }

  void lease(Team& team, int threads, const os::CpuSet* cpus) {
    const std::lock_guard lock(mutex_);
    if (first_living_ == workers_.size()) process_cpus_ = os::cpus_of_main_thread();
    const size_t limit = first_living_ + std::max<size_t>(process_cpus_.count(), threads) - 1;
    const os::CpuSet& allowed = cpus != nullptr ? *cpus : process_cpus_;
    for (size_t i = first_living_; i < limit && team.size_ < threads; ++i) {
      if (i == workers_.size() && !add_worker()) return;
      Worker& worker = *workers_[i];
      if (worker.team != nullptr) continue;
      worker.team = &team;
      worker.member = team.size_;
      worker.is_crowded.store(static_cast<size_t>(threads) > allowed.count(), std::memory_order_relaxed);
      worker.keep_to(allowed);
      team.shares_[team.size_++] = &worker;
    }
  }

  void release(const Team& team) {
    const std::lock_guard lock(mutex_);
    for (int member = 1; member < team.size_; ++member) static_cast<Worker*>(team.shares_[member])->team = nullptr;
  }

 private:
  bool add_worker() noexcept {
    try {
      workers_.push_back(std::make_unique<Worker>());
    } catch (const std::bad_alloc&) {
      return false;
    }
    if (workers_.back()->start()) return true;
    workers_.pop_back();
    return false;
  }

  /// A forked child has the workers' memory, but not their threads.
  void forget_workers() {
    first_living_ = workers_.size();
    mutex_.unlock();
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> workers_;
  size_t first_living_ = 0;
  os::CpuSet process_cpus_;  ///< The main thread's, since whoever first needs a worker may be pinned.
};

Team::Team(int threads, std::span<const int> cpus) {
  shares_[0] = &callers_share_;
  if (threads > 1) {
    pool_ = &Pool::instance();
    const os::CpuSet set = to_set(cpus);
    pool_->lease(*this, std::min(threads, kMaxThreads), cpus.empty() ? nullptr : &set);
  }
  if (cpus.empty()) return;
  callers_cpus_ = os::cpus_of_this_thread();
  is_pinned_ = callers_cpus_.any() && os::keep_to(pthread_self(), to_set(cpus));
}

Team::~Team() {
  if (is_pinned_) os::keep_to(pthread_self(), callers_cpus_);
  if (size_ > 1) pool_->release(*this);
}

void Team::share_out(int64_t tasks, const void* body, Call call) {
  const int members = static_cast<int>(std::min<int64_t>(size_, tasks));
  for (int member = 0; member < members; ++member) {
    Share& share = *shares_[member];
    share.members = members;
    share.next.store(tasks * member / members, std::memory_order_relaxed);
    share.end = tasks * (member + 1) / members;
    share.body = body;
    share.call = call;
  }
  for (int member = 1; member < members; ++member) {
    std::atomic<int>& state = shares_[member]->state;
    if (state.exchange(kOffered) == kAsleep) os::wake(state);
  }

  work(0, callers_share_);

  for (int member = 1; member < members; ++member) {
    std::atomic<int>& state = shares_[member]->state;
    int expected = kOffered;
    if (state.load(std::memory_order_relaxed) == kOffered && state.compare_exchange_strong(expected, kIdle)) continue;
    const auto has_finished = [&] { return state.load(std::memory_order_acquire) != kWorking; };
    while (!spin_until(has_finished, static_cast<Worker*>(shares_[member])->is_crowded)) std::this_thread::yield();
  }
}

void Team::work(int member, const Share& own) const {
  for (int i = 0; i < own.members; ++i) {
    Share& share = *shares_[(member + i) % own.members];
    while (share.next.load(std::memory_order_relaxed) < share.end) {
      const int64_t task = share.next.fetch_add(1, std::memory_order_relaxed);
      if (task < share.end) own.call(own.body, task, member);
    }
  }
}

}  // namespace sporeling
