#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formats/ms/model.h"
#include "formats/storage.h"

namespace sporeling::mindir {

/// An AttributeProto's value, in either encoding. Its views refer to the file.
struct Literal {
  enum class Kind { kNothing, kNumber, kText, kTensor, kTuple };

  Kind kind = Kind::kNothing;
  DType dtype = DType::kI64;  ///< Of a number. A type counts as the number that is its TypeId.
  int64_t integer = 0;
  double real = 0;
  std::string_view bytes;  ///< A text, or a TensorProto.
  std::vector<Literal> parts;

  /// Every number in it, however deep. A small tensor counts too.
  std::vector<double> numbers(Storage& storage) const;
};

Literal read_literal(std::string_view attribute);
std::string_view attribute_name(std::string_view attribute);

/// Whether an attribute describes its node's result, and does not configure it.
bool describes_result(std::string_view attribute);
/// The types of that result: one, or those of a tuple.
struct ResultTypes {
  std::vector<ms::TensorInfo> types;
  bool is_tuple = false;
};
ResultTypes read_result_types(std::string_view attribute);

/// All of a TensorProto.
std::string_view tensor_name(std::string_view tensor);
ms::TensorInfo read_tensor_info(std::string_view tensor);
std::shared_ptr<Constant> read_elements(std::string_view tensor, Storage& storage);

}  // namespace sporeling::mindir
