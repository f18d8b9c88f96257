#pragma once

#include <cmath>
#include <cstdint>

#include "base/functions.h"
#include "ir/elements.h"

// Arithmetic on wide values as base/functions.h defines it, for every pair of values.

namespace sporeling {

/// The type in which sums and products of `T` are defined: integers of either sign wrap round alike as `uint64_t`.
template <Wide T>
using Wrapping = std::conditional_t<std::same_as<T, double>, double, uint64_t>;

template <Wide T>
T plus(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b));
}

template <Wide T>
T minus(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) - static_cast<Wrapping<T>>(b));
}

template <Wide T>
T times(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b));
}

template <Wide T>
bool is_nan(T value) {
  if constexpr (std::same_as<T, double>) return std::isnan(value);
  return false;
}

template <Wide T>
T least(T a, T b) {
  return b < a || is_nan(b) ? b : a;
}

template <Wide T>
T greatest(T a, T b) {
  return b > a || is_nan(b) ? b : a;
}

template <Wide T>
T accumulate(ReduceKind kind, T total, T value) {
  switch (kind) {
    case ReduceKind::kProduct: return times(total, value);
    case ReduceKind::kMin: return least(total, value);
    case ReduceKind::kMax: return greatest(total, value);
    default: return plus(total, value);
  }
}

/// What `value` becomes as an element of type `dtype`. An infinity gives an integer type's bound.
template <Wide T>
T as_element(DType dtype, double value) {
  uint64_t room = 0;
  const Tensor element = Tensor::borrow({dtype, {}}, &room);
  store(element, 0, value);
  return load<T>(element, 0);
}

}  // namespace sporeling
