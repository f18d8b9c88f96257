#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/dtype.h"
#include "include/api/data_type.h"

namespace sporeling::api {

/// The one extent of a tensor whose rank is not known yet, as in MindSpore.
inline constexpr int64_t kUnknownRank = -2;

mindspore::DataType to_data_type(DType dtype);
/// None for what is not a number or a bool.
std::optional<DType> to_dtype(mindspore::DataType type);

/// In bytes; 0 for a type that has no elements. A string tensor counts bytes.
size_t element_size(mindspore::DataType type);

/// Spells "float32[1, 3, ?, ?]", as the engine does, for any values that a caller may pass.
std::string spell(mindspore::DataType type, std::span<const int64_t> shape);

}  // namespace sporeling::api
