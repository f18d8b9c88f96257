#include "formats/layers.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/integers.h"
#include "base/small_floats.h"
#include "ir/ops/gather.h"
#include "ir/ops/ordering.h"
#include "ir/ops/overlap.h"
#include "ir/ops/reductions.h"
#include "ir/ops/spatial.h"

namespace sporeling {
namespace {

/// Divides the four extents of x by `shrinkage`, and views it as six axes: each entry of `view` names one of those
/// quotients, or is 4 for the block. Then puts the six in `order`, and merges them into the quotients times `growth`.
ValueId move_blocks(const Composer& c, ValueId x, int64_t block, const Dims& shrinkage, const Dims& view,
                    const Dims& order, const Dims& growth) {
  require(c.rank(x) == 4, "its input must have 4 axes, not ", c.rank(x));
  require(block > 0, "its blocksize is ", block);
  const ValueId outer = c.div(c.shape_of(x), c.integers(shrinkage));
  const ValueId blocks = c.reshape(x, c.pick(c.join({outer, c.integers({block})}), view));
  return c.reshape(c.transpose(blocks, order), c.mul(outer, c.integers(growth)));
}

ValueId sorted_order(const Composer& c, ValueId rows) { return c.emit(Sort{}, {rows, c.extent(rows, 0)}); }

/// The permutation that undoes `order`.
ValueId inverted(const Composer& c, ValueId order) {
  return c.emit(ScatterElements{}, {order, order, c.iota(c.extent(order, 0))});
}

/// What `Overlap` takes, of a transposed convolution. `find_transposed_convolution` relies on these steps.
ValueId taps_of(const Composer& c, ValueId x, ValueId weights, int64_t groups) {
  const int rank = c.rank(x);
  require(groups > 0, "the number of groups must be positive, not ", groups);
  require(c.rank(weights) == rank, "the weights and the input differ in rank");
  const ValueId group_count = c.integers({groups});
  const ValueId inputs = c.div(c.extent(weights, 0), group_count);
  const ValueId outputs = c.extent(weights, 1);
  const ValueId taps = c.size(weights, 2, rank);

  // A pointwise convolution makes every tap's part at once, with the channels innermost.
  const ValueId by_tap = c.transpose(c.reshape(weights, c.join({group_count, inputs, outputs, taps})), {0, 3, 2, 1});
  const ValueId filters = c.unsqueeze(c.flatten(by_tap, 3), axis_range(2, rank));
  const ValueId parts = c.emit(Conv{{std::vector<WindowAxis>(rank - 2)}, groups}, {x, filters});
  const ValueId batch = c.extent(x, 0);
  const ValueId pixels = c.extents(x, axis_range(2, rank));
  const ValueId grouped = c.move_axis(c.reshape(parts, c.join({batch, group_count, taps, outputs, pixels})), 1, 2);
  return c.reshape(grouped, c.join({batch, taps, c.mul(outputs, group_count), pixels}));
}

}  // namespace

ValueId reach_of_taps(const Composer& composer, ValueId x, const Window& window) {
  window.check();
  Dims strides;
  Dims spans;
  for (const WindowAxis& axis : window.axes) {
    strides.push_back(axis.stride);
    spans.push_back(axis.span());
  }
  const ValueId last = composer.shifted(composer.extents(x, axis_range(2, composer.rank(x))), -1);
  return composer.add(composer.mul(last, composer.integers(strides)), composer.integers(spans));
}

ValueId transposed_convolution(const Composer& composer, ValueId x, ValueId weights, const Window& window,
                               int64_t groups, ValueId extents, ValueId crops) {
  return composer.emit(Overlap{window}, {taps_of(composer, x, weights, groups), extents, crops});
}

ValueId transposed_convolution(const Composer& composer, ValueId x, ValueId weights, const Window& window,
                               int64_t groups, const Dims& extra) {
  const Composer& c = composer;
  const ValueId reach = reach_of_taps(c, x, window);
  Dims begins;
  Dims ends;
  for (int i = 0; i < extra.rank(); ++i) {
    const WindowAxis& axis = window.axes[i];
    const bool is_same = window.padding != Window::Padding::kExplicit;
    const int64_t excess = (is_same ? axis.span() - axis.stride : axis.pad_begin + axis.pad_end) - extra[i];
    begins.push_back(is_same ? std::max<int64_t>(excess, 0) / 2 : axis.pad_begin);
    ends.push_back(excess - begins.back());
  }
  const ValueId extents = c.sub(reach, c.add(c.integers(begins), c.integers(ends)));
  return c.emit(Overlap{window, ends}, {taps_of(c, x, weights, groups), extents, c.integers(begins)});
}

Ranking top_elements(const Composer& composer, ValueId x, int axis, ValueId count, bool largest) {
  const int last = composer.rank(x) - 1;
  const ValueId rows = composer.unsqueeze(composer.move_axis(x, axis, last), {last + 1});
  const ValueId positions = composer.move_axis(composer.emit(Sort{largest}, {rows, count}), last, axis);
  return {composer.emit(GatherElements{axis}, {x, positions}), positions};
}

ValueId nonzero_indices(const Composer& composer, ValueId x) {
  const Composer& c = composer;
  const ValueId flat = c.unsqueeze(c.true_positions(c.flat(c.cast(x, DType::kBool))), {1});
  const ValueId strides = c.emit(RunningSum{.exclusive = true, .reverse = true, .multiplies = true}, {c.shape_of(x)});
  return c.binary(BinaryKind::kMod, c.div(flat, strides), c.shape_of(x));
}

Distinct distinct_rows(const Composer& composer, ValueId rows, bool is_sorted) {
  const Composer& c = composer;
  const ValueId count = c.extent(rows, 0);
  const ValueId order = sorted_order(c, rows);
  const ValueId sorted = c.gather(rows, order);
  const ValueId places = c.iota(count);
  const ValueId repeats = c.reduce(ReduceKind::kMin, c.equal(sorted, c.gather(sorted, c.shifted(places, -1))), {1});
  const ValueId is_first = c.binary(BinaryKind::kOr, c.negated(c.squeeze(repeats, {1})), c.equal(places, c.integer(0)));
  const ValueId starts = c.true_positions(is_first);
  const ValueId groups = c.shifted(c.emit(RunningSum{}, {c.cast(is_first, DType::kI64)}), -1);
  const Distinct distinct{c.gather(order, starts), c.gather(groups, inverted(c, order)),
                          c.sub(c.slice(c.join({starts, count}), 0, 1, INT64_MAX), starts)};
  if (is_sorted) return distinct;
  const ValueId by_occurrence = sorted_order(c, c.unsqueeze(distinct.first_positions, {1}));
  return {c.gather(distinct.first_positions, by_occurrence), c.gather(inverted(c, by_occurrence), distinct.inverse),
          c.gather(distinct.counts, by_occurrence)};
}

ValueId is_hot(const Composer& composer, ValueId indices, ValueId depth, int axis) {
  const ValueId named = composer.unsqueeze(composer.cast(indices, DType::kI64), {axis});
  return composer.equal(named, composer.along(composer.iota(depth), axis, composer.rank(named)));
}

ValueId reverse_sequences(const Composer& composer, ValueId x, ValueId lengths, int time_axis, int batch_axis) {
  const Composer& c = composer;
  require(time_axis != batch_axis, "its time and its batch are the same axis");
  const ValueId times = c.positions(x, time_axis);
  const ValueId ends = c.along(c.cast(lengths, DType::kI64), batch_axis, c.rank(x));
  const ValueId sources = c.select(c.less(times, ends), c.sub(c.shifted(ends, -1), times), times);
  return c.emit(GatherElements{time_axis}, {x, c.broadcast(sources, c.shape_of(x))});
}

ValueId depth_to_space(const Composer& composer, ValueId x, int64_t block, Blocks blocks) {
  const bool outside = blocks == Blocks::kOutside;
  return move_blocks(composer, x, block, {1, checked_mul(block, block), 1, 1},
                     outside ? Dims{0, 4, 4, 1, 2, 3} : Dims{0, 1, 4, 4, 2, 3},
                     outside ? Dims{0, 3, 4, 1, 5, 2} : Dims{0, 1, 4, 2, 5, 3}, {1, 1, block, block});
}

ValueId space_to_depth(const Composer& composer, ValueId x, int64_t block) {
  return move_blocks(composer, x, block, {1, 1, block, block}, {0, 1, 2, 4, 3, 4}, {0, 3, 5, 1, 2, 4},
                     {1, checked_mul(block, block), 1, 1});
}

ValueId normalize_locally(const Composer& composer, ValueId x, int64_t radius, const Options& options) {
  const Composer& c = composer;
  const Window window{{{}, {.size = 2 * radius + 1, .pad_begin = radius, .pad_end = radius}}};
  const ValueId mean = c.emit(Pool{Pool::Kind::kMeanWithPadding, window}, {c.mul(x, x)});
  const ValueId sum = c.scaled(mean, options.real("alpha") * static_cast<double>(2 * radius + 1));
  return c.mul(
      x, c.binary(BinaryKind::kPow, c.shifted(sum, options.real("bias")), c.scalar_like(x, -options.real("beta"))));
}

ValueId gather_in_batches(const Composer& composer, ValueId x, ValueId indices, int axis, int64_t shared) {
  const Composer& c = composer;
  if (shared < 0) shared += c.rank(indices);
  if (shared == 0) return c.gather(x, indices, axis);
  require(shared > 0 && shared <= axis && shared <= c.rank(indices), "its batch_dims is ", shared);
  const auto first = static_cast<int>(shared);
  ValueId y = c.emit(GatherParts{first}, {c.move_axis(x, axis, first), c.unsqueeze(indices, {c.rank(indices)})});
  for (int i = 0; i < axis - first; ++i) y = c.move_axis(y, c.rank(indices) + i, first + i);
  return y;
}

ValueId reduce_segments(const Composer& composer, ReduceKind kind, ValueId x, ValueId ids, ValueId count) {
  const Composer& c = composer;
  const double largest = largest_finite(is_float(c.dtype(x)) ? c.dtype(x) : DType::kF64);
  const double start = kind == ReduceKind::kMax       ? -largest
                       : kind == ReduceKind::kMin     ? largest
                       : kind == ReduceKind::kProduct ? 1
                                                      : 0;
  // One more segment takes what is to be dropped.
  const ValueId shape = c.join({c.shifted(count, 1), c.extents(x, axis_range(c.rank(ids), c.rank(x)))});
  const ValueId places = c.unsqueeze(c.max(ids, c.integer(-1)), {c.rank(ids)});
  return c.slice(c.emit(Scatter{kind}, {c.filled(shape, c.dtype(x), start), places, x}), 0, 0, -1);
}

ValueId sparse_to_dense(const Composer& composer, ValueId indices, ValueId shape, ValueId values, ValueId fill) {
  const Composer& c = composer;
  if (c.rank(indices) != 2) indices = c.unsqueeze(c.flat(indices), {1});
  return c.emit(Scatter{}, {c.broadcast(c.as_scalar(fill), shape), indices, c.broadcast(values, c.extent(indices, 0))});
}

ValueId round_half_away(const Composer& c, ValueId x) {
  // The float just below a half, so that the sum does not round up by itself.
  const double half = c.dtype(x) == DType::kF64 ? std::nextafter(0.5, 0.0) : std::nextafter(0.5F, 0.0F);
  const ValueId magnitude = c.unary(UnaryKind::kFloor, c.shifted(c.unary(UnaryKind::kAbs, x), half));
  return c.mul(magnitude, c.unary(UnaryKind::kSign, x));
}

UnaryFunction range_of(DType dtype) {
  require(is_integer(dtype), "cannot quantize to ", dtype);
  const float count = std::ldexp(1.0F, bits_of(dtype));
  const float low = is_signed_integer(dtype) ? -count / 2 : 0;
  return {UnaryKind::kClamp, low, low + count - 1};
}

/// One axis at a time, which needs only one more axis than x has.
ValueId tile(const Composer& composer, ValueId x, ValueId repeats) {
  const Composer& c = composer;
  const int rank = c.rank(x);
  require(c.length(repeats) == rank, "it has ", c.length(repeats), " repeats for ", rank, " axes");
  const ValueId ones = c.integers(Dims::filled(rank, 1));
  for (int64_t axis = 0; axis < rank; ++axis) {
    const ValueId count = c.pick(repeats, Dims{axis});
    if (c.is_constant(count) && c.numbers(count)[0] == 1) continue;
    const ValueId factors = c.spread(count, Dims{axis}, ones);
    const ValueId copies = c.broadcast(c.unsqueeze(x, {axis}), c.join({factors, c.integers({1})}));
    x = c.reshape(copies, c.mul(c.shape_of(x), factors));
  }
  return x;
}

}  // namespace sporeling
