#include "ir/ops/shapes.h"

#include <algorithm>

#include "formats/onnx/operator_table.h"
#include "ir/undecided.h"

namespace sporeling::onnx {
namespace {

ValueId shape(Call& call) {
  const ValueId x = call.input(0);
  const int rank = call.rank(x);
  const auto bound = [&](std::string_view name, int fallback) {
    const int64_t given = call.attributes().integer(name, fallback);
    return static_cast<int>(std::clamp<int64_t>(given < 0 ? given + rank : given, 0, rank));
  };
  const Dims axes = axis_range(bound("start", 0), bound("end", rank));
  return axes.rank() == rank ? call.shape_of(x) : call.extents(x, axes);
}

ValueId size(Call& call) {
  return call.as_scalar(call.reduce(ReduceKind::kProduct, call.shape_of(call.input(0)), {0}));
}

ValueId reshape(Call& call) {
  return call.emit(Reshape{.zero_keeps_extent = !call.attributes().flag("allowzero")}, {call.input(0), call.input(1)});
}

ValueId flatten(Call& call) {
  const int rank = call.rank(call.input(0));
  const int64_t axis = call.attributes().integer("axis", 1);
  return call.flatten(call.input(0), axis == rank ? rank : checked_axis(axis, rank));
}

ValueId squeeze(Call& call) {
  const ValueId x = call.input(0);
  Dims axes = checked_axes(call.given_axes(1), call.rank(x));
  if (!axes.empty()) return call.squeeze(x, axes);
  // Ranks are fixed, so the declared sizes choose the axes. Resizing one of those is then an error.
  for (int axis = 0; axis < call.rank(x); ++axis) {
    if (call.declared_extent(x, axis) == kDynamic) throw Undecided();
    if (call.declared_extent(x, axis) == 1) axes.push_back(axis);
  }
  return call.squeeze(x, axes);
}

ValueId unsqueeze(Call& call) {
  require(call.has_list("axes", 1), "its list 'axes' is missing");
  const Dims axes = call.given_axes(1);
  return call.unsqueeze(call.input(0), checked_axes(axes, call.rank(call.input(0)) + axes.rank()));
}

constexpr Operator kOperators[] = {
    {"Flatten", 1, flatten, "axis"},  {"Reshape", 2, reshape, "allowzero"},
    {"Shape", 1, shape, "end start"}, {"Size", 1, size},
    {"Squeeze", 2, squeeze, "axes"},  {"Unsqueeze", 2, unsqueeze, "axes"},
};

}  // namespace

std::span<const Operator> shape_operators() { return kOperators; }

}  // namespace sporeling::onnx
