#include "ir/ops/movement.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/error.h"
#include "base/integers.h"
#include "ir/ops/checks.h"
#include "ir/ops/walk.h"

namespace sporeling {
namespace {

template <int64_t kSize>
void copy_each(const std::byte* from, int64_t from_stride, std::byte* to, int64_t to_stride, int64_t count) {
  for (int64_t i = 0; i < count; ++i) std::memcpy(to + i * to_stride * kSize, from + i * from_stride * kSize, kSize);
}

/// Evenly spaced elements of a tensor.
struct Run {
  const Tensor& tensor;
  int64_t first = 0;
  int64_t stride = 1;
};

void copy_run(const Run& source, const Run& target, int64_t count) {
  const auto size = static_cast<int64_t>(size_of(target.tensor.dtype()));
  const std::byte* from = source.tensor.bytes() + source.first * size;
  std::byte* to = target.tensor.bytes() + target.first * size;
  if (source.stride == 1 && target.stride == 1) {
    std::memcpy(to, from, count * size);
    return;
  }
  switch (size) {
    case 1: return copy_each<1>(from, source.stride, to, target.stride, count);
    case 2: return copy_each<2>(from, source.stride, to, target.stride, count);
    case 4: return copy_each<4>(from, source.stride, to, target.stride, count);
    default: return copy_each<8>(from, source.stride, to, target.stride, count);
  }
}

/// Fills `result` with the elements of `x` that `strides` lead to from element `first`.
void copy_view(const Tensor& x, int64_t first, const Dims& strides, const Tensor& result) {
  for (Walk walk(result.shape(), {strides}); !walk.done(); walk.next()) {
    copy_run({x, first + walk.offset(0), walk.stride(0)}, {result, walk.position()}, walk.length());
  }
}

struct SlicedAxis {
  int64_t start = 0;
  int64_t step = 1;
  int64_t count = 0;
};

SlicedAxis slice_axis(int64_t extent, int64_t start, int64_t end, int64_t step) {
  require(step != 0, "a slice has a step of zero");
  if (extent == 0 || extent == kDynamic) return {.count = extent};
  if (start < 0) start += extent;
  if (end < 0) end += extent;
  const bool forwards = step > 0;
  start = std::clamp<int64_t>(start, 0, forwards ? extent : extent - 1);
  end = forwards ? std::clamp<int64_t>(end, 0, extent) : std::clamp<int64_t>(end, -1, extent - 1);
  if (forwards ? end <= start : end >= start) return {};
  const int64_t last = forwards ? end - 1 : end + 1;
  const int64_t count = (last - start) / step + 1;
  return {start, count == 1 ? 1 : step, count};
}

/// Amounts within this leave the arithmetic below far from overflow.
constexpr int64_t kLargestPadding = int64_t{1} << 60;

/// One axis of a Pad. Cropping comes first, and the padding repeats only what it keeps.
struct PaddedAxis {
  PaddedAxis() = default;
  PaddedAxis(int64_t extent, int64_t before, int64_t after)
      : first_kept(std::max<int64_t>(-before, 0)),
        kept(std::max<int64_t>(extent - first_kept + std::min<int64_t>(after, 0), 0)),
        lead(std::max<int64_t>(before, 0)) {}

  static constexpr int64_t kFill = -1;

  /// The input index that an output index reads, or `kFill`.
  int64_t source_of(int64_t output, Pad::Mode mode) const {
    const int64_t index = output - lead;
    if (index >= 0 && index < kept) return first_kept + index;
    if (mode == Pad::Mode::kConstant) return kFill;
    if (mode == Pad::Mode::kEdge || kept == 1) return first_kept + std::clamp<int64_t>(index, 0, kept - 1);
    const int64_t period = mode == Pad::Mode::kWrap ? kept : 2 * (kept - 1);
    const int64_t phase = (index % period + period) % period;
    return first_kept + (phase < kept ? phase : period - phase);
  }

  int64_t first_kept = 0;
  int64_t kept = 0;
  int64_t lead = 0;  ///< The outputs before the first kept element.
};

}  // namespace

TensorType Transpose::infer(Operands operands) const {
  check_count(operands, 1);
  const Operand& x = operands[0];
  require(order.rank() == x.shape.rank(), "an order of ", order.rank(), " axes does not suit ", x);
  check_axes(order, x.shape);
  return {x.dtype, x.shape.permuted(order)};
}

void Transpose::evaluate(Tensors operands, const Tensor& result) const {
  copy_view(operands[0], 0, dense_strides(operands[0].shape()).permuted(order), result);
}

Slice::Region Slice::region(const Shape& shape, Tensors bounds) const {
  Region taken{Dims::filled(shape.rank(), 0), Dims::filled(shape.rank(), 1), shape};
  for (int i = 0; i < axes.rank(); ++i) {
    const auto bound = [&](int which) { return bounds[which].elements<const int64_t>()[i]; };
    const SlicedAxis sliced = slice_axis(shape[axes[i]], bound(0), bound(1), bound(2));
    taken.starts[axes[i]] = sliced.start;
    taken.steps[axes[i]] = sliced.step;
    taken.shape[axes[i]] = sliced.count;
  }
  return taken;
}

TensorType Slice::infer(Operands operands) const {
  check_count(operands, 4);
  const Operand& x = operands[0];
  check_axes(axes, x.shape);
  check_list(operands[1], "starts", axes.rank());
  check_list(operands[2], "ends", axes.rank());
  check_list(operands[3], "steps", axes.rank());
  if (operands[1].value == nullptr || operands[2].value == nullptr || operands[3].value == nullptr) {
    Shape shape = x.shape;
    for (int64_t axis : axes) shape[axis] = kDynamic;
    return {x.dtype, shape};
  }
  const std::array bounds{operands[1].value->tensor(), operands[2].value->tensor(), operands[3].value->tensor()};
  return {x.dtype, region(x.shape, bounds).shape};
}

void Slice::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor& x = operands[0];
  const Region taken = region(x.shape(), operands.subspan(1));
  Dims strides = dense_strides(x.shape());
  int64_t first = 0;
  for (int axis = 0; axis < strides.rank(); ++axis) {
    first += taken.starts[axis] * strides[axis];
    strides[axis] *= taken.steps[axis];
  }
  copy_view(x, first, strides, result);
}

