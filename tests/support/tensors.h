#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

#include "base/error.h"
#include "base/tensor.h"
#include "ir/elements.h"

namespace sporeling {

/// `values` are in row-major order, and are converted as `store` converts.
inline Tensor make_tensor(DType dtype, const Shape& shape, const std::vector<double>& values) {
  Tensor tensor({dtype, shape});
  const auto count = static_cast<int64_t>(values.size());
  require(count == tensor.count(), count, " values do not make a ", tensor.type(), " tensor");
  for (int64_t i = 0; i < count; ++i) store(tensor, i, values[i]);
  return tensor;
}

/// Floats are uniform in [-1, 1], signed integers in [-8, 8], unsigned ones in [0, 8], and bools in [0, 1].
inline Tensor random_tensor(const TensorType& type, std::mt19937& random) {
  Tensor tensor(type);
  std::uniform_real_distribution<double> real(-1, 1);
  std::uniform_int_distribution<int> whole(is_signed_integer(type.dtype) ? -8 : 0, is_integer(type.dtype) ? 8 : 1);
  for (int64_t i = 0, count = tensor.count(); i < count; ++i) {
    store<double>(tensor, i, is_float(type.dtype) ? real(random) : whole(random));
  }
  return tensor;
}

inline std::vector<double> values_of(const Tensor& tensor) { return load_all<double>(tensor); }

/// The L2 norm of the difference over that of `expected`, taken over the finite elements. Infinite if the shapes
/// differ, or if a NaN or an infinity in either has no match in the other.
inline double relative_error(const Tensor& actual, const Tensor& expected) {
  constexpr double kMismatch = std::numeric_limits<double>::infinity();
  if (actual.shape() != expected.shape()) return kMismatch;
  double difference = 0;
  double norm = 0;
  for (int64_t i = 0, count = expected.count(); i < count; ++i) {
    const auto got = load<double>(actual, i);
    const auto wanted = load<double>(expected, i);
    if (std::isfinite(got) && std::isfinite(wanted)) {
      difference += (got - wanted) * (got - wanted);
      norm += wanted * wanted;
    } else if (got != wanted && !(std::isnan(got) && std::isnan(wanted))) {
      return kMismatch;
    }
  }
  return difference == 0 ? 0 : std::sqrt(difference / norm);
}

}  // namespace sporeling
