#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <utility>

#include "base/shape.h"

namespace sporeling {

/// A seed means the same with every standard library, and drawing is quick in a build without optimisation.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  int64_t below(int64_t limit) { return static_cast<int64_t>(next() % static_cast<uint64_t>(limit)); }
  /// Both ends are included.
  int64_t between(int64_t low, int64_t high) { return low + below(high - low + 1); }
  bool one_in(int64_t count) { return below(count) == 0; }
  /// Uniform in [-1, 1).
  float real() { return static_cast<float>(next() >> 40) * 0x1p-23F - 1; }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<int64_t>(choices.size()))];
  }

  Dims permutation(int rank) {
    Dims order = Dims::iota(rank);
    for (int i = 1; i < rank; ++i) std::swap(order[i], order[below(i + 1)]);
    return order;
  }

 private:
  /// SplitMix64.
  uint64_t next() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }

  uint64_t state_;
};

/// Tries `count` seeds, up to the first that fails. `--gtest_random_seed=N` tries the Nth further lot of them instead.
inline void for_each_seed(int count, const std::function<void(Random&)>& body) {
  const int64_t first = int64_t{GTEST_FLAG_GET(random_seed)} * count;
  for (int64_t seed = first; seed < first + count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    body(random);
  }
}

}  // namespace sporeling
