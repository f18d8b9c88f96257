#include "ir/ops/movement.h"

#include <algorithm>
#include <utility>

#include "formats/layers.h"
#include "formats/tflite/operator_table.h"
#include "ir/ops/shapes.h"

namespace sporeling::tflite {
namespace {

int axis_in(const Call& call, size_t index, int rank) {
  return checked_axis(call.known_integer(call.input(index)), rank);
}

ValueId identity(Call& call) { return call.input(0); }
ValueId shape(Call& call) { return call.shape_of(call.input(0)); }
ValueId rank(Call& call) { return call.integer(call.rank(call.input(0))); }

ValueId reshape(Call& call) {
  if (call.has_input(1) && call.rank(call.input(1)) == 1 && call.dtype(call.input(1)) == DType::kI32)
    return call.reshape(call.input(0), call.indices(1));
  const std::vector<double>& extents = call.options().list("new_shape");
  // Old converters spell a scalar's shape as one zero.
  return call.reshape(call.input(0), extents == std::vector{0.0} ? call.integers({}) : call.list(DType::kI64, extents));
}

ValueId squeeze(Call& call) {
  const ValueId x = call.input(0);
  Dims axes = checked_axes(Dims(call.known(call.list(DType::kI64, call.options().list("squeeze_dims")))), call.rank(x));
  for (int axis = 0; axis < call.rank(x) && call.options().list("squeeze_dims").empty(); ++axis) {
    const int64_t declared = call.declared_extent(x, axis);
    if ((declared != kDynamic ? declared : call.known_extent(x, axis)) == 1) axes.push_back(axis);
  }
  return call.squeeze(x, axes);
}

ValueId expand_dims(Call& call) {
  return call.unsqueeze(call.input(0), {axis_in(call, 1, call.rank(call.input(0)) + 1)});
}

ValueId transpose(Call& call) {
  return call.transpose(call.input(0), checked_axes(Dims(call.known(call.input(1))), call.rank(call.input(0))));
}

/// Where an axis of an image goes when its channels come first.
int axis_with_channels_first(int axis, int rank) { return axis == 0 ? 0 : axis == rank - 1 ? 1 : axis + 1; }

ValueId concatenate(Call& call) {
  const int rank = call.rank(call.input(0));
  const int axis = checked_axis(call.options().integer("axis"), rank);
  std::vector<ValueId> parts = call.inputs_from(0);
  if (std::none_of(parts.begin(), parts.end(), [&](ValueId part) { return call.was_channels_first(part); }))
    return call.concatenate(parts, axis);
  for (ValueId& part : parts) part = call.channels_first(part);
  return call.channels_last(call.concatenate(parts, axis_with_channels_first(axis, rank)));
}

ValueId pack(Call& call) {
  return call.stack(call.inputs_from(0), checked_axis(call.options().integer("axis"), call.rank(call.input(0)) + 1));
}

ValueId unpack(Call& call) {
  const int axis = checked_axis(call.options().integer("axis"), call.rank(call.input(0)));
  const auto count = static_cast<int64_t>(call.output_count());
  call.require_same_extent(call.extent(call.input(0), axis), call.integers({count}));
  std::vector<ValueId> parts;
  for (int64_t i = 0; i < count; ++i) parts.push_back(call.at(call.input(0), axis, i));
  return call.set_outputs(parts);
}

ValueId split_into(Call& call, ValueId x, int axis, ValueId sizes) {
  require(call.length(sizes) == static_cast<int64_t>(call.output_count()), "it has ", call.length(sizes), " sizes for ",
          call.output_count(), " outputs");
  std::vector<ValueId> parts;
  ValueId begin = call.integers({0});
  for (int64_t i = 0; i < call.length(sizes); ++i) {
    const ValueId end = call.add(begin, call.pick(sizes, Dims{i}));
    parts.push_back(call.slice_between(x, axis, std::exchange(begin, end), end));
  }
  call.require_same_extent(call.extent(x, axis), begin);
  return call.set_outputs(parts);
}

ValueId split(Call& call) {
  const ValueId x = call.input(1);
  const int axis = axis_in(call, 0, call.rank(x));
  const ValueId count = call.integers({static_cast<int64_t>(call.output_count())});
  return split_into(call, x, axis, call.broadcast(call.div(call.extent(x, axis), count), count));
}

ValueId split_by_sizes(Call& call) {
  const ValueId x = call.input(0);
  const int axis = axis_in(call, 2, call.rank(x));
  const ValueId sizes = call.indices(1);
  const ValueId rest =
      call.sub(call.extent(x, axis), call.reduce(ReduceKind::kSum, call.max(sizes, call.integer(0)), {0}));
  return split_into(call, x, axis, call.select(call.less(sizes, call.integer(0)), rest, sizes));
}

ValueId slice(Call& call) {
  const ValueId x = call.input(0);
  const ValueId ends = call.select(call.less(call.indices(2), call.integer(0)), call.shape_of(x),
                                   call.add(call.indices(1), call.indices(2)));
  return call.emit(Slice{Dims::iota(call.rank(x))},
                   {x, call.indices(1), ends, call.integers(Dims::filled(call.rank(x), 1))});
}

ValueId strided_slice(Call& call) {
  ValueId x = call.input(0);
  const int64_t count = call.length(call.indices(1));
  require(count < 32, "it has ", count, " bounds");
  const auto has = [&](std::string_view mask, int64_t i) { return (call.options().integer(mask) >> i & 1) != 0; };
  int axis = 0;
  for (int64_t i = 0; i < count; ++i) {
    const auto bound = [&](size_t index) { return call.pick(call.indices(index), Dims{i}); };
    if (has("ellipsis_mask", i)) {
      axis = call.rank(x);
      for (int64_t later = i + 1; later < count; ++later) axis -= has("new_axis_mask", later) ? 0 : 1;
    } else if (has("new_axis_mask", i)) {
      x = call.unsqueeze(x, {axis++});
    } else if (has("shrink_axis_mask", i)) {
      x = call.gather(x, has("begin_mask", i) ? call.integer(0) : call.as_scalar(bound(1)), axis);
    } else {
      const auto far_end = [&](int64_t forwards, int64_t backwards) {
        return call.select(call.less(bound(3), call.integer(0)), call.integer(backwards), call.integer(forwards));
      };
      const ValueId begin = has("begin_mask", i) ? far_end(0, -1) : bound(1);
      const ValueId end = has("end_mask", i)              ? far_end(INT64_MAX, INT64_MIN)
                          : call.options().flag("offset") ? call.add(bound(1), bound(2))
                                                          : bound(2);
      x = call.emit(Slice{{axis++}}, {x, begin, end, bound(3)});
    }
  }
  return x;
}

/// From a row of two for each axis to the order that Pad takes.
ValueId amounts_of(const Call& call, ValueId rows) { return call.flat(call.transpose(rows, {1, 0})); }

ValueId fill_of(const Call& call) {
  const ValueId x = call.input(0);
  return call.scalar_like(x, is_integer(call.dtype(x)) ? call.output_info().zero_point() : 0);
}

ValueId padded(const Call& call, Pad::Mode mode, ValueId fill) {
  const ValueId x = call.input(0);
  if (!call.was_channels_first(x)) return call.emit(Pad{mode}, {x, amounts_of(call, call.indices(1)), fill});
  Dims order = Dims::iota(call.rank(x) - 1);
  order.insert(1, call.rank(x) - 1);
  return call.channels_last(
      call.emit(Pad{mode}, {call.channels_first(x), amounts_of(call, call.pick(call.indices(1), order)), fill}));
}

ValueId pad(Call& call) {
  return padded(call, Pad::Mode::kConstant, call.has_input(2) ? call.input(2) : fill_of(call));
}

ValueId mirror_pad(Call& call) {
  ValueId x = call.input(0);
  if (!call.options().flag("mode")) return padded(call, Pad::Mode::kReflect, fill_of(call));
  // The symmetric mode repeats the edge too.
  for (int axis = 0; axis < call.rank(x); ++axis) {
    const ValueId amounts = call.at(call.indices(1), 0, axis);
    const ValueId extent = call.extent(x, axis);
    const ValueId places =
        call.sub(call.iota(call.add(extent, call.reduce(ReduceKind::kSum, amounts, {0}))), call.at(amounts, 0, 0));
    const ValueId inside = call.max(places, call.sub(call.integer(-1), places));
    x = call.gather(x, call.min(inside, call.sub(call.shifted(call.scaled(extent, 2), -1), inside)), axis);
  }
  return x;
}

/// Input `index`, a row for each spatial axis, with rows of zeros for the other axes of x.
ValueId spatial_amounts(const Call& call, size_t index, ValueId x) {
  const ValueId after_batch =
      call.concatenate({call.filled(call.integers({1, 2}), DType::kI64, 0), call.indices(index)}, 0);
  return amounts_of(call, call.fitted(after_batch, 0, call.integers({call.rank(x)})));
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

int spatial_rank(const Call& call) {
  const int64_t spatial = call.length(call.indices(1));
  require(spatial < call.rank(call.input(0)), "its block has ", spatial, " axes");
  return static_cast<int>(spatial);
}

ValueId space_to_batch(Call& call) {
  const int spatial = spatial_rank(call);
  const ValueId block = call.indices(1);
  const ValueId x = call.emit(Pad{}, {call.input(0), spatial_amounts(call, 2, call.input(0)), fill_of(call)});
  const ValueId parts = call.div(call.extents(x, axis_range(1, 1 + spatial)), block);
  const ValueId rest = call.extents(x, axis_range(1 + spatial, call.rank(x)));
  const ValueId blocks =
      call.reshape(x, call.join({call.extent(x, 0), call.flat(call.stack({parts, block}, 1)), rest}));
  const ValueId moved = call.transpose(blocks, blocks_to_front(spatial, call.rank(x)));
  return call.reshape(moved, call.join({call.size(moved, 0, spatial + 1), parts, rest}));
}

ValueId batch_to_space(Call& call) {
  const int spatial = spatial_rank(call);
  const ValueId x = call.input(0);
  const ValueId block = call.indices(1);
  const ValueId batch = call.div(call.extent(x, 0), call.reduce(ReduceKind::kProduct, block, {0}));
  const ValueId blocks = call.reshape(x, call.join({block, batch, call.extents(x, axis_range(1, call.rank(x)))}));
  const Dims to_front = blocks_to_front(spatial, call.rank(x));
  Dims back = to_front;
  for (int axis = 0; axis < to_front.rank(); ++axis) back[to_front[axis]] = axis;
  const ValueId shape = call.join({batch, call.mul(call.extents(x, axis_range(1, 1 + spatial)), block),
                                   call.extents(x, axis_range(1 + spatial, call.rank(x)))});
  const ValueId crops = call.unary(UnaryKind::kNeg, spatial_amounts(call, 2, x));
  return call.emit(Pad{}, {call.reshape(call.transpose(blocks, back), shape), crops, fill_of(call)});
}

ValueId to_space(Call& call) {
  return call.channels_last(
      depth_to_space(call, call.channels_first(call.input(0)), call.options().integer("block_size"), Blocks::kOutside));
}

ValueId to_depth(Call& call) {
  return call.channels_last(
      space_to_depth(call, call.channels_first(call.input(0)), call.options().integer("block_size")));
}

ValueId repeat(Call& call) { return tile(call, call.input(0), call.indices(1)); }

ValueId reverse(Call& call) {
  ValueId x = call.input(0);
  for (const int64_t axis : checked_axes(Dims(call.known(call.input(1))), call.rank(x)))
    x = call.reversed(x, static_cast<int>(axis));
  return x;
}

ValueId broadcast_to(Call& call) { return call.broadcast(call.input(0), call.indices(1)); }

ValueId broadcast_shapes(Call& call) {
  return call.shape_of(call.broadcast(call.filled(call.indices(0), DType::kBool, 0), call.indices(1)));
}

ValueId fill(Call& call) { return call.broadcast(call.as_scalar(call.input(1)), call.indices(0)); }

ValueId zeros_like(Call& call) { return call.filled(call.shape_of(call.input(0)), call.dtype(call.input(0)), 0); }

ValueId range(Call& call) { return call.emit(Range{}, {call.input(0), call.input(1), call.input(2)}); }

constexpr Operator kOperators[] = {
    {37, "BATCH_TO_SPACE_ND", as_stored<batch_to_space>},
    {145, "BROADCAST_ARGS", broadcast_shapes},
    {130, "BROADCAST_TO", as_stored<broadcast_to>},
    {2, "CONCATENATION", as_stored<concatenate>, 10, "axis:i activation:!", Trait::kTakesComplex},
    {124, "DENSIFY", identity},
    {5, "DEPTH_TO_SPACE", as_stored<to_space>, 94, "block_size:i"},
    {70, "EXPAND_DIMS", expand_dims, 0, "", Trait::kTakesComplex},
    {94, "FILL", fill},
    {100, "MIRROR_PAD", as_stored<mirror_pad>, 77, "mode:b"},
    {83, "PACK", as_stored<pack>, 59, "values_count:- axis:i", Trait::kTakesComplex},
    {34, "PAD", as_stored<pad>},
    {60, "PADV2", as_stored<pad>},
    {96, "RANGE", range},
    {110, "RANK", rank, 0, "", Trait::kTakesComplex},
    {22, "RESHAPE", reshape, 17, "new_shape:I", Trait::kTakesComplex},
    {105, "REVERSE_V2", reverse},
    {77, "SHAPE", shape, 0, "", Trait::kTakesComplex},
    {65, "SLICE", as_stored<slice>, 0, "", Trait::kTakesComplex},
    {38, "SPACE_TO_BATCH_ND", as_stored<space_to_batch>},
    {26, "SPACE_TO_DEPTH", as_stored<to_depth>, 19, "block_size:i"},
    {49, "SPLIT", split, 35, "num_splits:-"},
    {102, "SPLIT_V", split_by_sizes, 79, "num_splits:-"},
    {43, "SQUEEZE", squeeze, 30, "squeeze_dims:I", Trait::kTakesComplex},
    {45, "STRIDED_SLICE", as_stored<strided_slice>, 32,
     "begin_mask:i end_mask:i ellipsis_mask:i new_axis_mask:i shrink_axis_mask:i offset:b", Trait::kTakesComplex},
    {69, "TILE", repeat},
    {39, "TRANSPOSE", transpose, 0, "", Trait::kTakesComplex},
    {88, "UNPACK", unpack, 64, "num:- axis:i", Trait::kTakesComplex},
    {93, "ZEROS_LIKE", zeros_like},
};

}  // namespace

std::span<const Operator> movement_operators() { return kOperators; }

}  // namespace sporeling::tflite
