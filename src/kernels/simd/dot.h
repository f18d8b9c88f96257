#pragma once

#include "kernels/simd/bytes.h"

namespace sporeling::kernels::SPORELING_ISA {

inline constexpr int32_t kZeros[kLanes] = {};

#if SPORELING_HAS_AVX2
using HalfTag = hn::Repartition<int16_t, Tag>;

/// As `Dot`, for the two products of each lane's 16-bit halves.
struct Halves {
  static constexpr int kRegistersEach = 1;
  static constexpr int kSpareRegisters = 2;

  using Side = Integers;
  SPORELING_INLINE static Side data(Integers words) { return words; }
  SPORELING_INLINE static Side weights(Integers words) { return words; }
  SPORELING_INLINE static Integers add(Integers sum, Side a, Side b) {
    // Written out, or the compiler would make all the products first, and spill them.
    Integers product;
    asm("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0" : "+v"(sum.raw), "=&v"(product.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
  }
};

/// The even bytes of some words of data if `half` is 0, and the odd ones if it is 1. `lanes` is a `Whole` or a `Part`.
SPORELING_INLINE Integers load_half(const uint8_t* from, int half, const auto& lanes) {
  const Integers words = hn::BitCast(IntegerTag(), lanes.load(reinterpret_cast<const float*>(from)));
  return (half == 0 ? words : hn::ShiftRight<8>(words)) & splat_integer(0x00FF00FF);
}
#endif

/// Adds to each lane the four products of its bytes of data, which have no sign, and of weights. No product or pair of
/// products is ever held to 16 bits. Each side is first put into the form that the instructions take.
template <bool kExtended>
struct Dot {
  /// What is taken from each byte of data.
  static constexpr int32_t kShift = 0;
  static constexpr int kRegistersEach = 2;
  static constexpr int kSpareRegisters = 4;

#if SPORELING_HAS_AVX2
  /// Each has two 16-bit halves in a lane.
  struct Side {
    Integers even;
    Integers odd;
  };
  SPORELING_INLINE static Side data(Integers words) {
    const auto halves = hn::BitCast(hn::RebindToUnsigned<HalfTag>(), words);
    return {words & splat_integer(0x00FF00FF), hn::BitCast(IntegerTag(), hn::ShiftRight<8>(halves))};
  }
  SPORELING_INLINE static Side weights(Integers words) {
    const auto odd_of = [](Integers x) SPORELING_LAMBDA {
      return hn::BitCast(IntegerTag(), hn::ShiftRight<8>(hn::BitCast(HalfTag(), x)));
    };
    return {odd_of(hn::ShiftLeft<8>(words)), odd_of(words)};
  }
  SPORELING_INLINE static Integers add(Integers sum, const Side& a, const Side& b) {
    return Halves::add(Halves::add(sum, a.even, b.even), a.odd, b.odd);
  }
#elif HWY_ARCH_X86
  using Side = int32_t;
  SPORELING_INLINE static Side data(Integers words) { return hn::GetLane(words); }
  SPORELING_INLINE static Side weights(Integers words) { return hn::GetLane(words); }
  SPORELING_INLINE static Integers add(Integers sum, Side a, Side b) {
    int32_t total = 0;
    for (int shift = 0; shift < 32; shift += 8)
      total += static_cast<uint8_t>(a >> shift) * static_cast<int8_t>(b >> shift);
    return sum + splat_integer(total);
  }
#else
  /// The lanes' first bytes and then their second, and likewise their third and fourth.
  struct Side {
    int16x8_t early;
    int16x8_t late;
  };
  SPORELING_INLINE static uint8x16_t by_place(Integers words) {
    return vqtbl1q_u8(vreinterpretq_u8_s32(words.raw),
                      uint8x16_t{0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15});
  }
  SPORELING_INLINE static Side data(Integers words) {
    const uint8x16_t bytes = by_place(words);
    return {vreinterpretq_s16_u16(vmovl_u8(vget_low_u8(bytes))), vreinterpretq_s16_u16(vmovl_high_u8(bytes))};
  }
  SPORELING_INLINE static Side weights(Integers words) {
    const int8x16_t bytes = vreinterpretq_s8_u8(by_place(words));
    return {vmovl_s8(vget_low_s8(bytes)), vmovl_high_s8(bytes)};
  }
  SPORELING_INLINE static Integers add(Integers sum, const Side& a, const Side& b) {
    const int32x4_t early =
        vmlal_high_s16(vmlal_s16(sum.raw, vget_low_s16(a.early), vget_low_s16(b.early)), a.early, b.early);
    return Integers(vmlal_high_s16(vmlal_s16(early, vget_low_s16(a.late), vget_low_s16(b.late)), a.late, b.late));
  }
#endif
};

// The instructions are written out, so that the compiler need not be told of an extension that it could use anywhere.
#if SPORELING_HAS_AVX2 || HWY_ARCH_ARM_A64
template <>
struct Dot<true> {
  static constexpr int32_t kShift = HWY_ARCH_ARM_A64 ? 128 : 0;  // Arm's takes signs on both sides or on neither.
  static constexpr int kRegistersEach = 1;
  static constexpr int kSpareRegisters = 1;

  using Side = Integers;
  SPORELING_INLINE static Side data(Integers words) { return kShift != 0 ? words ^ splat_integer(~0x7F7F7F7F) : words; }
  SPORELING_INLINE static Side weights(Integers words) { return words; }
  SPORELING_INLINE static Integers add(Integers sum, Side a, Side b) {
#if SPORELING_HAS_AVX512
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
#elif SPORELING_HAS_AVX2
    asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum.raw) : "x"(a.raw), "x"(b.raw));
#else
    asm(".arch armv8.2-a+crypto+dotprod\n\tsdot %0.4s, %1.16b, %2.16b" : "+w"(sum.raw) : "w"(a.raw), "w"(b.raw));
#endif
    return sum;
  }
};
#endif

}  // namespace sporeling::kernels::SPORELING_ISA
