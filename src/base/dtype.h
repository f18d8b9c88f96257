#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace sporeling {

/// Element types. A bool is one byte, and any value but zero reads as true.
enum class DType : uint8_t { kBool, kI8, kI16, kI32, kI64, kU8, kU16, kU32, kU64, kF16, kBF16, kF32, kF64 };

size_t size_of(DType dtype);

constexpr bool is_float(DType dtype) { return dtype >= DType::kF16; }
constexpr bool is_signed_integer(DType dtype) { return dtype >= DType::kI8 && dtype <= DType::kI64; }
constexpr bool is_unsigned_integer(DType dtype) { return dtype >= DType::kU8 && dtype <= DType::kU64; }
constexpr bool is_integer(DType dtype) { return is_signed_integer(dtype) || is_unsigned_integer(dtype); }

/// Spells the type as NumPy does: "float32".
void append(std::string& text, DType dtype);

}  // namespace sporeling
