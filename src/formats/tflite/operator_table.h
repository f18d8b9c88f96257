#pragma once

#include <span>
#include <string>
#include <string_view>

#include "formats/tflite/call.h"

namespace sporeling::tflite {

inline constexpr int kCustomCode = 32;

enum class Trait {
  kNone,
  kTakesComplex,
  kNeedsScope,  ///< It reads subgraphs or resources, takes values of any form, and is never deferred.
};

struct Operator {
  int code;  ///< A value of BuiltinOperator. The custom ones go by name.
  std::string_view name;
  Call::Read read;
  int options_type = 0;     ///< A value of BuiltinOptions, or minus one of BuiltinOptions2.
  std::string_view layout;  ///< As `Options` takes it.
  Trait trait = Trait::kNone;
};

/// One for each file in operators/.
std::span<const std::span<const Operator>> families();
std::span<const Operator> arithmetic_operators();
std::span<const Operator> control_operators();
std::span<const Operator> detection_operators();
std::span<const Operator> indexing_operators();
std::span<const Operator> layer_operators();
std::span<const Operator> movement_operators();
std::span<const Operator> recurrent_operators();
std::span<const Operator> reduction_operators();
std::span<const Operator> signal_operators();

/// Null if it is not supported.
const Operator* find_operator(int code, std::string_view custom_name);
/// Whether it is supported or not.
std::string operator_name(int code, std::string_view custom_name);

}  // namespace sporeling::tflite
