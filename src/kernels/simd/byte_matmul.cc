#include "kernels/simd/dot.h"
#include "kernels/simd/entry_points.h"
#include "kernels/simd/finisher.h"

namespace sporeling::kernels::SPORELING_ISA {
namespace {

/// A block of a stays in the second-level cache while every panel passes, and the sums of a strip in the first.
constexpr int64_t kBlockRows = 240;
constexpr int64_t kStripRows = 48;
constexpr int kMostRows = 8;
constexpr int64_t kNoOffset = 0;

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

template <bool kExtended>
constexpr int tallest_tile(int vectors) {
  constexpr int kEach = Dot<kExtended>::kRegistersEach;
  const int rows = (kRegisters - kEach * (vectors + kEach)) / vectors;
  return kLanes == 1 ? 1 : rows < kMostRows ? rows : kMostRows;
}

/// Moves the strip on by so many tiles.
template <bool kExtended, int kRows, int kVectors>
void multiply_tiles(ByteStrip& strip, int64_t tiles) {
  using Sum = Dot<kExtended>;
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

template <bool kExtended, int kVectors = 1>
void multiply_strip(ByteStrip& strip, int64_t rows, int64_t vectors) {
  if constexpr (kVectors <= kPanelVectors) {
    if (vectors > kVectors) return multiply_strip<kExtended, kVectors + 1>(strip, rows, vectors);
  }
  constexpr int kTallest = tallest_tile<kExtended>(kVectors);
  constexpr int kHalf = (kTallest + 1) / 2;
  const int64_t left = rows % kTallest;
  multiply_tiles<kExtended, kTallest, kVectors>(strip, rows / kTallest + (left > kHalf ? 1 : 0));
  if (left == 0 || left > kHalf) return;
  left == 1 ? multiply_tiles<kExtended, 1, kVectors>(strip, 1) : multiply_tiles<kExtended, kHalf, kVectors>(strip, 1);
}

void find_rows(const PatchesOf<uint8_t>& a, Range rows, const uint8_t** starts) {
  const int64_t step = a.step;
  int64_t place_in_line = rows.begin % a.rows_per_line;
  for (int64_t row = 0, line = rows.begin / a.rows_per_line; row < rows.size(); ++line, place_in_line = 0) {
    const int64_t end = row + lesser(rows.size() - row, a.rows_per_line - place_in_line);
    for (const uint8_t* start = a.data + line * a.line_step + place_in_line * step; row < end; start += step)
      starts[row++] = start;
  }
  for (int64_t row = rows.size(); row < rows.size() + kMostRows; ++row) starts[row] = starts[rows.size() - 1];
}

}  // namespace

template <bool kExtended>
void multiply_bytes(const ByteProduct& product, const Requantization& requantization) {
  const Panels panels = {product.extent.columns, kLanes, kPanelWidth};
  const int64_t words = product.a.runs * product.a.run_length / 4;
  const uint8_t* rows[kBlockRows + kMostRows];
  alignas(64) int32_t sums[(kStripRows + kMostRows) * Finisher::kWidest];
  alignas(64) int32_t data_sums[(kBlockRows + kMostRows) * kLanes];
  // Blocks are of about one size, so that the last is worth its pass over the weights.
  const int64_t block_rows =
      parts_of(parts_of(product.extent.rows, parts_of(product.extent.rows, kBlockRows)), 24) * 24;
  // The fetching is spread over a panel's tiles, since memory could not keep up with the first few.
  const int64_t ahead_step =
      lesser(parts_of(kPanelWidth,
                      greater(lesser(product.extent.rows, kBlockRows) / tallest_tile<kExtended>(kPanelVectors), 1)),
             kLineFloats);
  for (int64_t top = 0; top < product.extent.rows; top += block_rows) {
    const Range block = {top, lesser(top + block_rows, product.extent.rows)};
    find_rows(product.a, block, rows);
    if (product.b.ones != nullptr) {
      ByteStrip strip = {product.a, rows, product.b.ones, kZeros, data_sums};
      multiply_strip<kExtended>(strip, block.size(), 1);
    }
    for (int64_t panel = 0; panel < panels.count(); ++panel) {
      const Range columns = panels.columns_of({panel, panel + 1});
      const Finisher finisher(requantization, product.b, product.c, columns, Dot<kExtended>::kShift);
      ByteStrip strip = {product.a, rows, product.b.words + columns.begin * words, finisher.starts(), sums};
      // Weights lie in the order of their use, so what follows the last panel is likely the next layer's.
      strip.ahead = strip.b + panels.pitch(panel) * words;
      strip.ahead_end = top == 0 ? strip.ahead + kPanelWidth * words : strip.ahead;
      strip.ahead_step = ahead_step;
      for (int64_t first = 0; first < block.size(); first += kStripRows) {
        const int64_t count = lesser(kStripRows, block.size() - first);
        strip.rows = rows + first;
        strip.sums = sums;
        multiply_strip<kExtended>(strip, count, panels.pitch(panel) / kLanes);
        finisher.finish(sums, {top + first, top + first + count},
                        product.b.ones != nullptr ? data_sums + first * kLanes : nullptr);
      }
    }
  }
}

template void multiply_bytes<false>(const ByteProduct&, const Requantization&);
#if SPORELING_HAS_AVX2 || HWY_ARCH_ARM_A64
template void multiply_bytes<true>(const ByteProduct&, const Requantization&);
#endif

}  // namespace sporeling::kernels::SPORELING_ISA
