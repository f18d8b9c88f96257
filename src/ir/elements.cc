#include "ir/elements.h"

#include <array>
#include <cmath>
#include <limits>

#include "base/integers.h"
#include "base/small_floats.h"

namespace sporeling {
namespace {

/// The low `bits` bits of `byte`.
int low_bits(int byte, DType dtype) {
  const int unused = 8 - bits_of(dtype);
  const auto high = static_cast<uint8_t>(byte << unused);
  return is_signed_integer(dtype) ? static_cast<int8_t>(high) >> unused : high >> unused;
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
    case DType::kF16:
    case DType::kBF16: return convert<T>(widen_float(tensor.dtype(), element<uint16_t>(tensor, position)));
    case DType::kF32: return convert<T>(element<float>(tensor, position));
    case DType::kF64: return convert<T>(element<double>(tensor, position));
    case DType::kString: return convert<T>(element<intptr_t>(tensor, position));
    default: break;
  }
  const uint8_t byte = element<uint8_t>(tensor, position);
  return is_float(tensor.dtype()) ? convert<T>(widen_float(tensor.dtype(), byte))
                                  : convert<T>(low_bits(byte, tensor.dtype()));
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
    case DType::kF16:
    case DType::kBF16: return put<uint16_t>(tensor, position, narrow_float(tensor.dtype(), static_cast<double>(value)));
    case DType::kF32: return put<float>(tensor, position, value);
    case DType::kF64: return put<double>(tensor, position, value);
    case DType::kString: return put<intptr_t>(tensor, position, value);
    default: break;
  }
  const DType dtype = tensor.dtype();
  if (is_float(dtype)) return put<uint8_t>(tensor, position, narrow_float(dtype, static_cast<double>(value)));
  put<uint8_t>(tensor, position, low_bits(static_cast<uint8_t>(convert<int64_t>(value)), dtype));
}

Tensor unpack_bits(const TensorType& type, std::span<const std::byte> packed) {
  const int bits = bits_of(type.dtype);
  const int64_t size = ceil_div(checked_mul(element_count(type.shape), bits), 8);
  require(std::ssize(packed) == size, "a ", type, " tensor holds ", packed.size(), " bytes, not ", size);
  Tensor tensor(type);
  std::array<uint8_t, 16> values = {};
  for (int field = 0; field < 1 << bits && bits <= 4; ++field) values[field] = low_bits(field, type.dtype);
  const int mask = (1 << bits) - 1;
  size_t at = 0;
  for (uint8_t& element : tensor.elements<uint8_t>()) {
    element = bits <= 4 ? values[std::to_integer<int>(packed[at / 8]) >> at % 8 & mask]
                        : std::to_integer<uint8_t>(packed[at / 8]);
    at += bits;
  }
  return tensor;
}

std::string pack_bits(const Tensor& tensor, int bits, int64_t offset) {
  const int64_t count = tensor.count();
  std::string packed;
  packed.reserve(ceil_div(count * bits, 8));
  uint64_t pending = 0;
  int pending_bits = 0;
  for (int64_t i = 0; i < count; ++i) {
    pending |= static_cast<uint64_t>((load<int64_t>(tensor, i) + offset) & ((1 << bits) - 1)) << pending_bits;
    for (pending_bits += bits; pending_bits >= 8; pending_bits -= 8, pending >>= 8)
      packed += static_cast<char>(pending);
  }
  if (pending_bits > 0) packed += static_cast<char>(pending);
  return packed;
}

template double load(const Tensor&, int64_t);
template int64_t load(const Tensor&, int64_t);
template uint64_t load(const Tensor&, int64_t);
template void store(const Tensor&, int64_t, double);
template void store(const Tensor&, int64_t, int64_t);
template void store(const Tensor&, int64_t, uint64_t);

}  // namespace sporeling
