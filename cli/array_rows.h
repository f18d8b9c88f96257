#pragma once

#include <span>
#include <string>

#include "include/api/types.h"
#include "npy.h"

namespace sporeling::cli {

/// NumPy's default types are wider than most models'. Integers for floats would need a scale, and are left as they are.
void adopt_type(Array& array, mindspore::DataType type, const std::string& path);

/// A copy of those slices along the first axis, which has some.
mindspore::MSTensor rows_of(const Array& array, std::span<const int64_t> rows);

}  // namespace sporeling::cli
