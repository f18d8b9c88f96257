#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

namespace sporeling::data {

/// SplitMix64. It costs nothing to seed, so every sample has its own, and no draw depends on which worker makes it.
class Random {
 public:
  using result_type = uint64_t;

  explicit Random(uint64_t seed) : state_(seed) {}

  static constexpr uint64_t min() { return 0; }
  static constexpr uint64_t max() { return UINT64_MAX; }

  uint64_t operator()() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }

  /// An independent generator for each `number`. This one stays as it is.
  Random branch(uint64_t number) const { return Random(Random(Random(state_)() ^ number)()); }

  double uniform(double low, double high) {
    return low + (high - low) * static_cast<double>((*this)() >> 11) * 0x1p-53;
  }
  bool chance(double probability) { return uniform(0, 1) < probability; }
  /// From 0 to `count` - 1.
  int64_t below(int64_t count) { return std::uniform_int_distribution<int64_t>(0, count - 1)(*this); }

  std::vector<int64_t> permutation(int64_t count) {
    std::vector<int64_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), *this);
    return order;
  }

 private:
  uint64_t state_;
};

}  // namespace sporeling::data
