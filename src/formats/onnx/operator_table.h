#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "formats/onnx/call.h"

namespace sporeling::onnx {

/// The operator sets that the functions below are written for. A later one may change what an operator means.
inline constexpr int64_t kOldestOpset = 7;
inline constexpr int64_t kNewestOpset = 27;

inline constexpr size_t kAnyCount = SIZE_MAX;

struct Operator {
  std::string_view type;
  size_t most_inputs;
  /// Composes the node of primitives and returns its first output. It sets any others on the call.
  ValueId (*read)(Call& call);
  /// Those of every version, separated by spaces.
  std::string_view attributes;
  /// Refuses the forms that we lack and that the node alone shows. It runs even where the inputs' types are unknown, so
  /// that one message can name every node at fault.
  void (*screen)(const FileNode& node) = nullptr;
};

/// The operator of a node that has passed its screening. Fails with `kUnsupported` if there is none.
const Operator& operator_of(const FileNode& node);

/// One for each file in operators/.
std::span<const Operator> activation_operators();
std::span<const Operator> arithmetic_operators();
std::span<const Operator> movement_operators();
std::span<const Operator> normalization_operators();
std::span<const Operator> product_operators();
std::span<const Operator> reduction_operators();
std::span<const Operator> resize_operators();
std::span<const Operator> shape_operators();
std::span<const Operator> spatial_operators();
std::span<const Operator> value_operators();

}  // namespace sporeling::onnx
