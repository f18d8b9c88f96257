#include "ir/elements.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace sporeling {
namespace {

constexpr int kF16FractionBits = 10;
constexpr int kBF16FractionBits = 7;

float widen_bf16(uint32_t bits) { return std::bit_cast<float>(bits << 16); }

float widen_f16(uint32_t bits) {
  const uint32_t exponent = bits >> 10 & 0x1f;
  const uint32_t fraction = bits & 0x3ff;
  const uint32_t rebiased = exponent == 0x1f ? 0xff : exponent + 127 - 15;
  const uint32_t magnitude = exponent == 0 ? std::bit_cast<uint32_t>(static_cast<float>(fraction) * 0x1p-24F)
                                           : rebiased << 23 | fraction << 13;
  return std::bit_cast<float>((bits & 0x8000) << 16 | magnitude);
}

/// The nearest 16-bit float, with ties to even. Going by way of float32 would round twice.
uint16_t narrow(double value, int fraction_bits) {
  const int bias = (1 << (14 - fraction_bits)) - 1;
  const int infinity = (2 * bias + 1) << fraction_bits;
  const int sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isnan(value)) return sign | infinity | 1 << (fraction_bits - 1);
  if (std::isinf(value)) return sign | infinity;
  if (value == 0) return sign;
  const int exponent = std::max(std::ilogb(value), 1 - bias);
  const int significand = static_cast<int>(std::nearbyint(std::ldexp(std::abs(value), fraction_bits - exponent)));
  // A normal significand's leading bit adds one to the exponent field, and so does a carry out of the rounding.
  return sign | std::min(((exponent + bias - 1) << fraction_bits) + significand, infinity);
}

template <typename To, typename From>
To convert(From value) {
  if constexpr (std::integral<To> && std::floating_point<From>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(value);
}

template <typename Element>
Element& element(const Tensor& tensor, int64_t position) {
  return reinterpret_cast<Element*>(tensor.bytes())[position];
}

template <typename Element, typename From>
void put(const Tensor& tensor, int64_t position, From value) {
  element<Element>(tensor, position) = convert<Element>(value);
}

}  // namespace

template <Wide T>
T load(const Tensor& tensor, int64_t position) {
  switch (tensor.dtype()) {
    case DType::kBool: return convert<T>(element<uint8_t>(tensor, position) != 0);
    case DType::kI8: return convert<T>(element<int8_t>(tensor, position));
    case DType::kI16: return convert<T>(element<int16_t>(tensor, position));
    case DType::kI32: return convert<T>(element<int32_t>(tensor, position));
    case DType::kI64: return convert<T>(element<int64_t>(tensor, position));
    case DType::kU8: return convert<T>(element<uint8_t>(tensor, position));
    case DType::kU16: return convert<T>(element<uint16_t>(tensor, position));
    case DType::kU32: return convert<T>(element<uint32_t>(tensor, position));
    case DType::kU64: return convert<T>(element<uint64_t>(tensor, position));
    case DType::kF16: return convert<T>(widen_f16(element<uint16_t>(tensor, position)));
    case DType::kBF16: return convert<T>(widen_bf16(element<uint16_t>(tensor, position)));
    case DType::kF32: return convert<T>(element<float>(tensor, position));
    case DType::kF64: break;
  }
  return convert<T>(element<double>(tensor, position));
}

template <Wide T>
void store(const Tensor& tensor, int64_t position, T value) {
  switch (tensor.dtype()) {
    case DType::kBool: return put<uint8_t>(tensor, position, value != 0);
    case DType::kI8: return put<int8_t>(tensor, position, value);
    case DType::kI16: return put<int16_t>(tensor, position, value);
    case DType::kI32: return put<int32_t>(tensor, position, value);
    case DType::kI64: return put<int64_t>(tensor, position, value);
    case DType::kU8: return put<uint8_t>(tensor, position, value);
    case DType::kU16: return put<uint16_t>(tensor, position, value);
    case DType::kU32: return put<uint32_t>(tensor, position, value);
    case DType::kU64: return put<uint64_t>(tensor, position, value);
    case DType::kF16: return put<uint16_t>(tensor, position, narrow(static_cast<double>(value), kF16FractionBits));
    case DType::kBF16: return put<uint16_t>(tensor, position, narrow(static_cast<double>(value), kBF16FractionBits));
    case DType::kF32: return put<float>(tensor, position, value);
    case DType::kF64: return put<double>(tensor, position, value);
  }
}

template double load(const Tensor&, int64_t);
template int64_t load(const Tensor&, int64_t);
template uint64_t load(const Tensor&, int64_t);
template void store(const Tensor&, int64_t, double);
template void store(const Tensor&, int64_t, int64_t);
template void store(const Tensor&, int64_t, uint64_t);

}  // namespace sporeling
