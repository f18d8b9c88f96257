#include "ir/ops/shapes.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/error.h"
#include "ir/elements.h"
#include "ir/ops/arithmetic.h"
#include "ir/ops/checks.h"

namespace sporeling {
namespace {

void copy_elements(const Tensor& x, const Tensor& result) {
  std::memmove(result.bytes(), x.bytes(), byte_size(result.type()));
}

/// The number of values from `start` short of `limit`, which may be too many for a tensor.
template <Wide T>
uint64_t count_steps(T start, T limit, T step) {
  require(step != 0, "a range has a step of zero");
  if constexpr (std::integral<T>) {
    if (step > 0 ? limit <= start : limit >= start) return 0;
    const auto distance = static_cast<uint64_t>(step > 0 ? minus(limit, start) : minus(start, limit));
    return (distance - 1) / static_cast<uint64_t>(step > 0 ? step : minus<T>(0, step)) + 1;
  } else {
    const double count = std::ceil((limit - start) / step);
    require(!std::isnan(count), "there is no range from ", start, " to ", limit, " by ", step);
    return as_element<uint64_t>(DType::kU64, count);
  }
}

}  // namespace

TensorType ShapeOf::infer(Operands operands) const {
  check_count(operands, 1);
  return {DType::kI64, {operands[0].shape.rank()}};
}

void ShapeOf::evaluate(Tensors operands, const Tensor& result) const {
  const Shape& shape = operands[0].shape();
  std::copy(shape.begin(), shape.end(), result.elements<int64_t>().begin());
}

TensorType Reshape::infer(Operands operands) const {
  check_count(operands, 2);
  const Operand& x = operands[0];
  Shape shape = listed_extents(operands[1]);
  if (operands[1].value == nullptr) return {x.dtype, shape};

  // An axis that keeps its extent cancels, so what is left can be told even if that extent is dynamic or zero.
  Shape given = x.shape;
  Shape taken = shape;
  int open_axis = -1;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    require(shape[axis] >= -1, "cannot reshape ", x, " to an extent of ", shape[axis]);
    if (shape[axis] == -1) {
      require(open_axis < 0, "cannot reshape ", x, " with more than one extent of -1");
      open_axis = axis;
      taken[axis] = 1;
    } else if (shape[axis] == 0 && zero_keeps_extent) {
      check_axis(axis, x.shape);
      shape[axis] = x.shape[axis];
      given[axis] = taken[axis] = 1;
    }
  }

  bool fits = true;
  if (open_axis < 0) {
    fits = !is_static(x.shape) || element_count(x.shape) == element_count(shape);
  } else if (taken.contains(0)) {
    fits = false;
  } else if (is_static(given)) {
    fits = element_count(given) % element_count(taken) == 0;
    if (fits) shape[open_axis] = element_count(given) / element_count(taken);
  }
  require(fits, "cannot reshape ", x, " to ", shape);
  return {x.dtype, shape};
}

void Reshape::evaluate(Tensors operands, const Tensor& result) const { copy_elements(operands[0], result); }

TensorType Squeeze::infer(Operands operands) const {
  check_count(operands, 1);
  const Operand& x = operands[0];
  check_axes(axes, x.shape);
  Shape shape;
  for (int axis = 0; axis < x.shape.rank(); ++axis) {
    if (axes.contains(axis)) {
      require(may_equal(x.shape[axis], 1), "cannot remove axis ", axis, " of ", x, ", whose extent is not one");
    } else {
      shape.push_back(x.shape[axis]);
    }
  }
  return {x.dtype, shape};
}

void Squeeze::evaluate(Tensors operands, const Tensor& result) const { copy_elements(operands[0], result); }

TensorType Unsqueeze::infer(Operands operands) const {
  check_count(operands, 1);
  const Operand& x = operands[0];
  Shape shape = Dims::filled(x.shape.rank() + axes.rank(), 1);
  for (int64_t axis : axes) {
    require(axis >= 0 && axis < shape.rank(), "cannot add axis ", axis, " to ", x, " in a result of rank ",
            shape.rank());
  }
  check_axes(axes, shape);
  const int64_t* extent = x.shape.begin();
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (!axes.contains(axis)) shape[axis] = *extent++;
  }
  return {x.dtype, shape};
}

void Unsqueeze::evaluate(Tensors operands, const Tensor& result) const { copy_elements(operands[0], result); }

TensorType Range::infer(Operands operands) const {
  check_count(operands, 3);
  const DType dtype = operands[0].dtype;
  bool known = true;
  for (const Operand& operand : operands) {
    check_number(operand);
    check_same_dtype(operands[0], operand);
    check_single(operand, "start, the limit and the step each");
    known = known && operand.value != nullptr;
  }
  if (!known) return {dtype, {kDynamic}};

  uint64_t count = 0;
  with_wide_type(dtype, [&]<Wide T>(T) {
    const auto value = [&](int operand) { return load<T>(operands[operand].value->tensor(), 0); };
    count = count_steps(value(0), value(1), value(2));
  });
  require(count <= std::numeric_limits<int64_t>::max(), "a size overflows: a range has 2^63 elements or more");
  return {dtype, {static_cast<int64_t>(count)}};
}

void Range::evaluate(Tensors operands, const Tensor& result) const {
  with_wide_type(result.dtype(), [&]<Wide T>(T) {
    const T start = load<T>(operands[0], 0);
    const T step = load<T>(operands[2], 0);
    for (int64_t i = 0; i < result.shape()[0]; ++i) store(result, i, plus(start, times(static_cast<T>(i), step)));
  });
}

}  // namespace sporeling
