#include "formats/layers.h"

#include "base/error.h"
#include "base/integers.h"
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
  const Composer& c = composer;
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
  const ValueId columns = c.reshape(grouped, c.join({batch, taps, c.mul(outputs, group_count), pixels}));
  return c.emit(Overlap{window}, {columns, extents, crops});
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
