#include "data/pipeline/stream.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace sporeling::data {
namespace {

struct Outcome {
  Sample sample;
  bool is_bad = false;
};

Outcome follow(const Sample& recipe) {
  try {
    return {Sample::of(recipe.make(), recipe.origin)};
  } catch (...) {
    return {Sample::failed(std::current_exception()), true};
  }
}

/// Workers take turns to draw a recipe and a place in the queue, and then fill that place.
class Prefetcher {
 public:
  Prefetcher(Stream recipes, const Run& run)
      : recipes_(std::move(recipes)), capacity_(std::max(run.prefetch, run.workers)) {}
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;
  ~Prefetcher() { end(nullptr); }

  void add_worker() try {
    workers_.emplace_back([this] {
      try {
        while (fill_one()) continue;
        end(nullptr);
      } catch (...) {
        end(std::current_exception());
      }
    });
  } catch (const std::system_error& error) {
    fail(Fault::kOutOfMemory, "cannot start a thread: ", error.what());
  }

  std::optional<Outcome> next() {
    std::unique_lock lock(mutex_);
    filled_.wait(lock, [&] { return queue_.empty() ? has_ended_ : queue_.front().has_value(); });
    if (queue_.empty() && failure_) std::rethrow_exception(failure_);
    if (queue_.empty()) return std::nullopt;
    std::optional<Outcome> outcome = std::move(queue_.front());
    queue_.pop_front();
    emptied_.notify_one();
    return outcome;
  }

 private:
  bool fill_one() {
    std::unique_lock turn(turn_);
    std::unique_lock lock(mutex_);
    emptied_.wait(lock, [&] { return has_ended_ || queue_.size() < capacity_; });
    if (has_ended_) return false;
    lock.unlock();
    const std::optional<Sample> recipe = recipes_();
    if (!recipe) return false;
    lock.lock();
    std::optional<Outcome>& place = queue_.emplace_back();
    lock.unlock();
    turn.unlock();
    Outcome outcome = follow(*recipe);
    lock.lock();
    place = std::move(outcome);
    filled_.notify_one();
    return true;
  }

  void end(const std::exception_ptr& failure) {
    const std::lock_guard lock(mutex_);
    has_ended_ = true;
    if (failure) failure_ = failure;
    filled_.notify_all();
    emptied_.notify_all();
  }

  Stream recipes_;
  size_t capacity_;
  std::mutex turn_;   ///< Guards `recipes_`.
  std::mutex mutex_;  ///< Guards the rest.
  std::condition_variable filled_;
  std::condition_variable emptied_;
  std::deque<std::optional<Outcome>> queue_;
  bool has_ended_ = false;
  std::exception_ptr failure_;
  std::vector<std::jthread> workers_;  ///< Last, so that they are joined first.
};

std::function<std::optional<Outcome>()> outcomes_of(Stream samples, const Run& run) {
  if (run.workers == 0) {
    return [samples = std::move(samples)] {
      const std::optional<Sample> recipe = samples();
      return recipe ? std::optional(follow(*recipe)) : std::nullopt;
    };
  }
  const auto prefetcher = std::make_shared<Prefetcher>(std::move(samples), run);
  for (int i = 0; i < run.workers; ++i) prefetcher->add_worker();
  return [prefetcher] { return prefetcher->next(); };
}

}  // namespace

Sample Sample::of(Row row, std::string origin) {
  return {[row = std::move(row)] { return row; }, std::move(origin)};
}

Sample Sample::failed(const std::exception_ptr& failure) {
  return {[failure]() -> Row { std::rethrow_exception(failure); }};
}

Stream made(Stream samples, Run& run) {
  return [next = outcomes_of(std::move(samples), run), &run, good = std::optional<Sample>(),
          owed = int64_t{0}]() mutable -> std::optional<Sample> {
    std::optional<Sample> bad;
    while (owed == 0 || !good) {
      std::optional<Outcome> outcome = next();
      if (!outcome) return std::exchange(owed, 0) > 0 ? bad : std::nullopt;  // Nothing could replace it.
      if (run.errors == ErrorSamplesMode::kReturn) return std::move(outcome->sample);
      (outcome->is_bad ? bad : good) = std::move(outcome->sample);
      if (outcome->is_bad) ++run.error_count;
      if (!outcome->is_bad || run.errors == ErrorSamplesMode::kReplace) ++owed;
    }
    --owed;
    return good;
  };
}

}  // namespace sporeling::data
