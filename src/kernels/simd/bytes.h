#pragma once

#include "kernels/byte_arguments.h"
#include "kernels/simd/vector.h"

// Vectors of int32, and the way between them and bytes.

#define SPORELING_HAS_AVX2 (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2)
#if HWY_ARCH_X86 && !SPORELING_HAS_AVX2
#include <xmmintrin.h>
#endif

namespace sporeling::kernels::SPORELING_ISA {

using IntegerTag = hn::RebindToSigned<Tag>;
using Integers = hn::Vec<IntegerTag>;

SPORELING_INLINE Integers splat_integer(int32_t value) { return hn::Set(IntegerTag(), value); }
SPORELING_INLINE Integers load(const int32_t* from) { return hn::LoadU(IntegerTag(), from); }
SPORELING_INLINE void store(Integers value, int32_t* to) { hn::StoreU(value, IntegerTag(), to); }
SPORELING_INLINE Vector to_floats(Integers value) { return hn::ConvertTo(Tag(), value); }

/// As fmaf, which MinGW rounds twice. An inexact sum is given an odd last bit, so that it rounds to float as the true
/// one.
[[gnu::noinline]] inline float fused_in_doubles(float a, float b, float c) {
  const double product = double{a} * b;
  const double sum = product + c;
  const double part = sum - product;
  const double lost = (product - (sum - part)) + (c - part);
  auto bits = __builtin_bit_cast(int64_t, sum);
  if ((lost > 0 || lost < 0) && bits % 2 == 0) bits += (lost > 0) == (sum > 0) ? 1 : -1;
  return static_cast<float>(__builtin_bit_cast(double, bits));
}

/// Rounded once on every instruction set, the baseline included.
SPORELING_INLINE Vector fused(Vector a, Vector b, Vector c) {
  if constexpr (kLanes == 1) return splat(fused_in_doubles(hn::GetLane(a), hn::GetLane(b), hn::GetLane(c)));
  return hn::MulAdd(a, b, c);
}

/// Halves go to the even neighbour. Anything below the range of int32 gives its lowest value.
SPORELING_INLINE Integers nearest(Vector x) {
#if SPORELING_HAS_AVX512
  return {_mm512_maskz_cvtps_epi32(0xFFFF, x.raw)};
#elif SPORELING_HAS_AVX2
  return {_mm256_cvtps_epi32(x.raw)};
#elif HWY_ARCH_X86
  return splat_integer(_mm_cvtss_si32(_mm_set_ss(hn::GetLane(x))));
#else
  return Integers(vcvtnq_s32_f32(x.raw));
#endif
}

/// `(x * multiplier + 2^30) >> (31 + kMore)`, where `kMore` is 0 or 1.
template <int kMore>
SPORELING_INLINE Integers high_product(Integers x, Integers multiplier) {
#if SPORELING_HAS_AVX2
  const hn::Repartition<uint64_t, IntegerTag> pairs;
  const auto product = [&](Integers a, Integers b) {
    return hn::BitCast(pairs, hn::MulEven(a, b)) + hn::Set(pairs, 1 << 30);
  };
  auto even = product(x, multiplier);
  auto odd = product(hn::DupOdd(x), hn::DupOdd(multiplier));
  if constexpr (kMore == 0) {
    even += even;
    odd += odd;
  }
  return hn::OddEven(hn::BitCast(IntegerTag(), odd), hn::DupOdd(hn::BitCast(IntegerTag(), even)));
#elif HWY_ARCH_X86
  return splat_integer(
      static_cast<int32_t>((int64_t{hn::GetLane(x)} * hn::GetLane(multiplier) + (1 << 30)) >> (31 + kMore)));
#else
  return hn::ShiftRight<kMore>(Integers(vqrdmulhq_s32(x.raw, multiplier.raw)));
#endif
}

/// x times `multiplier * 2^-(31 + shift)`, with the two roundings of TFLite's reference kernels.
SPORELING_INLINE Integers times_fixed(Integers x, Integers multiplier, Integers shift) {
  const Integers high = high_product<0>(x, multiplier);
  const Integers mask = hn::Not(splat_integer(-1) << shift);
  const Integers half = hn::ShiftRight<1>(mask) - hn::ShiftRight<31>(high);
  return (high >> shift) - hn::VecFromMask(IntegerTag(), (high & mask) > half);
}

/// As `Whole`, with bytes too.
struct WholeBytes : Whole {
  SPORELING_INLINE static Integers widen(const uint8_t* from) {
    return hn::PromoteTo(IntegerTag(), hn::LoadU(hn::Rebind<uint8_t, Tag>(), from));
  }
  static constexpr int64_t count = kLanes;  // NOLINT(readability-identifier-naming): it stands for a member.
};

struct PartBytes : Part {
  SPORELING_INLINE explicit PartBytes(int64_t lanes) : Part(lanes), count(lanes) {}

#if SPORELING_HAS_AVX512
  SPORELING_INLINE Integers widen(const uint8_t* from) const {
    return {_mm512_maskz_cvtepu8_epi32(0xFFFF, _mm_maskz_loadu_epi8((1 << count) - 1, from))};
  }
#else
  [[gnu::noinline]] Integers widen(const uint8_t* from) const {
    uint8_t lanes[kLanes] = {};
    for (int64_t i = 0; i < lesser(count, kLanes); ++i) lanes[i] = from[i];
    return WholeBytes::widen(lanes);
  }
#endif

