#include "api/data_types.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/shape.h"
#include "base/text.h"

namespace sporeling::api {
namespace {

using mindspore::DataType;
using Pair = std::pair<DType, DataType>;

constexpr std::array kPairs{
    Pair{DType::kF32, DataType::kNumberTypeFloat32}, Pair{DType::kF64, DataType::kNumberTypeFloat64},
    Pair{DType::kF16, DataType::kNumberTypeFloat16}, Pair{DType::kBF16, DataType::kNumberTypeBFloat16},
    Pair{DType::kI8, DataType::kNumberTypeInt8},     Pair{DType::kI16, DataType::kNumberTypeInt16},
    Pair{DType::kI32, DataType::kNumberTypeInt32},   Pair{DType::kI64, DataType::kNumberTypeInt64},
    Pair{DType::kU8, DataType::kNumberTypeUInt8},    Pair{DType::kU16, DataType::kNumberTypeUInt16},
    Pair{DType::kU32, DataType::kNumberTypeUInt32},  Pair{DType::kU64, DataType::kNumberTypeUInt64},
    Pair{DType::kBool, DataType::kNumberTypeBool},
};

std::string spell(DataType type) {
  if (const auto dtype = to_dtype(type)) return concat(*dtype);
  if (type == DataType::kObjectTypeString) return "string";
  return type == DataType::kTypeUnknown ? "unknown" : concat("DataType(", static_cast<int>(type), ")");
}

}  // namespace

std::optional<DType> to_dtype(DataType type) {
  const auto* found = std::ranges::find(kPairs, type, &Pair::second);
  return found != kPairs.end() ? std::optional(found->first) : std::nullopt;
}

DataType to_data_type(DType dtype) {
  if (dtype == DType::kString) return DataType::kObjectTypeString;
  if (size_of(dtype) == 1 && dtype != DType::kBool) dtype = is_signed_integer(dtype) ? DType::kI8 : DType::kU8;
  const auto* found = std::ranges::find(kPairs, dtype, &Pair::first);
  return found != kPairs.end() ? found->second : DataType::kTypeUnknown;
}

size_t element_size(DataType type) {
  if (const auto dtype = to_dtype(type)) return size_of(*dtype);
  return type == DataType::kObjectTypeString ? 1 : 0;
}

std::string spell(DataType type, std::span<const int64_t> shape) {
  std::string text = spell(type) + '[';
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (axis > 0) text += ", ";
    text += shape[axis] == kDynamic                            ? "?"
            : shape[axis] == kUnknownRank && shape.size() == 1 ? "..."
                                                               : std::to_string(shape[axis]);
  }
  return text + ']';
}

}  // namespace sporeling::api
