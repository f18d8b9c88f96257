#pragma once

#include <string>
#include <string_view>

#include "tensor_type.h"

namespace sporeling::cli {

struct Array {
  mindspore::DataType type;
  Shape shape;
  std::string bytes;  ///< Row-major, in this machine's byte order.
};

/// Reads a .npy file or pipe of format version 1, 2 or 3, which must hold exactly one array.
Array read_npy(const std::string& path);

/// `type` is any but bfloat16.
void write_npy(const std::string& path, mindspore::DataType type, const Shape& shape, std::string_view bytes);

}  // namespace sporeling::cli
