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

enum class Trait {
  kNone,
  kAnyForm,  ///< It takes inputs of unknown form, where any other operator is deferred.
  kRandom,   ///< It needs `Call::nonce`.
};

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
  Trait trait = Trait::kNone;
};

/// The operators of one file in operators/.
struct Family {
  std::string_view domain;
  int64_t oldest;
  int64_t newest;
  std::span<const Operator> operators;
};
std::span<const Family> families();

bool has_operator(const FileNode& node);
/// The operator of a node that has passed its screening. Fails with `kUnsupported` if there is none.
const Operator& operator_of(const FileNode& node, int64_t opset);

/// A screen that calls `kRead` on the node, and drops its result.
template <auto kRead>
void screen_by(const FileNode& node) {
  kRead(node);
}

std::span<const Operator> activation_operators();
std::span<const Operator> arithmetic_operators();
std::span<const Operator> attention_operators();
std::span<const Operator> control_operators();
std::span<const Operator> einsum_operators();
std::span<const Operator> indexing_operators();
std::span<const Operator> loss_operators();
std::span<const Operator> movement_operators();
std::span<const Operator> normalization_operators();
std::span<const Operator> product_operators();
std::span<const Operator> quantization_operators();
std::span<const Operator> random_operators();
std::span<const Operator> recurrent_operators();
std::span<const Operator> reduction_operators();
std::span<const Operator> resize_operators();
std::span<const Operator> sampling_operators();
std::span<const Operator> selection_operators();
std::span<const Operator> sequence_operators();
std::span<const Operator> shape_operators();
std::span<const Operator> signal_operators();
std::span<const Operator> spatial_operators();
std::span<const Operator> string_operators();
std::span<const Operator> value_operators();
std::span<const Operator> ml_operators();
std::span<const Operator> tree_operators();
std::span<const Operator> preview_operators();
std::span<const Operator> optimizer_operators();
std::span<const Operator> microsoft_attention_operators();
std::span<const Operator> microsoft_layer_operators();
std::span<const Operator> microsoft_quantization_operators();

}  // namespace sporeling::onnx