  int64_t count;
};

/// As `for_each_vector`.
template <typename Body>
SPORELING_INLINE void for_each_byte_vector(int64_t columns, const Body& body) {
  int64_t column = 0;
  for (; column + kLanes <= columns; column += kLanes) body(column, WholeBytes());
  if constexpr (kLanes > 1) {
    if (column < columns) body(column, PartBytes(columns - column));
  }
}

#if SPORELING_HAS_AVX512
/// Ice Lake and Zen 4 can look up a whole vector of bytes. The instruction is written out, as the dot products are.
SPORELING_INLINE bool has_byte_permutes() { return __builtin_cpu_supports("avx512vbmi"); }

SPORELING_INLINE __m512i entries_at(__m512i places, const uint8_t* table) {
  __m512i halves[] = {places, places};
  SPORELING_UNROLL
  for (int64_t i = 0; i < 2; ++i)
    asm("vpermi2b %2, %1, %0"
        : "+v"(halves[i])
        : "v"(_mm512_loadu_si512(table + 128 * i)), "vm"(_mm512_loadu_si512(table + 128 * i + 64)));
  return _mm512_mask_blend_epi8(_mm512_movepi8_mask(places), halves[0], halves[1]);
}
#else
constexpr bool has_byte_permutes() { return false; }
#endif

/// Makes bytes of four vectors at once, which fill one.
class Packer {
 public:
  static constexpr int kVectors = 4;

  /// The bytes then go through `table`, which must be null unless `has_byte_permutes`.
  SPORELING_INLINE Packer(const Rounding& rounding, const uint8_t* table)
      : table_(table),
        tie_breaker_(splat(rounding.rounds_away ? 1 + 0x1p-23F : 1)),
        most_(splat(static_cast<float>(rounding.high - rounding.zero_point))),
#if SPORELING_HAS_AVX2 || HWY_ARCH_ARM_A64
        zero_point_(hn::Set(HalfTag(), static_cast<int16_t>(rounding.zero_point))),
        low_(hn::Set(ByteTag(), rounding.low)),
#else
        zero_point_(rounding.zero_point),
        low_(rounding.low),
#endif
        most_integer_(splat_integer(rounding.high - rounding.zero_point)) {
  }

  /// Each of these gives what `store` takes, from a number of steps.
  SPORELING_INLINE Integers bounded(Vector steps) const { return nearest(hn::Min(steps * tie_breaker_, most_)); }
  SPORELING_INLINE Integers bounded(Integers steps) const { return hn::Min(steps, most_integer_); }

  /// Writes the first `count` lanes of each vector to its own place.
  SPORELING_INLINE void store(const Integers (&steps)[kVectors], uint8_t* const (&to)[kVectors], int64_t count) const {
#if SPORELING_HAS_AVX512
    const __m512i bytes = packed(steps);
    const __m128i quarters[] = {
        _mm512_maskz_extracti32x4_epi32(0xF, bytes, 0), _mm512_maskz_extracti32x4_epi32(0xF, bytes, 1),
        _mm512_maskz_extracti32x4_epi32(0xF, bytes, 2), _mm512_maskz_extracti32x4_epi32(0xF, bytes, 3)};
    SPORELING_UNROLL
    for (int i = 0; i < kVectors; ++i) {
      count == kLanes ? _mm_storeu_si128(reinterpret_cast<__m128i*>(to[i]), quarters[i])
                      : _mm_mask_storeu_epi8(to[i], (1 << count) - 1, quarters[i]);
    }
#else
    uint8_t bytes[kVectors * kLanes];
    store(steps, bytes);
    SPORELING_UNROLL
    for (int i = 0; i < kVectors; ++i) __builtin_memcpy(to[i], bytes + i * kLanes, count);
#endif
  }

  /// Writes them one after another.
  SPORELING_INLINE void store(const Integers (&steps)[kVectors], uint8_t* to) const {
#if SPORELING_HAS_AVX2 || HWY_ARCH_ARM_A64
    const auto bytes = packed(steps);
    __builtin_memcpy(to, &bytes, sizeof bytes);
#else
    for (int i = 0; i < kVectors; ++i) to[i] = greater(int64_t{hn::GetLane(steps[i])} + zero_point_, low_);
#endif
  }

