#include "ir/ops/movement.h"

#include <algorithm>
#include <numeric>

#include "formats/layers.h"
#include "formats/moves.h"
#include "formats/ms/fields.h"
#include "formats/ms/operator_table.h"
#include "ir/ops/shapes.h"

namespace sporeling::ms {
namespace {

ValueId shape(Call& call) { return call.as_indices(call.shape_of(call.input(0))); }
ValueId rank(Call& call) { return call.as_indices(call.integers({call.rank(call.input(0))})); }
ValueId size(Call& call) { return call.as_indices(call.size(call.input(0), 0, call.rank(call.input(0)))); }

/// A zero keeps the input's extent, unless the input is empty.
ValueId reshape(Call& call) {
  const ValueId x = call.input(0);
  const ValueId given = call.index_list(1);
  if (call.dialect().has_exact_types) return call.reshape(x, given);
  if (call.is_constant(given) && std::ranges::count(call.known(given), 0) == 0) return call.reshape(x, given);
  const ValueId zero = call.integer(0);
  const ValueId keeps = call.both(call.equal(given, zero), call.less(zero, call.size(x, 0, call.rank(x))));
  return call.reshape(x,
                      call.select(keeps, call.fitted(call.shape_of(x), 0, call.integers({call.length(given)})), given));
}

ValueId flatten(Call& call) {
  return call.flatten(call.input(0), call.axis(call.rank(call.input(0)) + (call.options().real("axis") > 0 ? 1 : 0)));
}

ValueId squeeze(Call& call) {
  const ValueId x = call.input(0);
  Dims axes = checked_axes(Dims(call.known(call.index_list(1, "axis"))), call.rank(x));
  const bool takes_all = axes.empty();
  for (int axis = 0; axis < call.rank(x) && takes_all; ++axis) {
    const int64_t declared = call.declared_extent(x, axis);
    if ((declared != kDynamic ? declared : call.known_extent(x, axis)) == 1) axes.push_back(axis);
  }
  return call.squeeze(x, axes);
}

ValueId unsqueeze(Call& call) {
  const Dims axes(call.known(call.index_list(1, "axis")));
  return call.unsqueeze(call.input(0), checked_axes(axes, call.rank(call.input(0)) + axes.rank()));
}

ValueId transpose(Call& call) {
  const ValueId x = call.input(0);
  Dims order(call.known(call.input(1)));
  if (order.empty()) {
    order = Dims::iota(call.rank(x));
    std::ranges::reverse(order);
  }
  // The converter changes the layout of three axes with the order that it has for four.
  if (order.rank() == 4 && call.rank(x) == 3) order = {0, 2, 1};
  return call.reorder(x, checked_axes(order, call.rank(x)));
}

ValueId format_transpose(Call& call) {
  const int64_t from = call.options().integer("src_format");
  const int64_t to = call.options().integer("dst_format");
  require_support(std::min(from, to) >= kFormatNchw && std::max(from, to) <= kFormatNhwc,
                  "only NCHW and NHWC are supported");
  if (from == to || call.rank(call.input(0)) != 4) return call.input(0);
  return call.reorder(call.input(0), to == kFormatNhwc ? Dims{0, 2, 3, 1} : Dims{0, 3, 1, 2});
}

ValueId concatenate(Call& call) {
  return call.concatenate_images(call.inputs_from(0), call.axis(call.rank(call.input(0))));
}
ValueId stack(Call& call) { return call.stack(call.inputs_from(0), call.axis(call.rank(call.input(0)) + 1)); }

ValueId unstack_all(Call& call) {
  return call.set_outputs(unstack(call, call.input(0), call.axis(call.rank(call.input(0))), call.output_count()));
}

/// Without sizes, every part but the last has an equal share, rounded up.
ValueId split(Call& call) {
  const bool is_turned = call.was_channels_first(call.input(0));
  const ValueId x = is_turned ? call.channels_first(call.input(0)) : call.input(0);
  const int given = call.axis(call.rank(x));
  const int axis = is_turned ? Call::axis_with_channels_first(given, call.rank(x)) : given;
  const auto count = static_cast<int64_t>(call.output_count());
  ValueId sizes = call.index_list(1, "size_splits");
  if (call.length(sizes) == 0) {
    require(count > 0, "it has no outputs");
    const ValueId share =
        call.div(call.shifted(call.extent(x, axis), static_cast<double>(count - 1)), call.integer(count));
    sizes = call.join({call.broadcast(share, call.integers({count - 1})), call.integers({-1})});
  }
  std::vector<ValueId> parts = split_into(call, x, axis, sizes, call.output_count());
  for (ValueId& part : parts) part = is_turned ? call.channels_last(part) : part;
  return call.set_outputs(parts);
}

ValueId split_with_overlap(Call& call) {
  const ValueId x = call.input(0);
  const int axis = call.axis(call.rank(x), "split_dim");
  const Dims ratios = call.options().dims("ratio");
  const Dims before = call.options().dims("extend_top");
  const Dims after = call.options().dims("extend_bottom");
  const int64_t total = std::accumulate(ratios.begin(), ratios.end(), int64_t{0});
  require(total > 0 && before.rank() == ratios.rank() && after.rank() == ratios.rank(), "its ratios do not fit");
  const auto border = [&](int64_t share, int64_t moved) {
    const ValueId product = call.add(call.mul(call.extent(x, axis), call.integer(share)), call.integer(total - 1));
    return call.max(call.add(call.div(product, call.integer(total)), call.integer(moved)), call.integer(0));
  };
  std::vector<ValueId> parts;
  for (int64_t i = 0, share = 0; i < ratios.rank(); share += ratios[i++]) {
    parts.push_back(call.slice_between(x, axis, border(share, -before[i]), border(share + ratios[i], after[i])));
  }
  return call.set_outputs(parts);
}

/// The starts and the sizes are two lists, or else an input for each axis.
ValueId slice(Call& call) {
  const ValueId x = call.input(0);
  const size_t each = call.input_count() <= 3 ? 1 : call.rank(x);
  const auto bounds = [&](size_t first) {
    std::vector<ValueId> lists(each);
    for (size_t i = 0; i < each; ++i) lists[i] = call.index_list(first + i);
    return call.join(lists);
  };
  const Dims axes =
      call.options().has("axes") ? checked_axes(call.options().dims("axes"), call.rank(x)) : Dims::iota(call.rank(x));
  return slice_by_sizes(call, x, axes, bounds(1), bounds(1 + each));
}

/// With five inputs it is ONNX's Slice, whose axes come before its steps.
ValueId slice_with_strides(Call& call) {
  const ValueId x = call.input(0);
  const ValueId starts = call.index_list(1);
  const size_t last = call.has_input(4) ? 4 : 3;
  const ValueId steps =
      call.has_input(last) ? call.index_list(last) : call.filled(call.shape_of(starts), DType::kI64, 1);
  if (last == 3) return strided_slice(call, x, starts, call.index_list(2), steps, call.options());
  Dims axes = checked_axes(Dims(call.known(call.input(3))), call.rank(x));
  if (!call.was_channels_first(x)) return call.emit(Slice{axes}, {x, starts, call.index_list(2), steps});
  for (int64_t& axis : axes) axis = Call::axis_with_channels_first(static_cast<int>(axis), call.rank(x));
  return call.channels_last(call.emit(Slice{axes}, {call.channels_first(x), starts, call.index_list(2), steps}));
}

/// To the shape of the second input. The offsets begin at "axis", and a single one serves all.
ValueId crop(Call& call) {
  const ValueId x = call.input(0);
  const int first = call.axis(call.rank(x));
  const Dims offsets = call.options().dims("offsets");
  Dims starts = Dims::filled(call.rank(x), 0);
  for (int i = 0; i < call.rank(x) - first; ++i)
    starts[first + i] = offsets.rank() == 1 ? offsets[0] : i < offsets.rank() ? offsets[i] : 0;
  return slice_by_sizes(call, x, Dims::iota(call.rank(x)), call.integers(starts),
                        call.shape_of(call.input(1, call.rank(x))));
}

ValueId pad(Call& call) {
  const ValueId x = call.input(0);
  // Too few amounts are those of the last axes.
  const ValueId given = call.index_list(1, "paddings");
  const ValueId zeros = call.filled(call.integers({2 * int64_t{call.rank(x)} - call.length(given)}), DType::kI64, 0);
  const ValueId rows = call.regroup(call.join({zeros, given}), {-1, 2});
  const int64_t mode = call.options().integer("padding_mode");
  require(mode <= 2, "its padding_mode is number ", mode);
  if (mode == 2) return pad_symmetrically(call, x, rows);
  const ValueId fill = call.has_input(2) ? call.cast(call.input(2), call.dtype(x))
                                         : call.scalar_like(x, call.options().real("constant_value"));
  return pad_by_rows(call, x, rows, mode == 0 ? Pad::Mode::kConstant : Pad::Mode::kReflect, fill);
}

/// "dims" says which axes the repeats are for. Without it they are for the first ones, and in MindIR the last.
ValueId repeat(Call& call) {
  const ValueId repeats = call.index_list(1);
  const auto count = static_cast<int>(std::min<int64_t>(call.length(repeats), kMaxRank));
  const ValueId x = call.unsqueeze(call.input(0), axis_range(0, count - call.rank(call.input(0))));
  const int first = call.dialect().has_exact_types ? call.rank(x) - count : 0;
  const Dims axes = call.options().has("dims") ? checked_axes(call.options().dims("dims"), call.rank(x))
                                               : axis_range(first, first + count);
  return tile(call, x, call.spread(repeats, axes, call.integers(Dims::filled(call.rank(x), 1))));
}

ValueId reverse(Call& call) {
  ValueId x = call.input(0);
  for (const int64_t axis : checked_axes(Dims(call.known(call.index_list(1, "axis"))), call.rank(x)))
    x = call.reversed(x, static_cast<int>(axis));
  return x;
}

ValueId broadcast_to(Call& call) {
  const ValueId extents = call.index_list(1, "shape");
  return call.broadcast(call.input(0), call.select(call.less(extents, call.integer(0)), call.integer(1), extents));
}

template <size_t kValue>
ValueId fill(Call& call) {
  return call.broadcast(call.as_scalar(call.input(kValue)), call.index_list(1 - kValue));
}

ValueId constant_of_shape(Call& call) {
  return call.filled(call.index_list(0), required_dtype(call.options().integer("data_type")),
                     call.options().real("value"));
}

template <int kValue>
ValueId filled_like(Call& call) {
  return call.filled(call.shape_of(call.input(0)), call.dtype(call.input(0)), kValue);
}

ValueId range(Call& call) {
  const auto bound = [&](size_t index, std::string_view option) {
    if (call.input_count() < 3) return call.builder().scalar(DType::kI32, call.options().real(option));
    return call.cast(call.as_scalar(call.input(index)), call.dtype(call.input(0)));
  };
  return call.emit(Range{}, {bound(0, "start"), bound(1, "limit"), bound(2, "delta")});
}

template <bool kIsToBatch>
ValueId move_batch_blocks(Call& call) {
  const bool is_last = call.dialect().has_channels_last;
  const ValueId x = is_last ? call.input(0) : call.channels_last(call.input(0, 4));
  const bool has_inputs = call.has_input(2);
  const ValueId amounts =
      has_inputs ? call.indices(2) : call.list(DType::kI64, call.options().list(kIsToBatch ? "paddings" : "crops"));
  const ValueId rows = call.regroup(call.flat(amounts), {-1, 2});
  const ValueId sizes =
      has_inputs ? call.index_list(1)
                 : call.list(DType::kI64,
                             call.options().list(call.options().has("block_size") ? "block_size" : "block_shape"));
  const ValueId block = call.broadcast(sizes, call.integers({call.length(call.flat(amounts)) / 2}));
  const ValueId y =
      kIsToBatch ? space_to_batch(call, x, block, rows, call.scalar_like(x, 0)) : batch_to_space(call, x, block, rows);
  return is_last ? y : call.channels_first(y);
}

ValueId to_space(Call& call) {
  const Blocks blocks = call.options().text("mode") == "CRD" ? Blocks::kInside : Blocks::kOutside;
  return call.from_image(depth_to_space(call, call.image(call.input(0)), call.options().integer("block_size"), blocks));
}

ValueId to_depth(Call& call) {
  return call.from_image(space_to_depth(call, call.image(call.input(0)), call.options().integer("block_size")));
}

constexpr Trait kMoves = Trait::kMoves;

constexpr Operator kOperators[] = {
    {"BatchToSpace", move_batch_blocks<false>, "block_size:L crops:V", kMoves},
    {"BatchToSpaceND", move_batch_blocks<false>, "block_shape:L crops:V", kMoves},
    {"BroadcastTo", broadcast_to, "shape:L", kMoves},
    {"Concat", concatenate, "axis:l", Trait::kJoins},
    {"ConstantOfShape", constant_of_shape, "data_type:l value:F"},
    {"Crop", crop, "axis:l offsets:L", kMoves},
    {"DepthToSpace", to_space, "block_size:l format:- mode:s", kMoves},
    {"ExpandDims", unsqueeze, "", kMoves},
    {"Fill", fill<0>},
    {"FillV2", fill<1>},
    {"Flatten", flatten, "axis:l=1", kMoves},
    {"FormatTranspose", format_transpose, "src_format:i=1 dst_format:i=1", kMoves},
    {"OnesLike", filled_like<1>},
    {"PadFusion", pad, "paddings:V padding_mode:b constant_value:f"},
    {"Range", range, "d_type:- start:l limit:l delta:l=1"},
    {"Rank", rank, "", Trait::kStored},
    {"Reshape", reshape, "", kMoves},
    {"ReverseV2", reverse, "axis:L", kMoves},
    {"Shape", shape, "", Trait::kStored},
    {"Size", size, "", Trait::kStored},
    {"SliceFusion", slice, "axes:L", kMoves},
    {"SpaceToBatch", move_batch_blocks<true>, "block_size:L paddings:V"},
    {"SpaceToBatchND", move_batch_blocks<true>, "block_shape:L paddings:V"},
    {"SpaceToDepth", to_depth, "block_size:l format:-", kMoves},
    {"Split", split, "output_num:- size_splits:L axis:l", kMoves, kAnyNumber},
    {"SplitWithOverlap", split_with_overlap, "split_dim:l number_split:- ratio:L extend_top:L extend_bottom:L", kMoves,
     kAnyNumber},
    {"Squeeze", squeeze, "axis:L", kMoves},
    {"Stack", stack, "axis:l", Trait::kJoins},
    {"StridedSlice", slice_with_strides, "begin_mask:l end_mask:l ellipsis_mask:l new_axis_mask:l shrink_axis_mask:l",
     kMoves},
    {"TileFusion", repeat, "dims:L", kMoves},
    {"Transpose", transpose, "", kMoves},
    {"Unsqueeze", unsqueeze, "axis:L", kMoves},
    {"Unstack", unstack_all, "axis:l", kMoves, kAnyNumber},
    {"ZerosLike", filled_like<0>},
};

}  // namespace

std::span<const Operator> movement_operators() { return kOperators; }

}  // namespace sporeling::ms
