#pragma once

#include <vector>

#include "support/sketch.h"

// The moves that random graphs are made of. Each takes any value of the types named, and gives it back if it can do
// nothing with its shape. Those for floats keep values near one in size and have no jumps, so that rounding errors
// stay small however they are combined.

namespace sporeling::moves {

/// A graph in the making.
struct Draft {
  Sketch& sketch;
  Random& random;
  int64_t most_elements = 0;  ///< A move makes no value much larger.
  std::vector<Value> values;  ///< What the moves so far gave.

  int any_axis(const Value& x) const { return static_cast<int>(random.below(x.rank())); }
  /// How many times larger than `x` a value may be.
  int64_t room(const Value& x) const { return most_elements / std::max<int64_t>(x.count(), 1); }

  /// An earlier value of that type, or a constant, or an input that may lie in memory in another order.
  Value operand(const Shape& shape, DType dtype = DType::kF32);
  /// An operand that broadcasts to `shape`.
  Value partner(const Shape& shape, DType dtype = DType::kF32);
};

using Move = Value (*)(Draft& draft, const Value& x);

// For any type. These keep the rank.
Value transpose(Draft& draft, const Value& x);
Value slice(Draft& draft, const Value& x);
Value concatenate(Draft& draft, const Value& x);
Value pad(Draft& draft, const Value& x);
Value select(Draft& draft, const Value& x);

// For any type. These may change the rank.
Value reshape(Draft& draft, const Value& x);
Value broadcast(Draft& draft, const Value& x);
Value gather(Draft& draft, const Value& x);
/// A cast, comparison, rounding or sum whose result is the same in any order and on any CPU.
Value exact_arithmetic(Draft& draft, const Value& x);

// For float32. These keep the rank.
Value activate(Draft& draft, const Value& x);
Value arithmetic(Draft& draft, const Value& x);
Value reduce(Draft& draft, const Value& x);
Value normalize(Draft& draft, const Value& x);
Value resize(Draft& draft, const Value& x);
/// Any of a scale, a shift, a residual and an activation, with the constants along `axis`.
Value epilogue(Draft& draft, const Value& x, int axis);

// For float32 of any rank.
Value multiply(Draft& draft, const Value& x);
Value attend(Draft& draft, const Value& x);

// For float32 [batch, channels, spatial...], which they keep to.
Value convolve(Draft& draft, const Value& x);
Value convolve_depthwise(Draft& draft, const Value& x);
Value pool(Draft& draft, const Value& x);
Value batch_norm(Draft& draft, const Value& x);
Value squeeze_and_excite(Draft& draft, const Value& x);
Value shuffle_channels(Draft& draft, const Value& x);
/// Convolutions and pools side by side, joined on any axis.
Value branch(Draft& draft, const Value& x);

}  // namespace sporeling::moves
