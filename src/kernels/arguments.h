#pragma once

#include <cstdint>

#include "base/functions.h"

// What the kernels are given. Steps and offsets count elements.
//
// This header is compiled for every instruction set, so its functions are always inlined: given copies to choose from,
// the linker might hand everybody the AVX-512 one.
#define SPORELING_INLINE [[gnu::always_inline]] inline

namespace sporeling::kernels {

/// The floats in a cache line and in the widest vector.
inline constexpr int64_t kLineFloats = 16;

struct Range {
  int64_t begin = 0;
  int64_t end = 0;

  SPORELING_INLINE int64_t size() const { return end - begin; }
};

/// Rows of consecutive elements.
template <typename T>
struct RowsOf {
  T* data = nullptr;
  int64_t step = 0;

  SPORELING_INLINE T* operator[](int64_t row) const { return data + row * step; }
};
using Rows = RowsOf<float>;
using ConstRows = RowsOf<const float>;

struct Extent {
  int64_t rows = 0;
  int64_t columns = 0;
};

/// An operand of an elementwise kernel.
struct Source {
  ConstRows rows;
  bool repeats = false;  ///< Each row is one float, which stands for every column.
};

/// Turns a sum into `activation(sum * scale + bias + residual)` before it leaves the cache. Any part may be absent.
struct Epilogue {
  const float* scale = nullptr;  ///< One a column, as is the bias.
  const float* bias = nullptr;
  ConstRows residual;
  const UnaryFunction* activation = nullptr;

  /// The epilogue of the part of the result that starts there.
  SPORELING_INLINE Epilogue at(int64_t row, int64_t column) const {
    return {scale != nullptr ? scale + column : nullptr,
            bias != nullptr ? bias + column : nullptr,
            {residual.data != nullptr ? residual[row] + column : nullptr, residual.step},
            activation};
  }
};

/// How the right side of a product is packed. Its columns are cut into panels, each as wide as a tile of the result,
/// and a panel's rows follow each other, padded with zeros to whole vectors. A lone last vector joins a wider panel
/// before it.
struct Panels {
  int64_t columns = 0;
  int64_t lanes = 1;
  int64_t width = 1;

  SPORELING_INLINE int64_t padded_columns() const { return (columns + lanes - 1) / lanes * lanes; }
  SPORELING_INLINE int64_t count() const {
    const int64_t joined = width > lanes && columns > lanes ? lanes : 0;
    return (padded_columns() - joined + width - 1) / width;
  }
  SPORELING_INLINE Range columns_of(Range panels) const {
    return {panels.begin * width, panels.end == count() ? columns : panels.end * width};
  }
  /// The floats from one row of a panel to the next.
  SPORELING_INLINE int64_t pitch(int64_t panel) const {
    return panel + 1 == count() ? padded_columns() - panel * width : width;
  }
};

/// The left side of a product, read where it lies. Its rows may be the windows of a convolution: they come in lines,
/// and each consists of several runs of consecutive elements.
template <typename T>
struct PatchesOf {
  const T* data = nullptr;
  int64_t step = 0;
  int64_t run_length = 0;
  int64_t runs = 1;
  const int64_t* run_offsets = nullptr;  ///< May be null for one run.
  int64_t rows_per_line = INT64_MAX;
  int64_t line_step = 0;
  uint64_t zero_runs = 0;  ///< Where not zero: of at most 64 runs, those that count as zeros and are not read. Not all.

  SPORELING_INLINE bool is_zero(int64_t run) const { return zero_runs != 0 && (zero_runs >> run & 1) != 0; }
};

using Patches = PatchesOf<float>;

/// Weights of 4 or 8 bits, which a float kernel expands as it uses them. Each vector of columns has, in words: its
/// rows, 8 or 4 to a word from the lowest bits up; a float scale for each block of rows; and a byte of zero point for
/// each. The fields have no sign, and stand for (field - zero point) * scale.
struct Narrow {
  int bits = 0;  ///< 0 for weights that are floats.
  int64_t depth = 0;
  int64_t block = 0;  ///< It divides the depth, and is whole words unless it is the depth.

  SPORELING_INLINE int64_t word_rows() const { return (depth * bits + 31) / 32; }
  SPORELING_INLINE int64_t blocks() const { return depth / block; }
  /// For each column.
  SPORELING_INLINE int64_t words() const { return word_rows() + blocks() + (blocks() + 3) / 4; }
};

/// The floats of scratch that a product with narrow weights needs.
inline constexpr int64_t kNarrowScratch = int64_t{384} * 5 * kLineFloats;

/// c = epilogue(a b). Each element sums its terms in order, so its bits do not depend on how the work is split.
struct Product {
  /// Up to this depth, in one run, `c` is written only once and so may be the residual.
  static constexpr int64_t kUnbrokenDepth = 128;

