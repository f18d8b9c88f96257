#include "tensor_type.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "text.h"

namespace sporeling::cli {
namespace {

using mindspore::DataType;

constexpr ElementType kElementTypes[] = {
    {DataType::kNumberTypeBool, "bool", ElementType::kBool, 1},
    {DataType::kNumberTypeInt8, "int8", ElementType::kSigned, 1},
    {DataType::kNumberTypeInt16, "int16", ElementType::kSigned, 2},
    {DataType::kNumberTypeInt32, "int32", ElementType::kSigned, 4},
    {DataType::kNumberTypeInt64, "int64", ElementType::kSigned, 8},
    {DataType::kNumberTypeUInt8, "uint8", ElementType::kUnsigned, 1},
    {DataType::kNumberTypeUInt16, "uint16", ElementType::kUnsigned, 2},
    {DataType::kNumberTypeUInt32, "uint32", ElementType::kUnsigned, 4},
    {DataType::kNumberTypeUInt64, "uint64", ElementType::kUnsigned, 8},
    {DataType::kNumberTypeFloat16, "float16", ElementType::kFloat, 2},
    {DataType::kNumberTypeFloat32, "float32", ElementType::kFloat, 4},
    {DataType::kNumberTypeFloat64, "float64", ElementType::kFloat, 8},
    {DataType::kNumberTypeBFloat16, "bfloat16", ElementType::kBFloat, 2},
    {DataType::kObjectTypeString, "string", ElementType::kUnicode, 4},
};

double from_float16(uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 0x1F);
  const double fraction = static_cast<double>(bits & 0x3FF) / 1024;
  double magnitude = exponent == 0 ? std::ldexp(fraction, -14) : std::ldexp(1 + fraction, exponent - 15);
  if (exponent == 0x1F) magnitude = fraction == 0 ? INFINITY : NAN;
  return bits & 0x8000 ? -magnitude : magnitude;
}

}  // namespace

std::span<const ElementType> element_types() { return kElementTypes; }

const ElementType& element_type(DataType id) {
  for (const ElementType& type : kElementTypes) {
    if (type.id == id) return type;
  }
  fail("the command line cannot handle tensors of data type {}", static_cast<int>(id));
}

double number_at(const ElementType& type, const char* element) {
  uint64_t bits = 0;
  std::memcpy(&bits, element, type.size);
  const size_t unused_bits = 64 - 8 * type.size;
  switch (type.kind) {
    case ElementType::kSigned: return static_cast<double>(static_cast<int64_t>(bits << unused_bits) >> unused_bits);
    case ElementType::kBFloat: return std::bit_cast<float>(static_cast<uint32_t>(bits << 16));
    case ElementType::kFloat:
      if (type.size == 2) return from_float16(bits);
      return type.size == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
    default: return static_cast<double>(bits);
  }
}

bool is_dynamic(const Shape& shape) {
  return std::any_of(shape.begin(), shape.end(), [](int64_t extent) { return extent < 0; });
}

std::string shape_text(const Shape& shape) {
  if (has_open_rank(shape)) return "[...]";
  std::vector<std::string> extents;
  for (const int64_t extent : shape) extents.push_back(extent < 0 ? "?" : std::to_string(extent));
  return text("[{}]", join(extents, ", "));
}

std::string type_text(DataType id, const Shape& shape) {
  return text("{} {}", element_type(id).name, shape_text(shape));
}

}  // namespace sporeling::cli
