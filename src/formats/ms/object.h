#pragma once

#include <functional>
#include <span>
#include <vector>

#include "formats/ms/model.h"

namespace sporeling::ms {

/// What a node gives while a model is read. Only values reach the graph.
struct Object {
  enum class Kind {
    kNothing,
    kUnavailable,  ///< An output that serves training.
    kValue,
    kTuple,
    kClosure,  ///< A function, and its first arguments.
    kChoice,   ///< The first of two parts if the value is true, and otherwise the second.
  };

  Kind kind = Kind::kNothing;
  ValueId value = kNoValue;
  FunctionId function = kNoFunction;
  TensorId tensor = kNoTensor;  ///< Where a value was made.
  std::vector<Object> parts;

  static Object of(ValueId value, TensorId tensor = kNoTensor) {
    return {.kind = Kind::kValue, .value = value, .tensor = tensor};
  }
  static Object tuple(std::vector<Object> parts);
  static Object closure(FunctionId function, std::vector<Object> arguments);
  static Object choice(ValueId condition, Object if_true, Object if_false);

  /// A closure, or a choice of them, with further arguments.
  Object applied(std::span<const Object> arguments) const;

  /// Every value in it, in order.
  std::vector<ValueId> values() const;
  Object with_values(std::span<const ValueId> values) const;
  /// Whether the two differ only in their values.
  bool is_like(const Object& other) const;
  /// Calls `visit` for itself and every part, however deep.
  void walk(const std::function<void(const Object&)>& visit) const;
};

}  // namespace sporeling::ms
