#pragma once

#include <optional>
#include <vector>

#include "base/functions.h"
#include "ir/graph.h"
#include "ir/ops/window.h"

namespace sporeling {

/// Finds the groups of primitives that a format has one operator for.
class Patterns {
 public:
  explicit Patterns(const Graph& graph);

  /// The one node that reads a value, if it is no output.
  ValueId sole_user(ValueId value) const { return users_[value] >= 0 ? users_[value] : kNoValue; }

  /// If the next step is `value kind constant`, and the constant is whole on the axes from `first` short of `last` and
  /// has no others: moves `value` on, and gives the constant.
  const Constant* take_constant(ValueId& value, BinaryKind kind, int first, int last) const;

  struct Filters {
    std::shared_ptr<Constant> weights;
    const Constant* source = nullptr;
    const Constant* bias = nullptr;
  };
  /// The constant weights of a Conv, with the bias that follows it and, unless they are quantized, the scale. Moves
  /// `value` past those.
  Filters take_filters(ValueId& value) const;

  struct TransposedConvolution {
    ValueId x = kNoValue;
    Filters filters;  ///< [input channels, output channels / groups, window...]
    int64_t groups = 1;
    Window window;  ///< Its padding is what is cropped.
    Dims extra;     ///< What is then added at each end.
  };
  /// From an Overlap. Moves `value` past the bias, and fails if it is anything else.
  TransposedConvolution take_transposed_convolution(ValueId& value) const;

  struct GateInput {
    ValueId x = kNoValue;
    bool is_reversed = false;
    Tensor weights;  ///< [1, gates, features]
    Tensor biases;   ///< [1, 2 * gates], of which the second half is zeros.
  };
  /// What a Recur's gates are an affine function of, which at worst is themselves.
  GateInput gate_input(ValueId recur) const;

  struct PlainScale {
    float scale;
    int64_t zero_point;
  };
  /// Of a Quantize or a Dequantize between float32 and bytes, if it has one of each, and those are constant.
  static std::optional<PlainScale> plain_scale(const Graph& graph, const Node& node);

  /// Whether a Slice only reverses one axis.
  bool is_reversal(ValueId value) const;
  /// The elements of a constant, or those that a value has at the declared sizes. None if they are unknown.
  std::optional<std::vector<int64_t>> integers(ValueId value) const;

 private:
  const Graph& graph_;
  std::vector<ValueId> users_;
};

}  // namespace sporeling
