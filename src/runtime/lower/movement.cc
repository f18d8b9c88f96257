#include "ir/ops/movement.h"

#include <algorithm>

#include "ir/elements.h"
#include "ir/ops/gather.h"
#include "ir/ops/shapes.h"
#include "ir/ops/training.h"
#include "runtime/lower/lower.h"

namespace sporeling {
namespace {

View reshaped(Lowering& lowering, const View& view, const Shape& shape) {
  if (const std::optional<View> as_it_is = reshape(view, shape)) return *as_it_is;
  const View arranged = lowering.allocate({view.dtype, view.shape}, order_for_reshape(view, shape));
  lowering.copy(view, arranged);
  return reshape(arranged, shape).value();
}

View sliced(Lowering& lowering, const Node& node, const Slice& slice) {
  View view = lowering.view(node.operands[0]);
  const Slice::Region region = slice.region(view.shape, lowering.later_operands(node));
  for (int axis = 0; axis < view.rank(); ++axis) {
    view = view.sliced(axis, region.starts[axis], region.shape[axis]);
    view.strides[axis] *= region.steps[axis];
  }
  return view;
}

/// A gather of one constant index, which is a slice.
std::optional<View> picked(Lowering& lowering, const Node& node, const Gather& gather) {
  const Node& indices = lowering[node.operands[1]];
  if (!indices.is_constant() || element_count(indices.type.shape) != 1) return std::nullopt;
  const int64_t extent = lowering.shape(node.operands[0])[gather.axis];
  const auto index = load<int64_t>(indices.value->tensor(), 0);
  if (index < -extent || index >= extent) return std::nullopt;
  return reshape(lowering.view(node.operands[0]).sliced(gather.axis, checked_index(index, extent), 1), node.type.shape);
}

std::optional<View> as_view(Lowering& lowering, const Node& node) {
  const Op& op = node.op;
  const auto input = [&] { return lowering.view(node.operands[0]); };
  if (op.as<Dropout>() != nullptr) return input();
  if (only_relabels(op)) return reshaped(lowering, input(), node.type.shape);
  if (op.as<Broadcast>() != nullptr) return input().broadcast_to(node.type.shape);
  if (const auto* transpose = op.as<Transpose>()) return input().permuted(transpose->order);
  if (const auto* slice = op.as<Slice>()) return sliced(lowering, node, *slice);
  if (const auto* gather = op.as<Gather>()) return picked(lowering, node, *gather);
  return std::nullopt;
}

/// Calls `body(part, slot)` for the view of each operand that has elements, and its place in `whole`.
template <typename Body>
void for_each_part(Lowering& lowering, const Node& node, int axis, const View& whole, const Body& body) {
  int64_t first = 0;
  for (ValueId operand : node.operands) {
    const int64_t extent = lowering.shape(operand)[axis];
    if (extent > 0) body(lowering.view(operand), whole.sliced(axis, first, extent));
    first += extent;
  }
}

void concatenate(Lowering& lowering, ValueId value, int axis) {
  const Node& node = lowering[value];
  const auto by_extent = [&](ValueId a, ValueId b) { return lowering.shape(a)[axis] < lowering.shape(b)[axis]; };
  const auto has_elements = [&](ValueId operand) { return lowering.shape(operand)[axis] > 0; };

  // The parts may lie side by side already, in a longer concatenation.
  View whole = lowering.view(*std::find_if(node.operands.begin(), node.operands.end(), has_elements));
  whole.shape = node.type.shape;
  bool is_in_place = !lowering.has_place(value);
  for_each_part(lowering, node, axis, whole, [&](const View& part, const View& slot) {
    is_in_place = is_in_place && part.address == slot.address && part.has_strides_of(slot);
  });
  if (!is_in_place) {
    const ValueId largest = *std::max_element(node.operands.begin(), node.operands.end(), by_extent);
    whole = lowering.place(value, Layout::loose(lowering.view(largest).memory_order()));
    for_each_part(lowering, node, axis, whole, [&](const View& part, const View& slot) { lowering.copy(part, slot); });
  }
  lowering.define(value, whole);
}

bool pad_with_constant(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const std::vector<int64_t> amounts = load_all<int64_t>(lowering[node.operands[1]].value->tensor());
  if (std::any_of(amounts.begin(), amounts.end(), [](int64_t amount) { return amount < 0; })) return false;
  const View input = lowering.view(node.operands[0]);
  if (input.shape == node.type.shape) {
    lowering.define(value, input);
    return true;
  }

  View inside = lowering.place(value, Layout::loose(input.memory_order()));
  lowering.define(value, inside);
  const View fill = lowering.view(node.operands[2]);
  for (int axis = 0; axis < input.rank(); ++axis) {
    const int64_t end = amounts[axis] + input.shape[axis];
    for (const View& border :
         {inside.sliced(axis, 0, amounts[axis]), inside.sliced(axis, end, inside.shape[axis] - end)}) {
      lowering.copy({fill.address, fill.dtype, border.shape, Dims::filled(input.rank(), 0)}, border);
    }
    inside = inside.sliced(axis, amounts[axis], input.shape[axis]);
  }
  lowering.copy(input, inside);
  return true;
}

}  // namespace

bool lower_empty(Lowering& lowering, ValueId value) {
  const TensorType& type = lowering[value].type;
  if (!type.shape.contains(0)) return false;
  lowering.define(value, lowering.allocate(type, Dims::iota(type.shape.rank())));
  return true;
}

bool lower_movement(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  if (const std::optional<View> view = as_view(lowering, node)) {
    lowering.define(value, *view);
    return true;
  }
  if (const auto* concat = node.op.as<Concat>()) {
    concatenate(lowering, value, concat->axis);
    return true;
  }
  const auto* pad = node.op.as<Pad>();
  return pad != nullptr && pad->mode == Pad::Mode::kConstant && pad_with_constant(lowering, value);
}

}  // namespace sporeling
