#include "base/small_floats.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace sporeling {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// Codes count up from zero without their sign. A `nan` that equals the sign bit takes the place of negative zero.
struct Format {
  int fraction_bits;
  int bias;
  int sign;
  int largest;
  int infinity;  ///< Zero if there is none, as for `nan`.
  int nan;
};

const Format& format_of(DType dtype) {
  static constexpr std::array<Format, 8> kFormats{{
      {1, 1, 0x8, 0x7, 0, 0},
      {3, 7, 0x80, 0x7e, 0, 0x7f},
      {3, 8, 0x80, 0x7f, 0, 0x80},
      {2, 15, 0x80, 0x7b, 0x7c, 0x7e},
      {2, 16, 0x80, 0x7f, 0, 0x80},
      {0, 127, 0x100, 0xfe, 0, 0xff},
      {10, 15, 0x8000, 0x7bff, 0x7c00, 0x7e00},
      {7, 127, 0x8000, 0x7f7f, 0x7f80, 0x7fc0},
  }};
  return kFormats[static_cast<size_t>(dtype) - static_cast<size_t>(DType::kF4E2M1)];
}

/// E8M0 has powers of two alone: no sign and no zero.
uint16_t narrow_to_power(const Format& format, double value) {
  if (!(value > 0) || std::isinf(value)) return format.nan;
  return std::clamp(std::ilogb(value / 0.75) + format.bias, 0, format.nan);
}

}  // namespace

double widen_float(DType dtype, uint32_t bits) {
  if (dtype == DType::kBF16) return std::bit_cast<float>(bits << 16);
  const Format& format = format_of(dtype);
  const int code = static_cast<int>(bits) & (format.sign - 1);
  const bool is_negative = (bits & format.sign) != 0;
  const int exponent = code >> format.fraction_bits;
  double magnitude = 0;
  if (code > format.largest) {
    magnitude = code == format.infinity ? std::numeric_limits<float>::infinity() : kNan;
  } else if (exponent > 0) {
    magnitude = std::bit_cast<float>((code << (23 - format.fraction_bits)) + ((127 - format.bias) << 23));
  } else if (dtype == DType::kF8E8M0) {
    magnitude = 0x1p-127;
  } else if (code == 0 && is_negative && format.nan == format.sign) {
    magnitude = kNan;
  } else {
    magnitude = static_cast<float>(code) / static_cast<float>(1 << (format.bias + format.fraction_bits - 1));
  }
  return is_negative ? -magnitude : magnitude;
}

uint16_t narrow_float(DType dtype, double value) {
  const Format& format = format_of(dtype);
  if (dtype == DType::kF8E8M0) return narrow_to_power(format, value);
  const int sign = std::signbit(value) ? format.sign : 0;
  if (std::isnan(value)) return format.nan != 0 ? sign | format.nan : format.sign;
  int code = value == 0 ? 0 : format.largest + 1;
  if (value != 0 && std::isfinite(value)) {
    const int exponent = std::max(std::ilogb(value), 1 - format.bias);
    const double significand = std::nearbyint(std::ldexp(std::abs(value), format.fraction_bits - exponent));
    // A normal significand's leading bit adds one to the exponent field, and so does a carry out of the rounding.
    code = ((exponent + format.bias - 1) << format.fraction_bits) + static_cast<int>(significand);
  }
  if (code > format.largest)
    code = format.infinity != 0 ? format.infinity : format.nan != 0 ? format.nan : format.largest;
  return code == 0 && format.nan == format.sign ? 0 : sign | code;
}

double largest_finite(DType dtype) {
  if (dtype == DType::kF64) return std::numeric_limits<double>::max();
  return dtype == DType::kF32 ? std::numeric_limits<float>::max() : widen_float(dtype, format_of(dtype).largest);
}

}  // namespace sporeling
