#include "ir/ops/movement.h"

#include <algorithm>

#include "formats/layers.h"
#include "formats/onnx/operator_table.h"

namespace sporeling::onnx {
namespace {

ValueId transpose(Call& call) {
  const int rank = call.rank(call.input(0));
  Dims order = Dims::iota(rank);
  std::reverse(order.begin(), order.end());
  if (call.attributes().has("perm")) order = checked_axes(Dims(call.attributes().integers("perm")), rank);
  return call.transpose(call.input(0), order);
}

ValueId concatenate(Call& call) {
  const int axis = checked_axis(call.attributes().integer("axis"), call.rank(call.input(0)));
  return call.emit(Concat{axis}, call.all_inputs());
}

ValueId expand(Call& call) { return call.broadcast(call.input(0), call.input(1)); }

ValueId slice(Call& call) {
  const ValueId x = call.input(0);
  const ValueId starts = call.integer_list("starts", 1);
  const ValueId ends = call.integer_list("ends", 2);
  Dims axes = checked_axes(call.given_axes(3), call.rank(x));
  if (!call.has_list("axes", 3)) {
    require(call.length(starts) <= call.rank(x), "it has ", call.length(starts), " starts for ", call.rank(x), " axes");
    axes = Dims::iota(static_cast<int>(call.length(starts)));
  }
  const ValueId steps = call.has_input(4) ? call.integer_list("steps", 4) : call.integers(Dims::filled(axes.rank(), 1));
  return call.emit(Slice{axes}, {x, starts, ends, steps});
}

ValueId split(Call& call) {
  const ValueId x = call.input(0);
  const int axis = call.axis(0, call.rank(x));
  const int64_t parts = std::ssize(call.node().outputs);
  require(call.attributes().integer("num_outputs", parts) == parts, "num_outputs is not its count of outputs, ", parts);
  const ValueId extent = call.extents(x, {axis});
  const bool is_listed = call.has_list("split", 1);
  const ValueId sizes = is_listed ? call.integer_list("split", 1)
                                  : call.div(call.add(extent, call.integers({parts - 1})), call.integers({parts}));
  require(!is_listed || call.length(sizes) == parts, "it has ", call.length(sizes), " sizes for ", parts, " outputs");
  if (call.is_constant(sizes)) {
    for (double size : call.numbers(sizes)) require(size >= 0, "it has a part of size ", size);
  }

  const ValueId step = call.integers({1});
  ValueId begin = call.integers({0});
  for (int64_t part = 0; part < parts; ++part) {
    const ValueId end = call.add(begin, is_listed ? call.pick(sizes, Dims{part}) : sizes);
    call.set_output(part, call.emit(Slice{{axis}}, {x, begin, end, step}));
    begin = end;
  }
  // Only with num_outputs may the last part fall short.
  if (is_listed || !call.attributes().has("num_outputs")) call.require_same_extent(extent, begin);
  return call.output(0);
}

Pad::Mode pad_mode(const FileNode& node) {
  using enum Pad::Mode;
  return choose<Pad::Mode>(node.attributes, "mode",
                           {{"constant", kConstant}, {"edge", kEdge}, {"reflect", kReflect}, {"wrap", kWrap}});
}

ValueId pad(Call& call) {
  const ValueId x = call.input(0);
  ValueId amounts = call.integer_list("pads", 1);
  if (call.has_input(3)) {
    const Dims axes = checked_axes(call.given_axes(3), call.rank(x));
    std::vector<int64_t> positions(axes.begin(), axes.end());
    for (int64_t axis : axes) positions.push_back(call.rank(x) + axis);
    amounts = call.spread(amounts, positions, call.builder().integers(std::vector<int64_t>(2 * call.rank(x))));
  }
  const ValueId fill = call.has_input(2) ? call.input(2) : call.scalar_like(x, call.attributes().real("value", 0));
  return call.emit(Pad{pad_mode(call.node())}, {x, amounts, fill});
}

ValueId center_crop_pad(Call& call) {
  const ValueId x = call.input(0);
  const int rank = call.rank(x);
  const Attributes& attributes = call.attributes();
  const Dims axes = attributes.has("axes") ? checked_axes(Dims(attributes.integers("axes")), rank) : Dims::iota(rank);
  const ValueId growth = call.sub(call.spread(call.integer_list("shape", 1), axes, call.shape_of(x)), call.shape_of(x));
  const ValueId before = call.div(growth, call.integer(2));
  return call.emit(Pad{}, {x, call.join({before, call.sub(growth, before)}), call.scalar_like(x, 0)});
}

ValueId repeat(Call& call) { return tile(call, call.input(0), call.integer_list("repeats", 1)); }

Blocks blocks_of(const FileNode& node) {
  return choose<Blocks>(node.attributes, "mode", {{"DCR", Blocks::kOutside}, {"CRD", Blocks::kInside}});
}

ValueId to_space(Call& call) {
  return depth_to_space(call, call.input(0), call.attributes().integer("blocksize"), blocks_of(call.node()));
}

ValueId to_depth(Call& call) { return space_to_depth(call, call.input(0), call.attributes().integer("blocksize")); }

ValueId trilu(Call& call) {
  const ValueId x = call.input(0);
  require(call.rank(x) >= 2, "its input must have at least 2 axes, not ", call.rank(x));
  const ValueId diagonals = call.sub(call.positions(x, call.rank(x) - 1), call.positions(x, call.rank(x) - 2));
  const ValueId edge = call.has_input(1) ? call.as_scalar(call.input(1)) : call.integer(0);
  const ValueId kept = call.attributes().flag("upper", true) ? call.binary(BinaryKind::kLessOrEqual, edge, diagonals)
                                                             : call.binary(BinaryKind::kLessOrEqual, diagonals, edge);
  return call.select(kept, x, call.scalar_like(x, 0));
}

constexpr Operator kOperators[] = {
    {"CenterCropPad", 2, center_crop_pad, "axes"},
    {"Concat", kAnyCount, concatenate, "axis"},
    {"DepthToSpace", 1, to_space, "blocksize mode", screen_by<blocks_of>},
    {"Expand", 2, expand},
    {"Pad", 4, pad, "mode pads value", screen_by<pad_mode>},
    {"Slice", 5, slice, "axes ends starts"},
    {"SpaceToDepth", 1, to_depth, "blocksize"},
    {"Split", 2, split, "axis num_outputs split"},
    {"Tile", 2, repeat},
    {"Transpose", 1, transpose, "perm"},
    {"Trilu", 2, trilu, "upper"},
};

}  // namespace

std::span<const Operator> movement_operators() { return kOperators; }

}  // namespace sporeling::onnx
