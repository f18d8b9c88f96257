#pragma once

#include <optional>

#include "runtime/byte_source.h"
#include "runtime/lowering.h"

namespace sporeling {

// What the steps that read or write bytes find in the graph.

/// The one element of a value, which may be known only in a run.
class Number {
 public:
  Number() = default;
  Number(Lowering& lowering, ValueId value);

  double in(const Frame& frame) const;
  Address address() const { return address_; }

 private:
  double known_ = 1;
  Address address_;
  DType dtype_ = DType::kF32;
};

struct RunScale {
  RunScale() = default;
  RunScale(Lowering& lowering, ValueId scale_value, ValueId zero_value)
      : scale(lowering, scale_value), zero_point(lowering, zero_value) {}

  kernels::Scale in(const Frame& frame) const;
  void describe(StepNeeds& needs) const {
    needs.touched.insert(needs.touched.end(), {scale.address(), zero_point.address()});
  }

  Number scale;
  Number zero_point;
};

/// A Quantize to unsigned bytes by a constant step, with any clamp before it.
struct Rounded {
  void clamp_first(const UnaryFunction& clamp);

  ValueId result = kNoValue;
  float step = 1;
  kernels::Rounding rounding;
};

/// None unless that is all that becomes of `value`.
std::optional<Rounded> rounding_after(const Lowering& lowering, ValueId value);

/// None unless it is one that the kernels take.
std::optional<kernels::FixedFactor> fixed_factor(double real);

/// The sum of two tensors of bytes of one shape, as bytes.
struct SumOfBytes {
  std::array<ValueId, 2> terms;
  ValueId result = kNoValue;
  kernels::ByteSum sum;
};

/// `value` is the Add, of real numbers or in TFLite's fixed point.
std::optional<SumOfBytes> sum_of_bytes(const Lowering& lowering, ValueId value);

/// Absorbs the nodes after `first` up to `last`, each of which is the only user of the one before.
void absorb_through(Lowering& lowering, ValueId first, ValueId last);

}  // namespace sporeling
