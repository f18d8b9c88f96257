#pragma once

#include <optional>

#include "formats/options.h"
#include "ir/composer.h"
#include "ir/ops/window.h"

// The longer compositions that more than one format needs.

namespace sporeling {

/// The extents [spatial axes] that a transposed convolution's taps reach across, from x [batch, channels, spatial...].
ValueId reach_of_taps(const Composer& composer, ValueId x, const Window& window);

/// `weights` is [input channels, output channels / groups, window...], and `extents` and `crops` are `Overlap`'s.
ValueId transposed_convolution(const Composer& composer, ValueId x, ValueId weights, const Window& window,
                               int64_t groups, ValueId extents, ValueId crops);

/// The same with fixed crops, which are the window's padding less `extra` at each end. Same padding gives `stride`
/// times as many elements, and then `extra`.
ValueId transposed_convolution(const Composer& composer, ValueId x, ValueId weights, const Window& window,
                               int64_t groups, const Dims& extra);

struct Ranking {
  ValueId values;
  ValueId positions;
};
/// The `count`, a list of one, most extreme elements along an axis, in order.
Ranking top_elements(const Composer& composer, ValueId x, int axis, ValueId count, bool largest);

/// [n, rank of x]: where x is not zero.
ValueId nonzero_indices(const Composer& composer, ValueId x);

struct Distinct {
  ValueId first_positions;  ///< Where each distinct slice first occurs.
  ValueId inverse;          ///< Which of those each slice is.
  ValueId counts;
};
/// Of the rows of a matrix, in lexical order or else in the order of their first occurrence.
Distinct distinct_rows(const Composer& composer, ValueId rows, bool is_sorted);

/// Whether each position along a new `axis`, with `depth` of them, is the one that `indices` names.
ValueId is_hot(const Composer& composer, ValueId indices, ValueId depth, int axis);

/// x with the first `lengths[b]` elements along `time_axis` reversed, for each `b` along `batch_axis`.
ValueId reverse_sequences(const Composer& composer, ValueId x, ValueId lengths, int time_axis, int batch_axis);

/// Which way the channels of a block lie: outside the image's own channels, or inside them.
enum class Blocks { kOutside, kInside };
/// Between [batch, channels * block^2, height, width] and [batch, channels, height * block, width * block].
ValueId depth_to_space(const Composer& composer, ValueId x, int64_t block, Blocks blocks);
ValueId space_to_depth(const Composer& composer, ValueId x, int64_t block);

/// Over the last of four axes, with the options "alpha", "beta" and "bias".
ValueId normalize_locally(const Composer& composer, ValueId x, int64_t radius, const Options& options);

/// x and the indices have their first `shared` axes in common.
ValueId gather_in_batches(const Composer& composer, ValueId x, ValueId indices, int axis, int64_t shared);
/// Reduces the slices of x that have each of `count` ids, and drops those whose id is negative.
ValueId reduce_segments(const Composer& composer, ReduceKind kind, ValueId x, ValueId ids, ValueId count);
ValueId sparse_to_dense(const Composer& composer, ValueId indices, ValueId shape, ValueId values, ValueId fill);

/// Halves go away from zero.
ValueId round_half_away(const Composer& c, ValueId x);
/// The clamp to an integer type's range.
UnaryFunction range_of(DType dtype);

ValueId tile(const Composer& composer, ValueId x, ValueId repeats);

}  // namespace sporeling
