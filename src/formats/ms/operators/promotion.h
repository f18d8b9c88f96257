#pragma once

#include <array>

#include "ir/composer.h"

namespace sporeling::ms {

/// Both in one type: a float's before an integer's, a tensor's before a plain number's, and otherwise the wider.
inline std::array<ValueId, 2> promoted(const Composer& c, ValueId a, ValueId b) {
  const auto weight = [&](ValueId x) {
    const DType dtype = c.dtype(x);
    return std::array<size_t, 3>{is_float(dtype)         ? 2U
                                 : dtype != DType::kBool ? 1U
                                                         : 0U,
                                 c.is_constant(x) && c.rank(x) == 0 ? 0U : 1U, size_of(dtype)};
  };
  const DType dtype = c.dtype(weight(a) < weight(b) ? b : a);
  return {c.cast(a, dtype), c.cast(b, dtype)};
}

}  // namespace sporeling::ms
