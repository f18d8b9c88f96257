#pragma once

#include <cstdint>

#include "kernels/arguments.h"
#include "kernels/byte_arguments.h"

namespace sporeling::kernels {

/// Products of operands that are rounded to bfloat16, and summed in float32. Their panels are as usual, but each
/// element holds two, from successive rows.
struct ReducedKernels {
  /// Makes `(depth + 1) / 2` rows of a panel from `depth`.
  void (*pair_rows)(const float* panel, int64_t depth, int64_t pitch, float* paired);
  void (*multiply)(const Product& product, float* scratch);
  /// The floats of scratch that a product of this depth needs.
  int64_t (*scratch)(int64_t depth);
};

/// The kernels that sum products of bytes, by one kind of instruction. Every kind gives the same bits, unless an
/// epilogue has a residual or an activation, which are the float kernels' work.
struct DotKernels {
  void (*multiply)(const ByteProduct& product, const Requantization& requantization, void* scratch);
  /// The floats of scratch that a product of this depth needs, with its runs made whole words.
  int64_t (*scratch)(int64_t depth);
  /// The weights are in panels of one vector. A word has four rows of the window, and the words go along its width and
  /// then down.
  void (*depthwise)(const ByteStencil& stencil, const ByteWeights& weights, const Requantization& requantization,
                    void* scratch);
};

/// The floats of scratch that such a depthwise convolution needs, with any set of kernels.
inline int64_t byte_depthwise_scratch(const Slide& y, const Slide& x, int64_t width) {
  return (2 * ((y.size + 3) / 4) * x.reach(width + 8) + 4 * (width + 72)) * kLineFloats;
}

/// The kernels of one instruction set. None allocates, fails or checks anything, and no extent is zero.
///
/// `multiply`, `winograd` and `depthwise` read whole vectors of scale and bias, so those need `kLineFloats` to spare.
/// No other memory is touched but the elements named. Only the elementwise and row kernels may work in place.
struct Kernels {
  const char* name;
  int64_t lanes;
  int64_t panel_width;

  void (*multiply)(const Product& product);
  void (*winograd)(const Winograd& convolution);
  /// The floats of scratch that so many tiles need.
  int64_t (*winograd_scratch)(int64_t tiles, int64_t channels, bool is_narrow);
  /// Gives the bits that `multiply` would for the expanded weights. `b` is their first word.
  void (*multiply_narrow)(const Product& product, const Narrow& narrow, float* scratch);
  /// The same for one row in one run, as fast as the weights can be fetched, and with other rounding errors. The
  /// scratch needs twice the depth, and a line.
  void (*multiply_narrow_row)(const Product& product, const Narrow& narrow, float* scratch);
  /// `weights` has a row for each tap. The epilogue has no residual.
  void (*depthwise)(const Stencil& stencil, ConstRows weights, const Epilogue& epilogue);
  void (*pool)(const Stencil& stencil, PoolKind kind);

  /// For the kinds that `has_kernel` accepts, as is `binary`.
  void (*unary)(const UnaryFunction& function, ConstRows input, Rows output, Extent extent);
  void (*binary)(BinaryKind kind, Source a, Source b, Rows output, Extent extent);
  /// An epilogue by itself.
  void (*finish)(ConstRows input, Rows output, Extent extent, const Epilogue& epilogue);

  void (*softmax)(const RowSoftmax& arguments);
  /// Gives each row a mean of zero and a variance of one, and then the epilogue, which has no residual.
  void (*normalize)(ConstRows input, Rows output, Extent extent, float epsilon, const Epilogue& epilogue);
  /// Makes one float of each row.
  void (*reduce_rows)(ReduceKind kind, ConstRows input, Rows output, Extent extent);
  /// Makes one float of each column.
  void (*reduce_columns)(ReduceKind kind, ConstRows input, float* output, Extent extent);
  /// `extent` is the output's.
  void (*resample)(ConstRows input, Rows output, Extent extent, const Taps& taps);

  // For training. ir/ops/gradients.h defines the gradients.
  void (*activation_gradient)(const UnaryFunction& function, Source dy, Source x, Rows output, Extent extent);
  /// A softmax's if `epsilon` is null.
  void (*row_gradient)(const float* epsilon, ConstRows dy, ConstRows x, Rows output, Extent extent);
  /// Adds each column's sum of (a - centre) (b - centre) to `sums`. `centre` may be null.
  void (*add_products)(ConstRows a, ConstRows b, const float* centre, float* sums, Extent extent);
  void (*add_channel_sums)(const Channels& channels, Rows sums);
  void (*channel_gradient)(const Channels& channels, const float* slopes, const float* offsets, Rows output);
  /// Adds each element of the stencil's output, which it only reads, at the first largest input of its window.
  void (*add_to_maxima)(const Stencil& stencil, const Image& sums);
  void (*descend)(const Descent& descent, Range range);

  // For quantized tensors. Every set gives the same bits.
  /// Divides by `step`. NaN gives the lower bound.
  void (*quantize)(ConstRows input, ByteRows output, Extent extent, float step, const Rounding& rounding);
  void (*dequantize)(ConstByteRows input, Rows output, Extent extent, Scale scale);
  void (*look_up)(ConstByteRows input, ByteRows output, Extent extent, const uint8_t* table);
  void (*add_bytes)(ConstByteRows a, ConstByteRows b, ByteRows output, Extent extent, const ByteSum& sum);
  /// Takes each byte less its zero point for a sum, and `scales` for the weights'.
  void (*scale_bytes)(ConstByteRows input, Destination output, Extent extent, const float* scales,
                      const Requantization& requantization);
  /// Puts the channels of a row of a colour image last.
  void (*interleave_three)(ConstByteRows planes, uint8_t* pixels, int64_t count);
  /// Gives bytes for `kMax`, and otherwise real numbers.
  void (*pool_bytes)(const ByteStencil& stencil, PoolKind kind, Scale scale);
  const DotKernels* dot;
  /// The same by the set's own dot product, which a CPU may lack.
  const DotKernels* extended_dot = nullptr;

  const ReducedKernels* reduced = nullptr;
  /// The set with half the lanes, and how many times as long it takes for a full vector of these.
  const Kernels* narrower = nullptr;
  float narrower_cost = 2;

  /// The set that multiplies so many columns soonest, since lanes past the last are wasted.
  const Kernels& for_columns(int64_t columns) const;
  SPORELING_INLINE Panels panels(int64_t columns) const { return {columns, lanes, panel_width}; }
};

bool has_kernel(UnaryKind kind);
bool has_kernel(BinaryKind kind);

/// The instruction sets that this CPU has, from the plainest up, or null past the last. One that has a dot product
/// comes twice, first without.
const Kernels* supported(int index);

/// The last supported set, or the one that the environment variable SPORELING_MAX_ISA names if that comes earlier.
/// Fails with `kInvalidArgument` if it names none that we know.
const Kernels& best();

/// The same, or where the CPU and the cap allow it, a set whose products can take bfloat16.
const Kernels& best_reduced();

}  // namespace sporeling::kernels
