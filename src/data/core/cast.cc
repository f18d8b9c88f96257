#include <cmath>
#include <limits>

#include "base/small_floats.h"
#include "data/core/failure.h"
#include "data/core/tensors.h"

namespace sporeling::data {
namespace {

/// Calls `visit` with a zero of the C++ type. A bool is its byte.
template <typename Visit>
void with_type(DType dtype, const Visit& visit) {
  switch (dtype) {
    case DType::kI8: return visit(int8_t{});
    case DType::kI16: return visit(int16_t{});
    case DType::kI32: return visit(int32_t{});
    case DType::kI64: return visit(int64_t{});
    case DType::kU16: return visit(uint16_t{});
    case DType::kU32: return visit(uint32_t{});
    case DType::kU64: return visit(uint64_t{});
    case DType::kF32: return visit(float{});
    case DType::kF64: return visit(double{});
    default: return visit(uint8_t{});
  }
}

template <typename To, typename From>
To convert(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(+value);
}

template <typename From, typename To, typename Convert>
Tensor converted(const Tensor& tensor, DType dtype, const Convert& convert_one) {
  Tensor result({dtype, tensor.shape()});
  const std::span<From> from = tensor.elements<From>();
  std::transform(from.begin(), from.end(), result.elements<To>().begin(), convert_one);
  return result;
}

}  // namespace

Tensor cast(const Tensor& tensor, DType dtype) {
  const DType source = tensor.dtype();
  if (source == dtype) return tensor;
  expect(source != DType::kString && dtype != DType::kString, "cannot turn ", source, " into ", dtype);
  if (is_half(source)) {
    return cast(
        converted<uint16_t, double>(tensor, DType::kF64, [&](uint16_t bits) { return widen_float(source, bits); }),
        dtype);
  }
  if (is_half(dtype)) {
    return converted<double, uint16_t>(cast(tensor, DType::kF64), dtype,
                                       [&](double x) { return narrow_float(dtype, x); });
  }
  if (dtype == DType::kBool)
    return converted<double, bool>(cast(tensor, DType::kF64), dtype, [](double x) { return x != 0; });
  Tensor result;
  with_type(source, [&]<typename From>(From) {
    with_type(dtype, [&]<typename To>(To) {
      result = converted<From, To>(tensor, dtype, [](From x) { return convert<To>(x); });
    });
  });
  return result;
}

}  // namespace sporeling::data
