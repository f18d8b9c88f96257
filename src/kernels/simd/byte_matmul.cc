#include "kernels/simd/byte_tile.h"
#include "kernels/simd/byte_winograd.h"
#include "kernels/simd/entry_points.h"
#include "kernels/simd/finisher.h"

namespace sporeling::kernels::SPORELING_ISA {
namespace {

/// A block of a stays in the second-level cache while every panel passes, and the sums of a strip in the first.
constexpr int64_t kBlockRows = 240;
constexpr int64_t kStripRows = 48;
/// About as many words of a are split into halves at a time.
constexpr int64_t kSplitBlockWords = 48 << 10;

/// Without a dot product, x86 multiplies 16-bit halves. A block of a is split into those once for all the panels, and a
/// panel once for all the block's rows. Either has its even bytes first, and then its odd ones.
template <bool kExtended>
constexpr bool kSplits = SPORELING_HAS_AVX2 && !kExtended;

template <bool kExtended>
int64_t most_block_rows(int64_t words) {
  return kSplits<kExtended> ? lesser(greater(kSplitBlockWords / (2 * words) / 24, 3) * 24, kBlockRows) : kBlockRows;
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

/// A block of a, as the tiles read it.
template <bool kSplit>
struct Block {
  Block(const PatchesOf<uint8_t>& patches, Range range, void* /*scratch*/) : a(patches) { find_rows(a, range, rows); }
  const int32_t* panel(const int32_t* words, int64_t /*pitch*/) const { return words; }

  PatchesOf<uint8_t> a;
  const uint8_t* rows[kBlockRows + kMostRows];
};

#if SPORELING_HAS_AVX2
template <>
struct Block<true> : Block<false> {
  Block(const PatchesOf<uint8_t>& patches, Range range, void* scratch)
      : Block<false>(patches, range, scratch),
        words_(a.runs * a.run_length / 4),
        panel_(static_cast<int32_t*>(scratch)) {
    const RowsOf<int32_t> split = {panel_ + 2 * words_ * Finisher::kWidest, odd_pitch(2 * words_)};
    const int64_t* const offsets = a.run_offsets != nullptr ? a.run_offsets : &kNoOffset;
    const int64_t runs = a.runs;
    const int64_t run_words = a.run_length / 4;
    const int64_t whole = (run_words - 1) / kLanes * kLanes;
    const Part last(run_words - whole);
    // Whole vectors are stored, in rising order, so that each mends what the one before overran.
    for (int64_t row = 0; row < range.size(); ++row) {
      int32_t* to = split[row];
      const uint8_t* const start = rows[row];
      SPORELING_UNROLL
      for (int half = 0; half < 2; ++half) {
        for (int64_t run = 0; run < runs; ++run, to += run_words) {
          const uint8_t* const from = start + offsets[run];
          for (int64_t word = 0; word < whole; word += kLanes)
            store(load_half(from + 4 * word, half, Whole()), to + word);
          store(load_half(from + 4 * whole, half, last), to + whole);
        }
      }
    }
    a = {reinterpret_cast<const uint8_t*>(split.data), 4 * split.step, 8 * words_};
    find_rows(a, {0, range.size()}, rows);
  }

  const int32_t* panel(const int32_t* words, int64_t pitch) const {
    int32_t* const even = panel_;
    const int64_t count = words_ * pitch;
    for (int64_t i = 0; i < count; i += kLanes) {
      const auto halves = Dot<false>::weights(load(words + i));
      store(halves.even, even + i);
      store(halves.odd, even + count + i);
    }
    return even;
  }

 private:
  int64_t words_;
  int32_t* panel_;
};
#endif

template <bool kExtended>
struct TileOf {
  using Sum = Dot<kExtended>;
};
#if SPORELING_HAS_AVX2
template <>
struct TileOf<false> {
  using Sum = Halves;
};

/// One row uses each weight once, so it splits them as it goes.
template <int kVectors = 1>
void multiply_row(ByteStrip& strip, int64_t vectors) {
  if constexpr (kVectors <= kPanelVectors) {
    if (vectors > kVectors) return multiply_row<kVectors + 1>(strip, vectors);
  }
  multiply_tiles<Dot<false>, 1, kVectors>(strip, 1);
}

void multiply_one_row(const ByteProduct& product, const Requantization& requantization) {
  const Panels panels = {product.extent.columns, kLanes, kPanelWidth};
  alignas(64) int32_t sums[Finisher::kWidest];
  for (int64_t panel = 0; panel < panels.count(); ++panel) {
    const Range columns = panels.columns_of({panel, panel + 1});
    const Finisher finisher(requantization, product.b, product.c, columns, 0);
    ByteStrip strip = {product.a, &product.a.data,
                       product.b.words + columns.begin * (product.a.runs * product.a.run_length / 4), finisher.starts(),
                       sums};
    multiply_row(strip, panels.pitch(panel) / kLanes);
    finisher.finish(sums, {0, 1});
  }
}
#endif

}  // namespace

template <bool kExtended>
int64_t byte_product_scratch([[maybe_unused]] int64_t depth) {
#if SPORELING_HAS_AVX2
  if constexpr (kSplits<kExtended>) {
    const int64_t words = greater(parts_of(depth, 4), 1);
    return greater(2 * words * Finisher::kWidest + most_block_rows<kExtended>(words) * odd_pitch(2 * words) + kLanes,
                   byte_winograd_scratch(depth));
  }
#endif
  return 0;
}

template <bool kExtended>
void multiply_bytes(const ByteProduct& product, const Requantization& requantization, void* scratch) {
#if SPORELING_HAS_AVX2
  if (kSplits<kExtended> && product.extent.rows == 1 && product.b.ones == nullptr)
    return multiply_one_row(product, requantization);
  if (kSplits<kExtended> && suits_byte_winograd(product)) return byte_winograd(product, requantization, scratch);
#endif
  using Sum = typename TileOf<kExtended>::Sum;
  const Panels panels = {product.extent.columns, kLanes, kPanelWidth};
  const int64_t words = product.a.runs * product.a.run_length / 4;
  alignas(64) int32_t sums[(kStripRows + kMostRows) * Finisher::kWidest];
  alignas(64) int32_t data_sums[(kBlockRows + kMostRows) * kLanes];
  // Blocks are of about one size, so that the last is worth its pass over the weights.
  const int64_t block_rows =
      parts_of(parts_of(product.extent.rows, parts_of(product.extent.rows, most_block_rows<kExtended>(words))), 24) *
      24;
  // The fetching is spread over a panel's tiles, since memory could not keep up with the first few.
  const int64_t ahead_step = lesser(
      parts_of(kPanelWidth, greater(lesser(product.extent.rows, kBlockRows) / tallest_tile<Sum>(kPanelVectors), 1)),
      kLineFloats);
  for (int64_t top = 0; top < product.extent.rows; top += block_rows) {
    const Range block = {top, lesser(top + block_rows, product.extent.rows)};
    const Block<kSplits<kExtended>> left(product.a, block, scratch);
    if (product.b.ones != nullptr) {
      ByteStrip strip = {left.a, left.rows, left.panel(product.b.ones, kLanes), kZeros, data_sums};
      multiply_strip<Sum>(strip, block.size(), 1);
    }
    for (int64_t panel = 0; panel < panels.count(); ++panel) {
      const Range columns = panels.columns_of({panel, panel + 1});
      const Finisher finisher(requantization, product.b, product.c, columns, Dot<kExtended>::kShift);
      const int32_t* const weights = product.b.words + columns.begin * words;
      ByteStrip strip = {left.a, left.rows, left.panel(weights, panels.pitch(panel)), finisher.starts(), sums};
      // Weights lie in the order of their use, so what follows the last panel is likely the next layer's.
      strip.ahead = weights + panels.pitch(panel) * words;
      strip.ahead_end = top == 0 ? strip.ahead + kPanelWidth * words : strip.ahead;
      strip.ahead_step = ahead_step;
      for (int64_t first = 0; first < block.size(); first += kStripRows) {
        const int64_t count = lesser(kStripRows, block.size() - first);
        strip.rows = left.rows + first;
        strip.sums = sums;
        multiply_strip<Sum>(strip, count, panels.pitch(panel) / kLanes);
        finisher.finish(sums, {top + first, top + first + count},
                        product.b.ones != nullptr ? data_sums + first * kLanes : nullptr);
      }
    }
  }
}

template int64_t byte_product_scratch<false>(int64_t);
template void multiply_bytes<false>(const ByteProduct&, const Requantization&, void*);
#if SPORELING_HAS_AVX2 || HWY_ARCH_ARM_A64
template int64_t byte_product_scratch<true>(int64_t);
template void multiply_bytes<true>(const ByteProduct&, const Requantization&, void*);
#endif

}  // namespace sporeling::kernels::SPORELING_ISA
