#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tensor_type.h"

namespace sporeling::cli {

struct Array {
  mindspore::DataType type;
  Shape shape;
  std::string bytes;                 ///< Row-major, in this machine's byte order.
  std::vector<std::string> strings;  ///< In place of the bytes, in UTF-8.
};

/// Reads a .npy file or pipe of format version 1, 2 or 3, which must hold exactly one array.
Array read_npy(const std::string& path);

void write_npy(const std::string& path, mindspore::DataType type, const Shape& shape, std::string_view bytes);
void write_npy(const std::string& path, const Shape& shape, const std::vector<std::string>& strings);

}  // namespace sporeling::cli
