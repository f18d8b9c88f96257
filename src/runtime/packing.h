#pragma once

#include <cstdint>
#include <optional>

#include "ir/graph.h"
#include "kernels/kernels.h"

namespace sporeling {

/// How weights become the panels that the kernels read: for each group, a matrix with a row for every tap and
/// channel, in that order. Unless reduced, packing only moves elements, so it can be undone. Quantized weights keep
/// their size, as quantized_packing.h says.
struct Packing {
  enum class Use {
    kProduct,
    kDepthwise,    ///< One panel has a column for each channel of the image, and a row for each tap.
    kWinograd,     ///< The rows are in the filter's own order, and count as channels unless they are narrow.
    kByteProduct,  ///< As `ByteWeights`, for data that are bytes too.
    kByteDepthwise,
  };

  /// A matrix whose element (k, n) is at `k * depth_stride + n * column_stride`.
  static Packing of_matrix(const kernels::Kernels& kernels, int64_t depth, int64_t columns, int64_t depth_stride,
                           int64_t column_stride);
  /// The table of a Gather, and otherwise the second operand, if there is one.
  static ValueId weights_of(const Node& node);
  /// For the weights of a Conv, MatMul or Recur, when dense, or of a Gather whose rows are then narrow columns.
  /// Depends on no other operand's extents. None if the
  /// node is anything else, or has no fast path that packs ahead.
  static std::optional<Packing> of_weights(const kernels::Kernels& kernels, const Graph& graph, const Node& node);
  /// The same for a node with static shapes. It differs only for small filters on so few pixels that Winograd's method
  /// would spend its time on the weights, and those are then packed a second time.
  static std::optional<Packing> of_sized(const kernels::Kernels& kernels, const Graph& graph, const Node& node);

  int64_t depth() const { return taps * channels; }
  bool takes_bytes() const { return use == Use::kByteProduct || use == Use::kByteDepthwise; }
  bool is_quantized() const { return takes_bytes() || narrow.bits != 0; }
  /// The words, of a float's size, that each column takes.
  int64_t packed_rows() const;
  int64_t group_floats() const { return packed_rows() * panels.padded_columns(); }
  int64_t floats() const;

  /// In any of the forms.
  void pack(const Constant& weights, float* packed) const;
  /// Has the weights, or if they are quantized their integers, give up their own elements, if they can be made again
  /// from `packed`.
  void stand_behind(Constant& weights, const std::shared_ptr<const float>& packed) const;

  /// `source` may have any alignment. Allocates nothing.
  void pack(const void* source, float* packed) const;
  void unpack(const float* packed, void* source) const;

  /// The same with the weights rounded to bfloat16, if the kernels allow that and it would pay.
  std::optional<Packing> reduced() const;

  /// Multiplies by one group's columns from `column` on, which starts a panel. Sets `product.b`.
  void multiply(kernels::Product product, const float* packed, int64_t group, int64_t column, float* scratch) const;
  int64_t scratch_floats() const;

  /// For the name of a step.
  std::string_view remark() const {
    return narrow.bits == 4 ? " of 4-bit weights" : narrow.bits == 8 ? " of 8-bit weights" : "";
  }

  /// Whether the two read the same weights in the same way, whatever they round them to.
  bool is_like(const Packing& other) const;

  const kernels::Kernels* kernels = nullptr;
  kernels::Panels panels;
  int64_t groups = 1;
  int64_t taps = 1;
  int64_t channels = 1;
  int64_t channel_stride = 0;
  int64_t column_stride = 0;
  Use use = Use::kProduct;
  bool is_reduced = false;

  // For quantized weights.
  kernels::Narrow narrow;
  int64_t tap_stride = 1;
  int64_t taps_per_run = 1;  ///< Those of a window that lie side by side. For bytes, each run is padded to whole words.
  int column_axis = 0;
  bool has_zero_points = false;
};

}  // namespace sporeling
