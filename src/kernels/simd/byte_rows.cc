#include "kernels/simd/entry_points.h"
#include "kernels/simd/finisher.h"

// The elementwise kernels that read or write bytes.

namespace sporeling::kernels::SPORELING_ISA {
namespace {

/// As one row, if none of the operands has gaps.
template <typename... Steps>
SPORELING_INLINE Extent joined(Extent extent, Steps... steps) {
  return ((steps == extent.columns) && ...) ? Extent{1, extent.rows * extent.columns} : extent;
}

#if SPORELING_HAS_AVX512
void look_up_by_permutes(ConstByteRows input, ByteRows output, Extent extent, const uint8_t* table) {
  for (int64_t row = 0; row < extent.rows; ++row) {
    for (int64_t column = 0; column < extent.columns; column += 64) {
      const __mmask64 lanes = _bzhi_u64(~uint64_t{0}, lesser(extent.columns - column, 64));
      _mm512_mask_storeu_epi8(output[row] + column, lanes,
                              entries_at(_mm512_maskz_loadu_epi8(lanes, input[row] + column), table));
    }
  }
}
#endif

#if SPORELING_HAS_AVX2
/// Does each row's whole pieces of 16 bytes, two at a time. A shuffle gives 0 for a negative index, so the differences
/// between successive sixteenths of the table add up to the entry.
void look_up_by_shuffles(ConstByteRows input, ByteRows output, Extent extent, const uint8_t* table) {
  const auto piece = [](const uint8_t* from)
                         SPORELING_LAMBDA { return _mm_loadu_si128(reinterpret_cast<const __m128i*>(from)); };
  __m256i differences[16];
  for (int64_t i = 0; i < 16; ++i) {
    const __m128i before = i % 8 == 0 ? _mm_setzero_si128() : piece(table + 16 * (i - 1));
    differences[i] = _mm256_broadcastsi128_si256(piece(table + 16 * i) ^ before);
  }
  int64_t row = 0;
  int64_t column = 0;
  for (int64_t left = extent.rows * (extent.columns / 16); left > 0; left -= 2) {
    __m128i pieces[2];
    __m128i* to[2];
    SPORELING_UNROLL
    for (int i = 0; i < 2; ++i) {
      pieces[i] = piece(input[row] + column);
      to[i] = reinterpret_cast<__m128i*>(output[row] + column);
      if (left > 1 && (column += 16) + 16 > extent.columns) ++row, column = 0;
    }
    const __m256i bytes = _mm256_set_m128i(pieces[1], pieces[0]);
    __m256i index = bytes & _mm256_set1_epi8(0x7F);
    __m256i low = _mm256_setzero_si256();
    __m256i high = low;
    SPORELING_UNROLL
    for (int i = 0; i < 8; ++i, index = _mm256_subs_epi8(index, _mm256_set1_epi8(16))) {
      low ^= _mm256_shuffle_epi8(differences[i], index);
      high ^= _mm256_shuffle_epi8(differences[8 + i], index);
    }
    const __m256i entries = _mm256_blendv_epi8(low, high, bytes);
    _mm_storeu_si128(to[0], _mm256_castsi256_si128(entries));
    _mm_storeu_si128(to[1], _mm256_extracti128_si256(entries, 1));
  }
}
#endif

}  // namespace

void quantize(ConstRows input, ByteRows output, Extent extent, float step, const Rounding& rounding) {
  const bool rounds_away = rounding.rounds_away;
  map_to_bytes(output, joined(extent, input.step, output.step), rounding, nullptr,
               [=](int64_t row, int64_t column, const auto& lanes) SPORELING_LAMBDA {
                 Vector steps = lanes.load(input[row] + column) / splat(step);
                 steps = hn::IfThenElse(steps > splat(-256), steps, splat(-256));
                 // The float just below a half, so that the sum does not round up by itself.
                 return rounds_away ? hn::Trunc(steps + hn::CopySign(splat(0.5F - 0x1p-25F), steps)) : steps;
               });
}

void dequantize(ConstByteRows input, Rows output, Extent extent, Scale scale) {
  extent = joined(extent, input.step, output.step);
  for (int64_t row = 0; row < extent.rows; ++row) {
    for_each_byte_vector(extent.columns, [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
      const Integers steps = lanes.widen(input[row] + column) - splat_integer(scale.zero_point);
      lanes.store(to_floats(steps) * splat(scale.scale), output[row] + column);
    });
  }
}

void look_up(ConstByteRows input, ByteRows output, Extent extent, const uint8_t* table) {
  extent = joined(extent, input.step, output.step);
#if SPORELING_HAS_AVX512
  if (has_byte_permutes()) return look_up_by_permutes(input, output, extent, table);
#endif
#if SPORELING_HAS_AVX2
  look_up_by_shuffles(input, output, extent, table);
  if (extent.columns % 16 == 0) return;
#endif
  for (int64_t row = 0; row < extent.rows; ++row) {
    const uint8_t* from = input[row];
    uint8_t* to = output[row];
    int64_t column = SPORELING_HAS_AVX2 ? extent.columns / 16 * 16 : 0;
#if HWY_ARCH_ARM_A64
    for (; column + 16 <= extent.columns; column += 16) {
      uint8x16_t entries = vdupq_n_u8(0);
      SPORELING_UNROLL
      for (int first = 0; first < 256; first += 64)
        entries = vqtbx4q_u8(entries, vld1q_u8_x4(table + first), vsubq_u8(vld1q_u8(from + column), vdupq_n_u8(first)));
      vst1q_u8(to + column, entries);
    }
#endif
    _Pragma("GCC unroll 8") for (; column < extent.columns; ++column) to[column] = table[from[column]];
  }
}

void add_bytes(ConstByteRows a, ConstByteRows b, ByteRows output, Extent extent, const ByteSum& sum) {
  extent = joined(extent, a.step, b.step, output.step);
  const ByteSum::Term left = sum.terms[0];
  const ByteSum::Term right = sum.terms[1];
  const auto centred = [](const uint8_t* from, const ByteSum::Term& term, const auto& lanes)
                           SPORELING_LAMBDA { return lanes.widen(from) - splat_integer(term.zero_point); };
  if (sum.is_fixed) {
    const auto times = [](Integers x, FixedFactor factor) SPORELING_LAMBDA {
      return times_fixed(x, splat_integer(factor.multiplier), splat_integer(factor.shift));
    };
    return map_to_bytes(
        output, extent, sum.rounding, nullptr,
        [=, fixed = sum.fixed](int64_t row, int64_t column, const auto& lanes) SPORELING_LAMBDA {
          return times(times(centred(a[row] + column, left, lanes) * splat_integer(left.room), left.fixed) +
                           times(centred(b[row] + column, right, lanes) * splat_integer(right.room), right.fixed),
                       fixed);
        });
  }
  const Vector left_factor = splat(left.factor);
  const Vector right_factor = splat(right.factor);
  map_to_bytes(output, extent, sum.rounding, nullptr,
               [=](int64_t row, int64_t column, const auto& lanes) SPORELING_LAMBDA {
                 return fused(to_floats(centred(a[row] + column, left, lanes)), left_factor,
                              to_floats(centred(b[row] + column, right, lanes)) * right_factor);
               });
}

void interleave_three(ConstByteRows planes, uint8_t* pixels, int64_t count) {
  const hn::CappedTag<uint8_t, 16> tag;
  constexpr int64_t kBytes = hn::MaxLanes(tag);
  int64_t x = 0;
  for (; x + kBytes <= count; x += kBytes)
    hn::StoreInterleaved3(hn::LoadU(tag, planes[0] + x), hn::LoadU(tag, planes[1] + x), hn::LoadU(tag, planes[2] + x),
                          tag, pixels + 3 * x);
  for (int64_t i = 3 * x; i < 3 * count; ++i) pixels[i] = planes[i % 3][i / 3];
}

void scale_bytes(ConstByteRows input, Destination output, Extent extent, const float* scales,
                 const Requantization& requantization) {
  constexpr int64_t kRows = 64;
  alignas(64) int32_t sums[kRows * kPanelWidth];
  const Integers zero_point = splat_integer(requantization.data.zero_point);
  for (int64_t first = 0; first < extent.columns; first += kPanelWidth) {
    const Range columns = {first, lesser(first + kPanelWidth, extent.columns)};
    const Finisher finisher(requantization, {.scales = scales}, output, columns, 0);
    for (int64_t top = 0; top < extent.rows; top += kRows) {
      const Range rows = {top, lesser(top + kRows, extent.rows)};
      int32_t* sum = sums;
      for (int64_t row = rows.begin; row < rows.end; ++row) {
        for_each_byte_vector(columns.size(), [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
          store(lanes.widen(input[row] + first + column) - zero_point, sum);
          sum += kLanes;
        });
      }
      finisher.finish(sums, rows);
    }
  }
}

}  // namespace sporeling::kernels::SPORELING_ISA
