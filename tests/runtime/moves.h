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
  int64_t most_elements = 0;   ///< A move makes no value much larger.
  std::vector<Symbol> values;  ///< What the moves so far gave.

  int any_axis(const Symbol& x) const { return static_cast<int>(random.below(x.rank())); }
  /// How many times larger than `x` a value may be.
  int64_t room(const Symbol& x) const { return most_elements / std::max<int64_t>(x.count(), 1); }

  /// An earlier value of that type, or a constant, or an input that may lie in memory in another order.
  Symbol operand(const Shape& shape, DType dtype = DType::kF32);
  /// An operand that broadcasts to `shape`.
  Symbol partner(const Shape& shape, DType dtype = DType::kF32);
};

using Move = Symbol (*)(Draft& draft, const Symbol& x);

// For any type. These keep the rank.
Symbol transpose(Draft& draft, const Symbol& x);
Symbol slice(Draft& draft, const Symbol& x);
Symbol concatenate(Draft& draft, const Symbol& x);
Symbol pad(Draft& draft, const Symbol& x);
Symbol select(Draft& draft, const Symbol& x);

// For any type. These may change the rank.
Symbol reshape(Draft& draft, const Symbol& x);
Symbol broadcast(Draft& draft, const Symbol& x);
Symbol gather(Draft& draft, const Symbol& x);
/// A cast, comparison, rounding or sum whose result is the same in any order and on any CPU.
Symbol exact_arithmetic(Draft& draft, const Symbol& x);

// For float32. These keep the rank.
Symbol activate(Draft& draft, const Symbol& x);
Symbol arithmetic(Draft& draft, const Symbol& x);
Symbol reduce(Draft& draft, const Symbol& x);
Symbol normalize(Draft& draft, const Symbol& x);
Symbol resize(Draft& draft, const Symbol& x);
/// Any of a scale, a shift, a residual and an activation, with the constants along `axis`.
Symbol epilogue(Draft& draft, const Symbol& x, int axis);

// For float32 of any rank.
Symbol multiply(Draft& draft, const Symbol& x);
Symbol attend(Draft& draft, const Symbol& x);

// For float32 [batch, channels, spatial...], which they keep to.
Symbol convolve(Draft& draft, const Symbol& x);
Symbol convolve_depthwise(Draft& draft, const Symbol& x);
Symbol pool(Draft& draft, const Symbol& x);
Symbol batch_norm(Draft& draft, const Symbol& x);
Symbol squeeze_and_excite(Draft& draft, const Symbol& x);
Symbol shuffle_channels(Draft& draft, const Symbol& x);
/// Convolutions and pools side by side, joined on any axis.
Symbol branch(Draft& draft, const Symbol& x);

}  // namespace sporeling::moves
