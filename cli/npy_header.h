#pragma once

#include <string>
#include <string_view>

#include "tensor_type.h"

namespace sporeling::cli {

struct NpyHeader {
  ElementType type;
  Shape shape;
  bool big_endian = false;
  bool fortran_order = false;
};

/// Reads the Python dictionary that describes a .npy array. Fails, naming it, for a type that no tensor holds.
NpyHeader parse_npy_header(std::string_view dictionary);

/// The dictionary for a little-endian, row-major array, without padding.
std::string npy_dictionary(const ElementType& type, const Shape& shape);

}  // namespace sporeling::cli
