#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "include/api/data_type.h"

namespace sporeling::cli {

struct ElementType {
  /// Each value is the kind's letter in a .npy header. NumPy saves bfloat16 as raw bytes.
  enum Kind : char {
    kBool = 'b',
    kSigned = 'i',
    kUnsigned = 'u',
    kFloat = 'f',
    kBFloat = 'V',
    kUnicode = 'U',
    kBytes = 'S'
  };

  mindspore::DataType id;
  std::string_view name;  ///< As NumPy spells it.
  Kind kind;
  size_t size;
};

std::span<const ElementType> element_types();
/// Fails for a type that is not a number, a bool or a string.
const ElementType& element_type(mindspore::DataType id);

/// Of any type but strings, at any alignment.
double number_at(const ElementType& type, const char* element);

/// An extent that the model leaves dynamic is negative.
using Shape = std::vector<int64_t>;

bool is_dynamic(const Shape& shape);
inline bool has_open_rank(const Shape& shape) { return shape == Shape{-2}; }
/// "[1, 3, ?, ?]".
std::string shape_text(const Shape& shape);
/// "float32 [1, 3, ?, ?]".
std::string type_text(mindspore::DataType id, const Shape& shape);

}  // namespace sporeling::cli
