#include "runtime/lower/sweep.h"

#include "base/integers.h"

namespace sporeling {

Dims choose_order(Lowering& lowering, std::span<const ValueId> operands, const Shape& shape) {
  for (ValueId operand : operands) {
    const View view = lowering.view(operand).broadcast_to(shape);
    bool repeats = false;
    for (int axis = 0; axis < shape.rank(); ++axis) repeats = repeats || (shape[axis] > 1 && view.strides[axis] == 0);
    if (!repeats) return view.memory_order();
  }
  return View{{}, DType::kF32, shape, dense_strides(shape)}.memory_order();
}

View read_in_order(Lowering& lowering, ValueId operand, const Shape& shape, const Dims& order, bool may_repeat) {
  const View view = lowering.view(operand);
  const Shape own_shape = broadcast_shapes(view.shape, Shape::filled(shape.rank(), 1));
  const View ordered = view.broadcast_to(own_shape).permuted(order);
  const bool repeats = order.empty() || (may_repeat && ordered.strides.back() == 0);
  return (repeats ? ordered : lowering.read(ordered, Layout::loose(Dims::iota(order.rank()))))
      .broadcast_to(shape.permuted(order));
}

Sweep::Sweep(const std::vector<View>& views) {
  // Keeps the innermost of each run of axes that every view walks with one stride.
  const Shape& shape = views[0].shape;
  Dims kept;
  Shape extents;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (shape[axis] == 1) continue;
    const auto continues = [&](const View& view) { return view.strides[axis] == view.strides[kept[0]] * extents[0]; };
    if (!kept.empty() && std::all_of(views.begin(), views.end(), continues)) {
      extents[0] *= shape[axis];
    } else {
      kept.insert(0, axis);
      extents.insert(0, shape[axis]);
    }
  }

  while (extents.rank() < 2) extents.insert(0, 1);
  const int outer_rank = extents.rank() - 2;
  for (const View& view : views) {
    Dims strides = view.strides.permuted(kept);
    while (strides.rank() < 2) strides.insert(0, 1);
    walks_.push_back({view.address, strides.slice(0, outer_rank), strides[outer_rank], strides.back()});
  }

  constexpr int64_t kBlockElements = 2048;
  outer_ = extents.slice(0, outer_rank);
  inner_ = {extents[outer_rank], extents.back()};
  block_.columns = std::min(inner_.columns, kBlockElements);
  block_.rows = kBlockElements / block_.columns;
  blocks_ = {ceil_div(inner_.rows, block_.rows), ceil_div(inner_.columns, block_.columns)};
  work_ = kWorkPerElement * static_cast<double>(element_count(shape));
}

}  // namespace sporeling
