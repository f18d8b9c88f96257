#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/memory.h"
#include "base/tensor.h"

namespace sporeling {

/// Reference evaluation computes in these types alone, which keeps it small: each holds every value of its family.
template <typename T>
concept Wide = std::same_as<T, double> || std::same_as<T, int64_t> || std::same_as<T, uint64_t>;

/// Element number `position` of a tensor of any type. Converts as `store` does.
template <Wide T>
T load(const Tensor& tensor, int64_t position);

/// Converts to the tensor's type. Floats round to nearest; a float becomes an integer by truncation, saturating, with
/// NaN as zero; an integer that does not fit wraps round; a bool is whether the value is not zero. To an integer
/// of under 8 bits a float wraps round too. A string passes as its address, which only a copy may rely on.
template <Wide T>
void store(const Tensor& tensor, int64_t position, T value);

/// From elements of under 8 bits that share bytes, the first in the lowest bits. Fails unless the sizes match.
Tensor unpack_bits(const TensorType& type, std::span<const std::byte> packed);

/// The opposite, for integers of which `bits` are kept, each after `offset` is added.
std::string pack_bits(const Tensor& tensor, int bits, int64_t offset = 0);

/// Calls `body(T{})` with the wide type of `dtype`'s family.
template <typename Body>
void with_wide_type(DType dtype, const Body& body) {
  if (is_float(dtype)) return body(double{});
  if (dtype == DType::kU64) return body(uint64_t{});
  return body(int64_t{});
}

/// Every element of a tensor of any type.
template <Wide T>
std::vector<T> load_all(const Tensor& tensor) {
  check_room_for(tensor.count() * sizeof(T));
  std::vector<T> values(tensor.count());
  for (size_t i = 0; i < values.size(); ++i) values[i] = load<T>(tensor, static_cast<int64_t>(i));
  return values;
}

}  // namespace sporeling