 private:
#if SPORELING_HAS_AVX512
  SPORELING_INLINE __m512i packed(const Integers (&x)[kVectors]) const {
    const __m512i bytes =
        _mm512_packus_epi16(_mm512_adds_epi16(_mm512_packs_epi32(x[0].raw, x[1].raw), zero_point_.raw),
                            _mm512_adds_epi16(_mm512_packs_epi32(x[2].raw, x[3].raw), zero_point_.raw));
    const __m512i ordered =
        _mm512_maskz_permutexvar_epi32(0xFFFF, _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15),
                                       _mm512_max_epu8(bytes, low_.raw));
    return table_ != nullptr ? entries_at(ordered, table_) : ordered;
  }
#elif SPORELING_HAS_AVX2
  SPORELING_INLINE __m256i packed(const Integers (&x)[kVectors]) const {
    const __m256i bytes =
        _mm256_packus_epi16(_mm256_adds_epi16(_mm256_packs_epi32(x[0].raw, x[1].raw), zero_point_.raw),
                            _mm256_adds_epi16(_mm256_packs_epi32(x[2].raw, x[3].raw), zero_point_.raw));
    return _mm256_permutevar8x32_epi32(_mm256_max_epu8(bytes, low_.raw), _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
  }
#elif HWY_ARCH_ARM_A64
  SPORELING_INLINE uint8x16_t packed(const Integers (&x)[kVectors]) const {
    const int16x8_t first = vqaddq_s16(vqmovn_high_s32(vqmovn_s32(x[0].raw), x[1].raw), zero_point_.raw);
    const int16x8_t second = vqaddq_s16(vqmovn_high_s32(vqmovn_s32(x[2].raw), x[3].raw), zero_point_.raw);
    return vmaxq_u8(vqmovun_high_s16(vqmovun_s16(first), second), low_.raw);
  }
#endif

  [[maybe_unused]] const uint8_t* table_;
  Vector tie_breaker_;  ///< Makes an exact half a little more, if `nearest` is to take it away from zero.
  Vector most_;
#if SPORELING_HAS_AVX2 || HWY_ARCH_ARM_A64
  using HalfTag = hn::Repartition<int16_t, Tag>;
  using ByteTag = hn::Repartition<uint8_t, Tag>;
  hn::Vec<HalfTag> zero_point_;
  hn::Vec<ByteTag> low_;
#else
  int32_t zero_point_;
  int32_t low_;
#endif
  Integers most_integer_;
};

/// Sets each vector of `output` from `steps(row, column, lanes)`, which may read that same vector. The table is as
/// `Packer` takes it.
template <typename Steps>
SPORELING_INLINE void map_to_bytes(ByteRows output, Extent extent, const Rounding& rounding, const uint8_t* table,
                                   const Steps& steps) {
  constexpr int kAtOnce = Packer::kVectors;
  const Packer packer(rounding, table);
  const int64_t wide = kLanes == 1 ? 0 : extent.columns / (kAtOnce * kLanes) * (kAtOnce * kLanes);
  Integers values[kAtOnce];
  for (int64_t row = 0; row < extent.rows && wide > 0; ++row) {
    for (int64_t column = 0; column < wide; column += kAtOnce * kLanes) {
      SPORELING_UNROLL
      for (int i = 0; i < kAtOnce; ++i) values[i] = packer.bounded(steps(row, column + i * kLanes, WholeBytes()));
      packer.store(values, output[row] + column);
    }
  }
  // The columns that are left go down four rows at a time. At a ragged end the last row is repeated.
  int64_t column = wide;
  const int64_t tall = kLanes == 1 ? 0 : extent.rows / kAtOnce * kAtOnce;
  uint8_t* to[kAtOnce];
  for (; column + kLanes <= extent.columns && tall > 0; column += kLanes) {
    for (int64_t first = 0; first < tall; first += kAtOnce) {
      SPORELING_UNROLL
      for (int i = 0; i < kAtOnce; ++i) {
        values[i] = packer.bounded(steps(first + i, column, WholeBytes()));
        to[i] = output[first + i] + column;
      }
      packer.store(values, to, kLanes);
    }
  }
  for (int64_t next = tall < extent.rows ? wide : column; next < extent.columns; next += kLanes) {
    const PartBytes lanes(lesser(extent.columns - next, kLanes));
    for (int64_t first = next < column ? tall : 0; first < extent.rows; first += kAtOnce) {
      for (int i = 0; i < kAtOnce; ++i) {
        const int64_t row = lesser(first + i, extent.rows - 1);
        values[i] = packer.bounded(steps(row, next, lanes));
        to[i] = output[row] + next;
      }
      packer.store(values, to, lanes.count);
    }
  }
}

}  // namespace sporeling::kernels::SPORELING_ISA
