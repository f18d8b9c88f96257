#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "ir/elements.h"

// Loops over a run of a tensor's elements. They convert as `load` and `store` do, but reach the commonest types
// directly, since whole weights and whole models pass through them.

namespace sporeling {

inline constexpr int64_t kBlockLength = 256;

/// Room on the stack for a run, so that evaluation need not allocate.
template <Wide T>
class Block {
 public:
  /// The first `length` elements, or all of them if that is fewer.
  std::span<T> up_to(int64_t length) { return std::span(values_).first(std::min(length, kBlockLength)); }

 private:
  std::array<T, kBlockLength> values_;
};

/// Sets `values[i]` to element `first + i * stride`.
template <Wide T>
void load_run(const Tensor& tensor, int64_t first, int64_t stride, std::span<T> values) {
  if (stride == 0 && !values.empty()) return std::fill(values.begin(), values.end(), load<T>(tensor, first));
  if constexpr (std::same_as<T, double>) {
    if (tensor.dtype() == DType::kF32) {
      const auto* elements = reinterpret_cast<const float*>(tensor.bytes());
      for (int64_t i = 0; i < std::ssize(values); ++i) values[i] = elements[first + i * stride];
      return;
    }
  }
  if (tensor.dtype() == DType::kI8 || tensor.dtype() == DType::kI4) {
    const auto* elements = reinterpret_cast<const int8_t*>(tensor.bytes());
    for (int64_t i = 0; i < std::ssize(values); ++i) values[i] = static_cast<T>(+elements[first + i * stride]);
    return;
  }
  for (int64_t i = 0; i < std::ssize(values); ++i) values[i] = load<T>(tensor, first + i * stride);
}

/// Sets element `first + i * stride` to `values[i]`.
template <Wide T>
void store_run(const Tensor& tensor, int64_t first, int64_t stride, std::span<T> values) {
  if (tensor.dtype() == DType::kF32) {
    auto* elements = reinterpret_cast<float*>(tensor.bytes());
    for (int64_t i = 0; i < std::ssize(values); ++i) elements[first + i * stride] = static_cast<float>(values[i]);
    return;
  }
  for (int64_t i = 0; i < std::ssize(values); ++i) store(tensor, first + i * stride, values[i]);
}

/// Calls `body(i, element first + i)` for each `i` below `length`.
template <Wide T, typename Body>
void for_each_in_run(const Tensor& tensor, int64_t first, int64_t length, const Body& body) {
  if constexpr (std::same_as<T, double>) {
    if (tensor.dtype() == DType::kF32) {
      const float* elements = reinterpret_cast<const float*>(tensor.bytes()) + first;
      for (int64_t i = 0; i < length; ++i) body(i, elements[i]);
      return;
    }
  }
  if (tensor.dtype() == DType::kI32) {
    const int32_t* elements = reinterpret_cast<const int32_t*>(tensor.bytes()) + first;
    for (int64_t i = 0; i < length; ++i) body(i, static_cast<T>(elements[i]));
    return;
  }
  for (int64_t i = 0; i < length; ++i) body(i, load<T>(tensor, first + i));
}

/// The sum of `values[i]` times element `first + i`.
template <Wide T>
T dot_run(std::span<T> values, const Tensor& tensor, int64_t first) {
  T sum = 0;
  for_each_in_run<T>(tensor, first, std::ssize(values), [&](int64_t i, T element) { sum += values[i] * element; });
  return sum;
}

}  // namespace sporeling
