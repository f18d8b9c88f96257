#include "ir/ops/movement.h"

#include <algorithm>
#include <utility>

#include "formats/layers.h"
#include "formats/moves.h"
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

ValueId concatenate(Call& call) {
  return call.concatenate_images(call.inputs_from(0),
                                 checked_axis(call.options().integer("axis"), call.rank(call.input(0))));
}

ValueId pack(Call& call) {
  return call.stack(call.inputs_from(0), checked_axis(call.options().integer("axis"), call.rank(call.input(0)) + 1));
}

ValueId unpack(Call& call) {
  const int axis = checked_axis(call.options().integer("axis"), call.rank(call.input(0)));
  return call.set_outputs(unstack(call, call.input(0), axis, call.output_count()));
}

ValueId split(Call& call) {
  const ValueId x = call.input(1);
  const int axis = axis_in(call, 0, call.rank(x));
  const ValueId count = call.integers({static_cast<int64_t>(call.output_count())});
  const ValueId sizes = call.broadcast(call.div(call.extent(x, axis), count), count);
  return call.set_outputs(split_into(call, x, axis, sizes, call.output_count()));
}

ValueId split_by_sizes(Call& call) {
  const ValueId x = call.input(0);
  const int axis = axis_in(call, 2, call.rank(x));
  return call.set_outputs(split_into(call, x, axis, call.indices(1), call.output_count()));
}

ValueId slice(Call& call) {
  return slice_by_sizes(call, call.input(0), Dims::iota(call.rank(call.input(0))), call.indices(1), call.indices(2));
}

ValueId slice_with_strides(Call& call) {
  const ValueId ends = call.options().flag("offset") ? call.add(call.indices(1), call.indices(2)) : call.indices(2);
  return strided_slice(call, call.input(0), call.indices(1), ends, call.indices(3), call.options());
}

ValueId fill_of(const Call& call) {
  const ValueId x = call.input(0);
  return call.scalar_like(x, is_integer(call.dtype(x)) ? call.output_info().zero_point() : 0);
}

ValueId pad(Call& call) {
  return pad_by_rows(call, call.input(0), call.indices(1), Pad::Mode::kConstant,
                     call.has_input(2) ? call.input(2) : fill_of(call));
}

ValueId mirror_pad(Call& call) {
  if (call.options().flag("mode")) return pad_symmetrically(call, call.input(0), call.indices(1));
  return pad_by_rows(call, call.input(0), call.indices(1), Pad::Mode::kReflect, fill_of(call));
}

ValueId to_batch(Call& call) {
  return space_to_batch(call, call.input(0), call.indices(1), call.indices(2), fill_of(call));
}

ValueId from_batch(Call& call) { return batch_to_space(call, call.input(0), call.indices(1), call.indices(2)); }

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
    {37, "BATCH_TO_SPACE_ND", as_stored<from_batch>},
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
    {38, "SPACE_TO_BATCH_ND", as_stored<to_batch>},
    {26, "SPACE_TO_DEPTH", as_stored<to_depth>, 19, "block_size:i"},
    {49, "SPLIT", split, 35, "num_splits:-"},
    {102, "SPLIT_V", split_by_sizes, 79, "num_splits:-"},
    {43, "SQUEEZE", squeeze, 30, "squeeze_dims:I", Trait::kTakesComplex},
    {45, "STRIDED_SLICE", as_stored<slice_with_strides>, 32,
     "begin_mask:i end_mask:i ellipsis_mask:i new_axis_mask:i shrink_axis_mask:i offset:b", Trait::kTakesComplex},
    {69, "TILE", repeat},
    {39, "TRANSPOSE", transpose, 0, "", Trait::kTakesComplex},
    {88, "UNPACK", unpack, 64, "num:- axis:i", Trait::kTakesComplex},
    {93, "ZEROS_LIKE", zeros_like},
};

}  // namespace

std::span<const Operator> movement_operators() { return kOperators; }

}  // namespace sporeling::tflite
