#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace sporeling {

/// Element types. A bool is one byte, and any value but zero reads as true. A type of fewer bits has a byte to itself.
enum class DType : uint8_t {
  kBool,
  kI2,
  kI4,
  kI8,
  kI16,
  kI32,
  kI64,
  kU2,
  kU4,
  kU8,
  kU16,
  kU32,
  kU64,
  kF4E2M1,
  kF8E4M3,
  kF8E4M3UnsignedZero,
  kF8E5M2,
  kF8E5M2UnsignedZero,
  kF8E8M0,
  kF16,
  kBF16,
  kF32,
  kF64,
  kString,  ///< A `const std::string*`, which `Tensor::of_strings` explains.
};

size_t size_of(DType dtype);
/// The bits that an element takes in a file that packs them.
int bits_of(DType dtype);

constexpr bool is_float(DType dtype) { return dtype >= DType::kF4E2M1 && dtype <= DType::kF64; }
constexpr bool is_half(DType dtype) { return dtype == DType::kF16 || dtype == DType::kBF16; }
constexpr bool is_signed_integer(DType dtype) { return dtype >= DType::kI2 && dtype <= DType::kI64; }
constexpr bool is_unsigned_integer(DType dtype) { return dtype >= DType::kU2 && dtype <= DType::kU64; }
constexpr bool is_integer(DType dtype) { return is_signed_integer(dtype) || is_unsigned_integer(dtype); }

/// Spells the type as NumPy does: "float32".
void append(std::string& text, DType dtype);

}  // namespace sporeling