TensorType Broadcast::infer(Operands operands) const {
  check_count(operands, 2);
  const Shape extents = listed_extents(operands[1]);
  for (int64_t extent : extents) {
    require(extent >= 0 || operands[1].value == nullptr, "cannot repeat ", operands[0], " to an extent of ", extent);
  }
  return {operands[0].dtype, broadcast_shapes(operands[0].shape, extents)};
}

void Broadcast::evaluate(Tensors operands, const Tensor& result) const {
  copy_view(operands[0], 0, repeating_strides(operands[0].shape(), result.shape().rank()), result);
}

TensorType Concat::infer(Operands operands) const {
  require(!operands.empty(), "there is nothing to join");
  Shape shape = operands[0].shape;
  check_axis(axis, shape);
  for (const Operand& part : operands.subspan(1)) {
    check_same_dtype(operands[0], part);
    bool fits = part.shape.rank() == shape.rank();
    for (int i = 0; fits && i < shape.rank(); ++i) fits = i == axis || may_equal(shape[i], part.shape[i]);
    require(fits, "cannot join ", shape, " and ", part.shape, " along axis ", axis);
    for (int i = 0; i < shape.rank(); ++i) {
      const bool both_static = shape[i] != kDynamic && part.shape[i] != kDynamic;
      if (i == axis) {
        shape[i] = both_static ? checked_add(shape[i], part.shape[i]) : kDynamic;
      } else if (shape[i] == kDynamic) {
        shape[i] = part.shape[i];
      }
    }
  }
  return {operands[0].dtype, shape};
}

void Concat::evaluate(Tensors operands, const Tensor& result) const {
  const Dims strides = dense_strides(result.shape());
  int64_t first = 0;
  for (const Tensor& part : operands) {
    for (Walk walk(part.shape(), {strides}); !walk.done(); walk.next()) {
      copy_run({part, walk.position()}, {result, first + walk.offset(0), walk.stride(0)}, walk.length());
    }
    first += part.shape()[axis] * strides[axis];
  }
}

TensorType Pad::infer(Operands operands) const {
  check_count(operands, 3);
  const Operand& x = operands[0];
  const int rank = x.shape.rank();
  check_list(operands[1], "amounts of padding", 2 * rank);
  check_same_dtype(x, operands[2]);
  check_single(operands[2], "fill");
  Shape shape = Dims::filled(rank, kDynamic);
  if (operands[1].value == nullptr) return {x.dtype, shape};

  const Tensor list = operands[1].value->tensor();
  const auto amounts = list.elements<const int64_t>();
  for (int64_t amount : amounts) {
    require(amount > -kLargestPadding && amount < kLargestPadding, "a size overflows: a padding of ", amount);
  }
  for (int axis = 0; axis < rank; ++axis) {
    if (x.shape[axis] == kDynamic) continue;
    const int64_t before = amounts[axis];
    const int64_t after = amounts[rank + axis];
    shape[axis] = checked_add(x.shape[axis], before + after);
    require(shape[axis] >= 0, "padding by ", before, " and ", after, " crops more than axis ", axis, " of ", x, " has");
    require(mode == Mode::kConstant || shape[axis] == 0 || PaddedAxis(x.shape[axis], before, after).kept > 0,
            "padding by ", before, " and ", after, " has no element to repeat along axis ", axis, " of ", x);
  }
  return {x.dtype, shape};
}

void Pad::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor& x = operands[0];
  const int rank = x.shape().rank();
  if (rank == 0) return copy_run({x}, {result}, 1);
  const auto amounts = operands[1].elements<const int64_t>();
  std::array<PaddedAxis, kMaxRank> axes;
  for (int axis = 0; axis < rank; ++axis) axes[axis] = {x.shape()[axis], amounts[axis], amounts[rank + axis]};

  const Run fill{.tensor = operands[2], .stride = 0};
  const Dims strides = dense_strides(x.shape());
  const PaddedAxis& last = axes[rank - 1];
  const int64_t width = result.shape().back();
  const Shape rows = result.shape().slice(0, rank - 1);
  Dims row = Dims::filled(rank - 1, 0);
  int64_t to = 0;
  do {
    int64_t from = 0;
    bool all_fill = last.kept == 0;
    for (int axis = 0; axis < rank - 1; ++axis) {
      const int64_t source = axes[axis].source_of(row[axis], mode);
      all_fill = all_fill || source == PaddedAxis::kFill;
      from += source * strides[axis];
    }
    const auto pad_columns = [&](int64_t begin, int64_t end) {
      if (mode == Mode::kConstant) return copy_run(fill, {result, to + begin}, end - begin);
      for (int64_t i = begin; i < end; ++i) copy_run({x, from + last.source_of(i, mode)}, {result, to + i}, 1);
    };
    if (all_fill) {
      pad_columns(0, width);
    } else {
      pad_columns(0, last.lead);
      copy_run({x, from + last.first_kept}, {result, to + last.lead}, last.kept);
      pad_columns(last.lead + last.kept, width);
    }
    to += width;
  } while (next_index(row, rows));
}

}  // namespace sporeling
