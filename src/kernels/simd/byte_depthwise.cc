#include "kernels/simd/dot.h"
#include "kernels/simd/entry_points.h"
#include "kernels/simd/finisher.h"

// A dot product takes four bytes from each lane. So for each row of output and vector of channels, the rows of the
// window are stacked, four to a word. Every column of the window then costs one instruction for each such stack, and
// neighbouring pixels share the stacking. The usual windows keep their stacks in registers, and the rest in scratch.

namespace sporeling::kernels::SPORELING_ISA {
namespace {

/// Both are allowed for in `byte_depthwise_scratch`.
constexpr int64_t kPixelsAtOnce = 64;
constexpr int kMostPixels = 8;

/// `words` with the bytes at `from` put at place `kPlace` of each lane, where it has zeros.
template <int kPlace, typename Lanes>
SPORELING_INLINE Integers stacked(Integers words, const uint8_t* from, const Lanes& lanes) {
#if SPORELING_HAS_AVX512
  if constexpr (std::is_same_v<Lanes, WholeBytes>) {
    const __m512i own_byte = _mm512_mullo_epi32(hn::Iota(IntegerTag(), 0).raw, _mm512_set1_epi32(0x01010101));
    const __m512i copies =
        _mm512_maskz_broadcast_i32x4(0xFFFF, _mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
    return {_mm512_mask_shuffle_epi8(words.raw, uint64_t{0x1111111111111111} << kPlace, copies, own_byte)};
  }
#endif
  return words | hn::ShiftLeft<8 * kPlace>(lanes.widen(from));
}

/// A row of the window, which in the padding is one pixel repeated.
struct WindowRow {
  const uint8_t* data;
  int64_t step;
};

/// Stacks the next pixel of so many rows, and moves them on.
template <int kRows, typename Lanes>
SPORELING_INLINE Integers take_stack(WindowRow* rows, const Lanes& lanes) {
  Integers words = lanes.widen(rows[0].data);
  if constexpr (kRows > 1) words = stacked<1>(words, rows[1].data, lanes);
  if constexpr (kRows > 2) words = stacked<2>(words, rows[2].data, lanes);
  if constexpr (kRows > 3) words = stacked<3>(words, rows[3].data, lanes);
  SPORELING_UNROLL
  for (int i = 0; i < kRows; ++i) rows[i].data += rows[i].step;
  return words;
}

/// One vector of channels, for some rows of output.
struct Line {
  Range rows;
  int64_t channel;
  const int32_t* weights;
  const int32_t* start;
  RowsOf<int32_t> sums;  ///< With room for a few pixels more.
};

template <bool kExtended>
class Depthwise {
 public:
  using Sum = Dot<kExtended>;
  using Side = typename Sum::Side;

  Depthwise(const ByteStencil& stencil, int32_t zero_point, void* scratch)
      : stencil_(stencil),
        stacks_(static_cast<Side*>(scratch)),
        stack_count_(parts_of(stencil.y.size, 4)),
        stack_step_(stencil.x.reach(stencil.width + kMostPixels)) {
    __builtin_memset(padding_, zero_point, sizeof padding_);
  }

  Side* end() const { return stacks_ + stack_count_ * stack_step_; }
  int64_t words() const { return stack_count_ * stencil_.x.size; }

  void convolve(const Line& line) {
    const int64_t lanes = lesser(kLanes, stencil_.channels - line.channel);
    const Slide& x = stencil_.x;
    const bool is_usual = x.dilation == 1 && x.stride <= 2 && x.size == stencil_.y.size;
    if constexpr (kLanes > 1) {
      if (is_usual && x.size == 3 && lanes == kLanes)
        return x.stride == 1 ? slide<3, 1>(line, WholeBytes()) : slide<3, 2>(line, WholeBytes());
    }
    if constexpr (kExtended && kRegisters == 32) {
      if (is_usual && x.size == 3)
        return x.stride == 1 ? slide<3, 1>(line, PartBytes(lanes)) : slide<3, 2>(line, PartBytes(lanes));
      if (is_usual && x.size == 5 && lanes == kLanes)
        return x.stride == 1 ? slide<5, 1>(line, WholeBytes()) : slide<5, 2>(line, WholeBytes());
    }
    if (!is_padded_) {
      const Side outside = padding();
      for (Side* stack = stacks_; stack != end(); ++stack) *stack = outside;
      is_padded_ = true;
    }
    for (int64_t y = line.rows.begin; y < line.rows.end; ++y) {
      kLanes == 1 || lanes == kLanes ? stack(y, line.channel, WholeBytes()) : stack(y, line.channel, PartBytes(lanes));
      sum_stacks(line, line.sums[(y - line.rows.begin) * stencil_.width]);
    }
  }

 private:
  SPORELING_INLINE Side padding() const {
    return Sum::data(splat_integer(static_cast<int32_t>(padding_[0] * 0x01010101U)));
  }

  /// Taps past the window, whose weights are zeros, repeat its last.
  SPORELING_INLINE WindowRow row_of(int64_t y, int64_t tap, int64_t channel) const {
    const ImageOf<uint8_t>& input = stencil_.input;
    const int64_t row = stencil_.y.start(y) + lesser(tap, stencil_.y.size - 1) * stencil_.y.dilation;
    return row >= 0 && row < input.height ? WindowRow{input.row(row) + channel, input.pixel_step}
                                          : WindowRow{padding_, 0};
  }

  template <int kSize, int kStride, typename Lanes>
  [[gnu::noinline]] void slide(const Line& line, const Lanes lanes) const {
    constexpr int kStacks = (kSize + 3) / 4;
    const Side outside = padding();
    const Integers start = load(line.start);
    const int64_t input_width = stencil_.input.width;
    const int64_t step = line.sums.step;
    Side weights[kStacks][kSize];
    SPORELING_UNROLL
    for (int i = 0; i < kStacks * kSize; ++i)
      weights[i / kSize][i % kSize] = Sum::weights(load(line.weights + i * kLanes));
    int32_t* to = line.sums.data;
    for (int64_t y = line.rows.begin; y < line.rows.end; ++y) {
      WindowRow rows[kSize];
      SPORELING_UNROLL
      for (int i = 0; i < kSize; ++i) rows[i] = row_of(y, i, line.channel);
      int64_t next = -stencil_.x.pad_begin;
      Side window[kSize][kStacks];
      const auto take = [&](Side(&column)[kStacks]) SPORELING_LAMBDA {
        if (__builtin_expect(static_cast<uint64_t>(next++) >= static_cast<uint64_t>(input_width), 0)) {
          SPORELING_UNROLL
          for (Side& stack : column) stack = outside;
          return;
        }
        column[0] = Sum::data(take_stack<(kSize < 4 ? kSize : 4)>(rows, lanes));
        if constexpr (kStacks > 1) column[1] = Sum::data(take_stack<kSize - 4>(rows + 4, lanes));
      };
      SPORELING_UNROLL
      for (int i = kStride; i < kSize; ++i) take(window[i]);
      for (int64_t left = stencil_.width; left > 0; --left, to += step) {
        Integers sum = start;
        SPORELING_UNROLL
        for (int i = 0; i < kSize; ++i) {
          if (i + kStride >= kSize) take(window[i]);
          SPORELING_UNROLL
          for (int k = 0; k < kStacks; ++k) {
            if (i + kStride < kSize) window[i][k] = window[(i + kStride) % kSize][k];
            sum = Sum::add(sum, window[i][k], weights[k][i]);
          }
        }
        store(sum, to);
      }
    }
  }

  template <typename Lanes>
  void stack(int64_t y, int64_t channel, const Lanes lanes) const {
    const int64_t left = lesser(stencil_.x.pad_begin, stack_step_);
    const int64_t right = lesser(left + stencil_.input.width, stack_step_);
    for (int64_t first = 0; first < stencil_.y.size; first += 4) {
      WindowRow rows[4];
      SPORELING_UNROLL
      for (int i = 0; i < 4; ++i) rows[i] = row_of(y, first + i, channel);
      Side* const stacks = stacks_ + first / 4 * stack_step_;
      if (kLanes > 1 && first + 1 == stencil_.y.size) {
        for (int64_t x = left; x < right; ++x) stacks[x] = Sum::data(take_stack<1>(rows, lanes));
      } else {
        for (int64_t x = left; x < right; ++x) stacks[x] = Sum::data(take_stack<4>(rows, lanes));
      }
    }
  }

  void sum_stacks(const Line& line, int32_t* to) const {
    constexpr int kPixels = kLanes == 1 ? 1 : kMostPixels;
    const Slide x = stencil_.x;
    const int64_t step = line.sums.step;
    for (int64_t pixel = 0; pixel < stencil_.width; pixel += kPixels) {
      Integers sums[kPixels];
      SPORELING_UNROLL
      for (Integers& sum : sums) sum = load(line.start);
      const int32_t* word = line.weights;
      const Side* stack = stacks_;
      do {
        const auto add_row = [&](const auto& add) SPORELING_LAMBDA {
          const Side* data = stack + pixel * x.stride;
          const int32_t* const row_end = word + x.size * kLanes;
          do {
            const Side weight = Sum::weights(load(word));
            SPORELING_UNROLL
            for (int i = 0; i < kPixels; ++i) sums[i] = add(sums[i], data[i * x.stride], weight);
            data += x.dilation;
          } while ((word += kLanes) != row_end);
        };
#if SPORELING_HAS_AVX2
        if constexpr (!kExtended) {
          // The fifth row of a window is alone in its word.
          if (stencil_.y.size % 4 == 1 && stack + stack_step_ == end()) {
            add_row([](Integers sum, const Side& a, const Side& b)
                        SPORELING_LAMBDA { return Halves::add(sum, a.even, b.even); });
            break;
          }
        }
#endif
        add_row([](Integers sum, const Side& a, const Side& b) SPORELING_LAMBDA { return Sum::add(sum, a, b); });
      } while ((stack += stack_step_) != end());
      SPORELING_UNROLL
      for (int i = 0; i < kPixels; ++i, to += step) store(sums[i], to);
    }
  }

  const ByteStencil& stencil_;
  Side* stacks_;
  int64_t stack_count_;
  int64_t stack_step_;
  uint8_t padding_[kLanes];
  bool is_padded_ = false;  ///< The stacks beside the image are the same for every line.
};

}  // namespace

template <bool kExtended>
void depthwise_bytes(const ByteStencil& stencil, const ByteWeights& weights, const Requantization& requantization,
                     void* scratch) {
  Depthwise<kExtended> depthwise(stencil, requantization.data.zero_point, scratch);
  const int64_t width = stencil.width;
  const int64_t rows_at_once = greater(kPixelsAtOnce / width, 1);
  auto* const sums = reinterpret_cast<int32_t*>(depthwise.end());
  // Zero points differ by channel, and so do the sums of data that they multiply.
  const int64_t at_once = weights.ones != nullptr ? kLanes : kPanelWidth;
  int32_t* const data_sums = weights.ones != nullptr ? sums + (rows_at_once * width + kMostPixels) * kLanes : nullptr;
  for (int64_t first = 0; first < stencil.channels; first += at_once) {
    const Range channels = {first, lesser(first + at_once, stencil.channels)};
    const int64_t pitch = parts_of(channels.size(), kLanes) * kLanes;
    const Finisher finisher(requantization, weights, stencil.output, channels, Dot<kExtended>::kShift);
    for (int64_t top = 0; top < stencil.rows.size(); top += rows_at_once) {
      const Range rows = {stencil.rows.begin + top, lesser(stencil.rows.begin + top + rows_at_once, stencil.rows.end)};
      for (int64_t i = 0; i < pitch; i += kLanes)
        depthwise.convolve({rows,
                            first + i,
                            weights.words + (first + i) * depthwise.words(),
                            finisher.starts() + i,
                            {sums + i, pitch}});
      if (data_sums != nullptr) depthwise.convolve({rows, first, weights.ones, kZeros, {data_sums, kLanes}});
      finisher.finish(sums, {top * width, (top + rows.size()) * width}, data_sums);
    }
  }
}

template void depthwise_bytes<false>(const ByteStencil&, const ByteWeights&, const Requantization&, void*);
#if SPORELING_HAS_AVX2 || HWY_ARCH_ARM_A64
template void depthwise_bytes<true>(const ByteStencil&, const ByteWeights&, const Requantization&, void*);
#endif

}  // namespace sporeling::kernels::SPORELING_ISA
