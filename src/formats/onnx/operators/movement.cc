#include "ir/ops/movement.h"

#include <algorithm>

#include "base/integers.h"
#include "formats/onnx/operator_table.h"
#include "ir/ops/gather.h"
#include "ir/ops/shapes.h"

namespace sporeling::onnx {
namespace {

/// The attribute "axis", for the first input.
int axis_of(const Call& call) { return checked_axis(call.attributes().integer("axis", 0), call.rank(call.input(0))); }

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

template <typename Primitive>
ValueId gather(Call& call) {
  return call.emit(Primitive{axis_of(call)}, {call.input(0), call.input(1)});
}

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

/// Makes it an error, at any size of the inputs, for two lists of one extent to differ. Slices would only clamp.
void require_same_extent(const Call& call, ValueId actual, ValueId expected) {
  const ValueId row = call.broadcast(call.builder().scalar(DType::kBool, 0), actual);
  call.builder().effect(call.reshape(row, expected));
}

ValueId split(Call& call) {
  const ValueId x = call.input(0);
  const int axis = axis_of(call);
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
  if (is_listed || !call.attributes().has("num_outputs")) require_same_extent(call, extent, begin);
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

/// One axis at a time, which needs only one more axis than x has.
ValueId tile(Call& call) {
  ValueId x = call.input(0);
  const int rank = call.rank(x);
  const ValueId repeats = call.integer_list("repeats", 1);
  require(call.length(repeats) == rank, "it has ", call.length(repeats), " repeats for ", rank, " axes");
  const ValueId ones = call.integers(Dims::filled(rank, 1));
  for (int64_t axis = 0; axis < rank; ++axis) {
    const ValueId count = call.pick(repeats, Dims{axis});
    if (call.is_constant(count) && call.numbers(count)[0] == 1) continue;
    const ValueId factors = call.spread(count, Dims{axis}, ones);
    const ValueId copies = call.broadcast(call.unsqueeze(x, {axis}), call.join({factors, call.integers({1})}));
    x = call.reshape(copies, call.mul(call.shape_of(x), factors));
  }
  return x;
}

int64_t block_size(const Call& call) {
  require(call.rank(call.input(0)) == 4, "its input must have 4 axes, not ", call.rank(call.input(0)));
  const int64_t block = call.attributes().integer("blocksize");
  require(block > 0, "its blocksize is ", block);
  return block;
}

/// Divides the input's four extents by `shrinkage`, and views it as six axes: each entry of `view` names one of those
/// quotients, or is 4 for the block. Then puts the six in `order`, and merges them into the quotients times `growth`.
ValueId move_blocks(const Call& call, const Dims& shrinkage, const Dims& view, const Dims& order, const Dims& growth) {
  const ValueId x = call.input(0);
  const ValueId outer = call.div(call.shape_of(x), call.integers(shrinkage));
  const ValueId blocks = call.reshape(x, call.pick(call.join({outer, call.integers({block_size(call)})}), view));
  return call.reshape(call.transpose(blocks, order), call.mul(outer, call.integers(growth)));
}

bool has_blocks_outside_channels(const FileNode& node) {
  return choose<bool>(node.attributes, "mode", {{"DCR", true}, {"CRD", false}});
}

ValueId depth_to_space(Call& call) {
  const int64_t block = block_size(call);
  const bool outside = has_blocks_outside_channels(call.node());
  return move_blocks(call, {1, checked_mul(block, block), 1, 1},
                     outside ? Dims{0, 4, 4, 1, 2, 3} : Dims{0, 1, 4, 4, 2, 3},
                     outside ? Dims{0, 3, 4, 1, 5, 2} : Dims{0, 1, 4, 2, 5, 3}, {1, 1, block, block});
}

ValueId space_to_depth(Call& call) {
  const int64_t block = block_size(call);
  return move_blocks(call, {1, 1, block, block}, {0, 1, 2, 4, 3, 4}, {0, 3, 5, 1, 2, 4},
                     {1, checked_mul(block, block), 1, 1});
}

ValueId trilu(Call& call) {
  const ValueId x = call.input(0);
  require(call.rank(x) >= 2, "its input must have at least 2 axes, not ", call.rank(x));
  const ValueId zero = call.builder().scalar(DType::kI64, 0);
  const auto positions = [&](int axis) {
    return call.emit(Range{}, {zero, call.as_scalar(call.extents(x, {axis})), call.scalar_like(zero, 1)});
  };
  const ValueId rows = call.unsqueeze(positions(call.rank(x) - 2), {1});
  const ValueId diagonals = call.sub(positions(call.rank(x) - 1), rows);
  const ValueId edge = call.has_input(1) ? call.as_scalar(call.input(1)) : zero;
  const ValueId kept = call.attributes().flag("upper", true) ? call.binary(BinaryKind::kLessOrEqual, edge, diagonals)
                                                             : call.binary(BinaryKind::kLessOrEqual, diagonals, edge);
  return call.select(kept, x, call.scalar_like(x, 0));
}

void screen_scatter(const FileNode& node) {
  const std::string_view reduction = node.attributes.text("reduction", "none");
  require_support(reduction == "none", "the reduction '", reduction, "' is not supported");
}

ValueId scatter(Call& call) { return call.emit(Scatter{}, call.all_inputs()); }

constexpr Operator kOperators[] = {
    {"Concat", kAnyCount, concatenate, "axis"},
    {"DepthToSpace", 1, depth_to_space, "blocksize mode",
     [](const FileNode& node) { has_blocks_outside_channels(node); }},
    {"Expand", 2, expand},
    {"Gather", 2, gather<Gather>, "axis"},
    {"GatherElements", 2, gather<GatherElements>, "axis"},
    {"Pad", 4, pad, "mode pads value", [](const FileNode& node) { pad_mode(node); }},
    {"ScatterND", 3, scatter, "reduction", screen_scatter},
    {"Slice", 5, slice, "axes ends starts"},
    {"SpaceToDepth", 1, space_to_depth, "blocksize"},
    {"Split", 2, split, "axis num_outputs split"},
    {"Tile", 2, tile},
    {"Transpose", 1, transpose, "perm"},
    {"Trilu", 2, trilu, "upper"},
};

}  // namespace

std::span<const Operator> movement_operators() { return kOperators; }

}  // namespace sporeling::onnx
