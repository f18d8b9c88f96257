#include "tensor_type.h"

#include <algorithm>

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

}  // namespace

std::span<const ElementType> element_types() { return kElementTypes; }

const ElementType& element_type(DataType id) {
  for (const ElementType& type : kElementTypes) {
    if (type.id == id) return type;
  }
  fail("the command line cannot handle tensors of data type {}", static_cast<int>(id));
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
