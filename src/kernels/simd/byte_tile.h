#pragma once

#include "kernels/simd/dot.h"
#include "kernels/simd/tile.h"

// The register tile of the integer products. `Sum` is a `Dot`, or `Halves`.

namespace sporeling::kernels::SPORELING_ISA {

inline constexpr int kMostRows = 8;
inline constexpr int64_t kNoOffset = 0;

/// Some rows times one panel.
struct ByteStrip {
  const PatchesOf<uint8_t>& a;
  const uint8_t* const* rows;  ///< Where each starts. The last is repeated to fill any tile.
  const int32_t* b;
  const int32_t* starts;
  int32_t* sums;
  /// Weights that are needed next, and are fetched between the multiplies.
  const int32_t* ahead = nullptr;
  const int32_t* ahead_end = nullptr;
  int64_t ahead_step = 0;
};

template <typename Sum>
constexpr int tallest_tile(int vectors) {
  constexpr int kEach = Sum::kRegistersEach;
  const int rows = (kRegisters - kEach * vectors - Sum::kSpareRegisters) / vectors;
  return kLanes == 1 ? 1 : rows < kMostRows ? rows : kMostRows;
}

/// Moves the strip on by so many tiles.
template <typename Sum, int kRows, int kVectors>
void multiply_tiles(ByteStrip& strip, int64_t tiles) {
  const int64_t* const offsets = strip.a.run_offsets != nullptr ? strip.a.run_offsets : &kNoOffset;
  const int64_t runs = strip.a.runs;
  const int64_t run_length = strip.a.run_length;
  const int64_t ahead_step = strip.ahead_step;
  for (; tiles > 0; --tiles, strip.rows += kRows, strip.sums += int64_t{kRows} * kVectors * kLanes) {
    const uint8_t* a[kRows];
    Integers sums[kRows][kVectors];
    SPORELING_UNROLL
    for (int r = 0; r < kRows; ++r) {
      a[r] = strip.rows[r];
      SPORELING_UNROLL
      for (int v = 0; v < kVectors; ++v) sums[r][v] = load(strip.starts + v * kLanes);
    }
    const int32_t* b = strip.b;
    // With nothing left to fetch, it fetches what it is about to read.
    const bool fetches = strip.ahead < strip.ahead_end;
    const int32_t* ahead = fetches ? strip.ahead : b;
    int64_t run = 0;
    do {
      int64_t k = offsets[run];
      const int64_t end = k + run_length;
      do {
        typename Sum::Side weights[kVectors];
        SPORELING_UNROLL
        for (int v = 0; v < kVectors; ++v) weights[v] = Sum::weights(load(b + v * kLanes));
        if constexpr (kRows > 1) __builtin_prefetch(ahead, 0, 2);
        SPORELING_UNROLL
        for (int r = 0; r < kRows; ++r) {
          int32_t word;
          __builtin_memcpy(&word, a[r] + k, sizeof word);
          const auto data = Sum::data(splat_integer(word));
          SPORELING_UNROLL
          for (int v = 0; v < kVectors; ++v) sums[r][v] = Sum::add(sums[r][v], data, weights[v]);
        }
        b += kVectors * kLanes;
        ahead += ahead_step;
      } while ((k += 4) != end);
    } while (++run != runs);
    if (fetches) strip.ahead = ahead;
    int32_t* const to = strip.sums;
    SPORELING_UNROLL
    for (int r = 0; r < kRows; ++r) {
      SPORELING_UNROLL
      for (int v = 0; v < kVectors; ++v) store(sums[r][v], to + (r * kVectors + v) * kLanes);
    }
  }
}

template <typename Sum, int kVectors = 1>
void multiply_strip(ByteStrip& strip, int64_t rows, int64_t vectors) {
  if constexpr (kVectors <= kPanelVectors) {
    if (vectors > kVectors) return multiply_strip<Sum, kVectors + 1>(strip, rows, vectors);
  }
  constexpr int kTallest = tallest_tile<Sum>(kVectors);
  constexpr int kHalf = (kTallest + 1) / 2;
  const int64_t left = rows % kTallest;
  multiply_tiles<Sum, kTallest, kVectors>(strip, rows / kTallest + (left > kHalf ? 1 : 0));
  if (left == 0 || left > kHalf) return;
  left == 1 ? multiply_tiles<Sum, 1, kVectors>(strip, 1) : multiply_tiles<Sum, kHalf, kVectors>(strip, 1);
}

/// An odd number of lines, so that a tile's rows do not share the nearest cache's sets.
SPORELING_INLINE int64_t odd_pitch(int64_t words) { return (parts_of(words, kLineFloats) | 1) * kLineFloats; }

}  // namespace sporeling::kernels::SPORELING_ISA