  Patches a;
  const float* b = nullptr;  ///< The first of some consecutive panels.
  Rows c;
  Extent extent;  ///< The columns are those of the panels.
  Epilogue epilogue;
  bool accumulates = false;  ///< The sums start from what `c` holds.
};

/// One image with its channels last. As a ring it keeps only the latest rows.
template <typename T>
struct ImageOf {
  T* data = nullptr;
  int64_t height = 0;
  int64_t width = 0;
  int64_t pixel_step = 0;
  int64_t row_step = 0;
  int64_t rows_kept = 0;

  SPORELING_INLINE T* row(int64_t y) const { return data + (y < rows_kept ? y : y % rows_kept) * row_step; }
};
using Image = ImageOf<float>;

/// How a window slides along one axis: output `o` reads inputs `o * stride - pad_begin + tap * dilation`.
struct Slide {
  int64_t size = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_begin = 0;
  int64_t pad_end = 0;

  SPORELING_INLINE int64_t start(int64_t output) const { return output * stride - pad_begin; }
  /// The inputs that so many consecutive outputs reach across.
  SPORELING_INLINE int64_t reach(int64_t outputs) const { return (outputs - 1) * stride + (size - 1) * dilation + 1; }
  /// The taps of `output` that fall in `inputs`.
  SPORELING_INLINE Range taps(int64_t output, Range inputs) const {
    int64_t begin = inputs.begin - start(output);
    int64_t end = inputs.end - start(output);
    if (dilation != 1) {
      begin = (begin + dilation - 1) / dilation;
      end = (end + dilation - 1) / dilation;
    }
    begin = begin < 0 ? 0 : begin > size ? size : begin;
    end = end > size ? size : end;
    return {begin, end < begin ? begin : end};
  }
  /// How many fall in an input of this extent, or in its padding.
  SPORELING_INLINE int64_t padded_taps(int64_t output, int64_t extent) const {
    return taps(output, {-pad_begin, extent + pad_end}).size();
  }
};

inline constexpr int64_t kMaxStencilHeight = 256;

/// Some rows of an operation that slides a window over each channel by itself.
struct Stencil {
  Image input;
  Image output;
  Slide y;  ///< No taller than `kMaxStencilHeight`.
  Slide x;
  Range rows;
  int64_t channels = 0;
};

enum class PoolKind : uint8_t { kMax, kMean, kMeanWithPadding };

/// A 3x3 convolution of stride one by Winograd's F(4x4, 3x3), for a batch of images whose pixels are rows.
struct Winograd {
  static constexpr int64_t kTile = 4;

  ConstRows input;
  Rows output;
  Extent input_size;
  Extent output_size;
  int64_t pad_top = 0;
  int64_t pad_left = 0;
  int64_t channels = 0;
  /// In panels of one vector, with a row for each channel and tap, in that order. They are transformed as they are
  /// used.
  const float* weights = nullptr;
  int64_t columns = 0;
  Epilogue epilogue;
  Range tiles;  ///< Counted along the rows of one image after another.
  float* scratch = nullptr;
  Narrow narrow;  ///< The form of the weights, if they are no floats.
};

/// Along each row: softmax(input * scale + mask). The output may be the input.
struct RowSoftmax {
  ConstRows input;
  Rows output;
  Extent extent;
  float scale = 1;
  ConstRows mask;  ///< Optional.
  bool nan_as_zero = false;
};

/// Resamples rows: row `o` is the sum over `t < count` of `weights[o * count + t] * input[indices[o * count + t]]`.
struct Taps {
  int64_t count = 1;
  const int64_t* indices = nullptr;
  const float* weights = nullptr;
};

/// The operands of a batch norm's gradient, as `ChannelSums` in ir/ops/gradients.h has them. Columns are channels.
struct Channels {
  ConstRows dy;
  ConstRows x;
  const float* scale = nullptr;
  const float* shift = nullptr;
  const float* mean = nullptr;
  float low = 0;
  float high = 0;
  Extent extent;
};

/// A step of any of the optimisers, in place:
///
///     g = gradient_scale gradient + decay weight
///     first = beta1 first + first_share g
///     second = beta2 second + second_share g^2
///     weight = retention weight - step first / (root_scale sqrt(second) + epsilon)
///
/// Without `first`, g takes its place in the last line, and with `look_ahead`, beta1 first + look_ahead g does. Without
/// `second` there is no division.
struct Descent {
  float* weights = nullptr;
  const float* gradients = nullptr;
  float* first = nullptr;
  float* second = nullptr;
  float gradient_scale = 1;
  float decay = 0;
  float beta1 = 0;
  float first_share = 1;
  float look_ahead = 0;
  float beta2 = 0;
  float second_share = 1;
  float root_scale = 1;
  float epsilon = 0;
  float retention = 1;
  float step = 0;
};

}  // namespace sporeling::kernels
