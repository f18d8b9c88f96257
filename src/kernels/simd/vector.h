#pragma once

#include <hwy/highway.h>

#include <cstdint>

#include "kernels/arguments.h"

// Everything in this folder is compiled once for each instruction set, in the namespace that SPORELING_ISA names. It
// must use no inline function from outside that namespace that the compiler might leave out of line.

#define SPORELING_HAS_AVX512 (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3)
#define SPORELING_UNROLL _Pragma("GCC unroll 32")
#define SPORELING_LAMBDA __attribute__((always_inline))

namespace sporeling::kernels::SPORELING_ISA {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::ScalableTag<float>;
using Vector = hn::Vec<Tag>;

inline constexpr int64_t kLanes = hn::MaxLanes(Tag());
inline constexpr int kRegisters = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64 ? 32 : 16;
inline constexpr float kInfinity = __builtin_inff();

SPORELING_INLINE int64_t lesser(int64_t a, int64_t b) { return a < b ? a : b; }
SPORELING_INLINE int64_t greater(int64_t a, int64_t b) { return a > b ? a : b; }
SPORELING_INLINE int64_t parts_of(int64_t whole, int64_t part) { return (whole + part - 1) / part; }

SPORELING_INLINE Vector zero() { return hn::Zero(Tag()); }
SPORELING_INLINE Vector splat(float value) { return hn::Set(Tag(), value); }
SPORELING_INLINE Vector load(const float* from) { return hn::LoadU(Tag(), from); }
SPORELING_INLINE void store(Vector value, float* to) { hn::StoreU(value, Tag(), to); }
SPORELING_INLINE float sum_of_lanes(Vector value) { return hn::GetLane(hn::SumOfLanes(Tag(), value)); }

/// `x` held to a bound that is a number. Unlike Highway's Max and Min, these keep NaN on every instruction set.
#if HWY_ARCH_ARM_A64
SPORELING_INLINE Vector at_least(Vector x, Vector bound) { return Vector(vmaxq_f32(x.raw, bound.raw)); }
SPORELING_INLINE Vector at_most(Vector x, Vector bound) { return Vector(vminq_f32(x.raw, bound.raw)); }
#elif HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
SPORELING_INLINE Vector at_least(Vector x, Vector bound) { return hn::IfThenElse(x < bound, bound, x); }
SPORELING_INLINE Vector at_most(Vector x, Vector bound) { return hn::IfThenElse(x > bound, bound, x); }
#else
SPORELING_INLINE Vector at_least(Vector x, Vector bound) { return hn::Max(bound, x); }
SPORELING_INLINE Vector at_most(Vector x, Vector bound) { return hn::Min(bound, x); }
#endif

/// NaN if either is.
SPORELING_INLINE Vector maximum(Vector a, Vector b) { return hn::IfThenElse(hn::Eq(b, b), at_least(a, b), b); }
SPORELING_INLINE Vector minimum(Vector a, Vector b) { return hn::IfThenElse(hn::Eq(b, b), at_most(a, b), b); }

/// Reads and writes whole vectors. Loop bodies take this or a `Part`, and so serve for a row's end too.
struct Whole {
  SPORELING_INLINE static Vector load(const float* from) { return hn::LoadU(Tag(), from); }
  SPORELING_INLINE static void store(Vector value, float* to) { hn::StoreU(value, Tag(), to); }
  SPORELING_INLINE static Vector fill_rest(Vector value, Vector /*rest*/) { return value; }
};

/// Reads and writes the first lanes of a vector, and touches no memory past them. The other lanes read as zero.
class Part {
 public:
  SPORELING_INLINE explicit Part(int64_t count) : mask_(hn::FirstN(Tag(), count)), count_(count) {}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  SPORELING_INLINE Vector load(const float* from) const { return hn::MaskedLoad(mask_, Tag(), from); }
  SPORELING_INLINE void store(Vector value, float* to) const { hn::BlendedStore(value, mask_, Tag(), to); }
#else
  [[gnu::noinline]] Vector load(const float* from) const {
    float lanes[kLanes] = {};
    for (int64_t i = 0; i < lesser(count_, kLanes); ++i) lanes[i] = from[i];
    return Whole::load(lanes);
  }
  [[gnu::noinline]] void store(Vector value, float* to) const {
    float lanes[kLanes];
    Whole::store(value, lanes);
    for (int64_t i = 0; i < lesser(count_, kLanes); ++i) to[i] = lanes[i];
  }
#endif
  SPORELING_INLINE Vector fill_rest(Vector value, Vector rest) const { return hn::IfThenElse(mask_, value, rest); }

 private:
  hn::Mask<Tag> mask_;
  [[maybe_unused]] int64_t count_;
};

/// Calls `body(column, lanes)` for each vector of a row, where `lanes` is a `Whole` or a `Part`.
template <typename Body>
SPORELING_INLINE void for_each_vector(int64_t columns, const Body& body) {
  int64_t column = 0;
  for (; column + kLanes <= columns; column += kLanes) body(column, Whole());
  if constexpr (kLanes > 1) {
    if (column < columns) body(column, Part(columns - column));
  }
}

/// A clamp is cheap enough to apply while sums are in registers. Any other activation takes a pass over the result.
struct Activation {
  SPORELING_INLINE explicit Activation(const UnaryFunction* function)
      : clamps(function != nullptr && function->kind == UnaryKind::kClamp),
        low(clamps ? function->alpha : -kInfinity),
        high(clamps ? function->beta : kInfinity),
        later(clamps ? nullptr : function) {}

  SPORELING_INLINE Vector clamp(Vector x) const { return at_most(at_least(x, splat(low)), splat(high)); }

  bool clamps;
  float low;
  float high;
  const UnaryFunction* later;
};

}  // namespace sporeling::kernels::SPORELING_ISA
