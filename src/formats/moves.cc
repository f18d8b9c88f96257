#include "formats/moves.h"

#include <utility>

#include "base/error.h"

namespace sporeling {
namespace {

/// From a row of two for each axis to the order that Pad takes.
ValueId amounts_of(const Composer& c, ValueId rows) { return c.flat(c.transpose(rows, {1, 0})); }

/// `rows` has one for each spatial axis, and the other axes of x get zeros.
ValueId spatial_amounts(const Composer& c, ValueId rows, ValueId x) {
  const ValueId after_batch = c.concatenate({c.filled(c.integers({1, 2}), DType::kI64, 0), rows}, 0);
  return amounts_of(c, c.fitted(after_batch, 0, c.integers({c.rank(x)})));
}

/// The order that takes [batch, part, block, part, block, ..., rest...] to [block..., batch, part..., rest...].
Dims blocks_to_front(int spatial, int rank) {
  Dims order;
  for (int i = 0; i < spatial; ++i) order.push_back(2 + 2 * i);
  order.push_back(0);
  for (int i = 0; i < spatial; ++i) order.push_back(1 + 2 * i);
  for (const int64_t axis : axis_range(1 + 2 * spatial, rank + spatial)) order.push_back(axis);
  return order;
}

int spatial_rank(const Composer& c, ValueId x, ValueId block) {
  require(c.length(block) < c.rank(x), "its block has ", c.length(block), " axes");
  return static_cast<int>(c.length(block));
}

}  // namespace

std::vector<ValueId> unstack(const Composer& c, ValueId x, int axis, size_t count) {
  c.require_same_extent(c.extent(x, axis), c.integers({static_cast<int64_t>(count)}));
  std::vector<ValueId> parts(count);
  for (int64_t i = 0; i < std::ssize(parts); ++i) parts[i] = c.at(x, axis, i);
  return parts;
}

std::vector<ValueId> split_into(const Composer& c, ValueId x, int axis, ValueId sizes, size_t count) {
  require(c.length(sizes) == static_cast<int64_t>(count), "it has ", c.length(sizes), " sizes for ", count, " outputs");
  const ValueId rest = c.sub(c.extent(x, axis), c.reduce(ReduceKind::kSum, c.max(sizes, c.integer(0)), {0}));
  if (!c.is_constant(sizes) || c.known_integer(c.reduce(ReduceKind::kMin, sizes, {0})) < 0) {
    sizes = c.select(c.less(sizes, c.integer(0)), rest, sizes);
  }
  std::vector<ValueId> parts(count);
  ValueId begin = c.integers({0});
  for (int64_t i = 0; i < std::ssize(parts); ++i) {
    const ValueId end = c.add(begin, c.pick(sizes, Dims{i}));
    parts[i] = c.slice_between(x, axis, std::exchange(begin, end), end);
  }
  c.require_same_extent(c.extent(x, axis), begin);
  return parts;
}

ValueId slice_by_sizes(const Composer& c, ValueId x, const Dims& axes, ValueId starts, ValueId sizes) {
  const ValueId ends = c.select(c.less(sizes, c.integer(0)), c.integer(INT64_MAX), c.add(starts, sizes));
  return c.emit(Slice{axes}, {x, starts, ends, c.integers(Dims::filled(axes.rank(), 1))});
}

ValueId strided_slice(const Composer& c, ValueId x, ValueId starts, ValueId ends, ValueId steps, const Options& masks) {
  const int64_t count = c.length(starts);
  require(count < 32, "it has ", count, " bounds");
  const auto has = [&](std::string_view mask, int64_t i) { return (masks.integer(mask) >> i & 1) != 0; };
  int axis = 0;
  for (int64_t i = 0; i < count; ++i) {
    const auto bound = [&](ValueId list) { return c.pick(list, Dims{i}); };
    if (has("ellipsis_mask", i)) {
      axis = c.rank(x);
      for (int64_t later = i + 1; later < count; ++later) axis -= has("new_axis_mask", later) ? 0 : 1;
    } else if (has("new_axis_mask", i)) {
      x = c.unsqueeze(x, {axis++});
    } else if (has("shrink_axis_mask", i)) {
      x = c.gather(x, has("begin_mask", i) ? c.integer(0) : c.as_scalar(bound(starts)), axis);
    } else if (has("begin_mask", i) && has("end_mask", i) && c.is_constant(steps) &&
               c.known_integer(bound(steps)) == 1) {
      ++axis;
    } else {
      const auto far_end = [&](int64_t forwards, int64_t backwards) {
        return c.select(c.less(bound(steps), c.integer(0)), c.integer(backwards), c.integer(forwards));
      };
      const ValueId start = has("begin_mask", i) ? far_end(0, -1) : bound(starts);
      const ValueId end = has("end_mask", i) ? far_end(INT64_MAX, INT64_MIN) : bound(ends);
      x = c.emit(Slice{{axis++}}, {x, start, end, bound(steps)});
    }
  }
  return x;
}

ValueId pad_by_rows(const ImageComposer& c, ValueId x, ValueId rows, Pad::Mode mode, ValueId fill) {
  if (!c.was_channels_first(x)) return c.emit(Pad{mode}, {x, amounts_of(c, rows), fill});
  Dims order = Dims::iota(c.rank(x) - 1);
  order.insert(1, c.rank(x) - 1);
  return c.channels_last(c.emit(Pad{mode}, {c.channels_first(x), amounts_of(c, c.pick(rows, order)), fill}));
}

ValueId pad_symmetrically(const Composer& c, ValueId x, ValueId rows) {
  for (int axis = 0; axis < c.rank(x); ++axis) {
    const ValueId amounts = c.at(rows, 0, axis);
    const ValueId extent = c.extent(x, axis);
    const ValueId places = c.sub(c.iota(c.add(extent, c.reduce(ReduceKind::kSum, amounts, {0}))), c.at(amounts, 0, 0));
    const ValueId inside = c.max(places, c.sub(c.integer(-1), places));
    x = c.gather(x, c.min(inside, c.sub(c.shifted(c.scaled(extent, 2), -1), inside)), axis);
  }
  return x;
}

ValueId space_to_batch(const Composer& c, ValueId x, ValueId block, ValueId pads, ValueId fill) {
  const int spatial = spatial_rank(c, x, block);
  x = c.emit(Pad{}, {x, spatial_amounts(c, pads, x), fill});
  const ValueId parts = c.div(c.extents(x, axis_range(1, 1 + spatial)), block);
  const ValueId rest = c.extents(x, axis_range(1 + spatial, c.rank(x)));
  const ValueId blocks = c.reshape(x, c.join({c.extent(x, 0), c.flat(c.stack({parts, block}, 1)), rest}));
  const ValueId moved = c.transpose(blocks, blocks_to_front(spatial, c.rank(x)));
  return c.reshape(moved, c.join({c.size(moved, 0, spatial + 1), parts, rest}));
}

ValueId batch_to_space(const Composer& c, ValueId x, ValueId block, ValueId crops) {
  const int spatial = spatial_rank(c, x, block);
  const ValueId batch = c.div(c.extent(x, 0), c.reduce(ReduceKind::kProduct, block, {0}));
  const ValueId blocks = c.reshape(x, c.join({block, batch, c.extents(x, axis_range(1, c.rank(x)))}));
  const ValueId shape = c.join({batch, c.mul(c.extents(x, axis_range(1, 1 + spatial)), block),
                                c.extents(x, axis_range(1 + spatial, c.rank(x)))});
  const ValueId whole = c.reshape(c.transpose(blocks, inverse_of(blocks_to_front(spatial, c.rank(x)))), shape);
  return c.emit(Pad{}, {whole, c.unary(UnaryKind::kNeg, spatial_amounts(c, crops, x)), c.scalar_like(x, 0)});
}

}  // namespace sporeling
