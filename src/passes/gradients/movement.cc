#include "ir/ops/movement.h"

#include "ir/ops/gather.h"
#include "ir/ops/shapes.h"
#include "passes/gradients/backward.h"

namespace sporeling::gradients {
namespace {

/// For any node that only moves its first operand's elements: it is run on their positions, which tells where each part
/// of dy belongs.
ValueId by_positions(const Backward& b) {
  const Shape shape = b.shape(b.operand(0));
  const int64_t count = element_count(shape);
  std::vector<ValueId> operands = b.node().operands;
  operands[0] = b.reshaped(b.iota(b.integer(count)), shape);
  if (b.as<Pad>() != nullptr) operands[2] = b.integer(count);  // A spare place takes the fill's part.
  const int64_t moved = element_count(b.shape(b.result()));
  const ValueId sums = b.emit(Scatter{ReduceKind::kSum},
                              {b.repeated(b.scalar_like(b.dy(), 0), {count + 1}),
                               b.reshaped(b.emit(b.node().op, operands), {moved, 1}), b.reshaped(b.dy(), {moved})});
  return b.reshaped(b.slice(sums, 0, 0, count), shape);
}

ValueId of_slice(const Backward& b, const Slice& slice) {
  const Shape shape = b.shape(b.operand(0));
  const std::array bounds = {b.builder()[b.operand(1)].value->tensor(), b.builder()[b.operand(2)].value->tensor(),
                             b.builder()[b.operand(3)].value->tensor()};
  auto [starts, steps, counts] = slice.region(shape, bounds);
  if (std::ranges::any_of(steps, [](int64_t step) { return std::abs(step) != 1; })) return by_positions(b);
  ValueId dy = b.dy();
  Dims after = shape;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (steps[axis] < 0) {
      dy = b.reversed(dy, axis);
      starts[axis] -= counts[axis] - 1;
    }
    after[axis] -= starts[axis] + counts[axis];
  }
  return b.padded(dy, starts, after);
}

ValueId of_gather(const Backward& b, int axis) {
  Shape shape = b.shape(b.operand(0));
  const int64_t count = element_count(b.shape(b.operand(1)));
  shape[axis] = count;
  const ValueId rows = b.move_axis(b.reshaped(b.dy(), shape), axis, 0);
  shape = b.shape(rows);
  shape[0] = b.shape(b.operand(0))[axis];
  const ValueId zeros = b.repeated(b.scalar_like(rows, 0), shape);
  return b.move_axis(b.emit(Scatter{ReduceKind::kSum}, {zeros, b.reshaped(b.operand(1), {count, 1}), rows}), 0, axis);
}

void pad_rule(Backward& b, const Pad& pad) {
  const bool is_constant = pad.mode == Pad::Mode::kConstant;
  const auto inside = [&] {
    const std::vector<int64_t> amounts = b.known(b.operand(1));
    if (!is_constant || std::ranges::min(amounts) < 0) return by_positions(b);
    ValueId dy = b.dy();
    for (int axis = 0; axis < b.rank(dy); ++axis)
      dy = b.slice(dy, axis, amounts[axis], amounts[axis] + b.shape(b.operand(0))[axis]);
    return dy;
  };
  b.give(0, [&] { return b.rank(b.dy()) == 0 ? b.dy() : inside(); });
  if (!is_constant) return;
  b.give(2, [&] {
    return b.mul(b.dy(), b.emit(pad, {b.zeros_like(b.operand(0)), b.operand(1), b.scalar_like(b.dy(), 1)}));
  });
}

/// `read` takes from a tensor what `scatter` puts into it.
template <typename Kind>
bool scatter_rule(Backward& b, const Kind& scatter, const Op& read) {
  if (scatter.merge && scatter.merge != ReduceKind::kSum) return false;
  b.give(0, [&] {
    return scatter.merge ? b.dy() : b.emit(scatter, {b.dy(), b.operand(1), b.zeros_like(b.operand(2))});
  });
  b.give(2, [&] {
    const ValueId parts = b.emit(read, {b.dy(), b.operand(1)});
    if (scatter.merge) return parts;
    // An update that a later one replaces has no gradient.
    const Shape shape = b.shape(parts);
    const ValueId numbers = b.reshaped(b.iota(b.integer(element_count(shape))), shape);
    const ValueId kept = b.emit(scatter, {b.repeated(b.integer(0), b.shape(b.dy())), b.operand(1), numbers});
    return b.masked(b.equal(b.emit(read, {kept, b.operand(1)}), numbers), parts);
  });
  return true;
}

}  // namespace

bool movement_rule(Backward& b) {
  if (only_relabels(b.node().op)) {
    b.give(0, [&] { return b.reshaped(b.dy(), b.shape(b.operand(0))); });
  } else if (const auto* transpose = b.as<Transpose>()) {
    b.give(0, [&] { return b.transpose(b.dy(), inverse_of(transpose->order)); });
  } else if (b.as<Broadcast>() != nullptr) {
    b.give(0, [&] { return b.dy(); });
  } else if (const auto* slice = b.as<Slice>()) {
    b.give(0, [&] { return of_slice(b, *slice); });
  } else if (const auto* concat = b.as<Concat>()) {
    for (int64_t i = 0, first = 0; i < std::ssize(b.node().operands); ++i) {
      const int64_t end = first + b.shape(b.operand(i))[concat->axis];
      b.give(i, [&] { return b.slice(b.dy(), concat->axis, first, end); });
      first = end;
    }
  } else if (const auto* pad = b.as<Pad>()) {
    pad_rule(b, *pad);
  } else if (const auto* gather = b.as<Gather>()) {
    b.give(0, [&] { return of_gather(b, gather->axis); });
  } else if (b.as<GatherElements>() != nullptr || b.as<GatherParts>() != nullptr) {
    b.give(0, [&] { return by_positions(b); });
  } else if (const auto* elements = b.as<ScatterElements>()) {
    return scatter_rule(b, *elements, GatherElements{elements->axis});
  } else {
    return b.as<Scatter>() != nullptr && scatter_rule(b, *b.as<Scatter>(), GatherParts{});
  }
  return true;
}

}  // namespace sporeling::gradients
