#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "data/core/deferred.h"
#include "data/core/random.h"
#include "data/core/tensors.h"
#include "include/dataset/constants.h"

// A pipeline passes on recipes rather than rows. A source gives one that reads a file, and `Map` wraps it in one that
// also transforms. Order and draws are settled as recipes are made, one at a time, so workers may follow them in any
// order. Only an operation that must see rows, such as `Batch`, has them made.

namespace sporeling::data {

using mindspore::dataset::ErrorSamplesMode;

struct Sample {
  std::function<Row()> make;
  std::string origin;  ///< Its file, for messages.

  static Sample of(Row row, std::string origin = {});
  static Sample failed(const std::exception_ptr& failure);
};

/// Gives each sample of one pass, and then none for good. For one thread at a time.
using Stream = std::function<std::optional<Sample>()>;

/// What one iterator's streams share.
struct Run {
  int workers = 0;  ///< With none, the thread that asks for a row makes it.
  int prefetch = 1;
  ErrorSamplesMode errors = ErrorSamplesMode::kReturn;
  bool only_counts = false;  ///< An endless repeat runs once.
  std::atomic<int64_t> error_count = 0;
  std::atomic<bool> is_stopped = false;  ///< Sources end early.
};

struct Pass {
  Run* run;
  Random random;
  uint64_t number = 0;  ///< Of passes before it, through epochs and repeats.

  Pass branch(uint64_t index) const { return {run, random.branch(index), number}; }
};

/// The same samples in the same order, made ahead of time by the run's workers, with bad ones dealt with.
Stream made(Stream samples, Run& run);

}  // namespace sporeling::data
