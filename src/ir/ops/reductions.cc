#include "ir/ops/reductions.h"

#include <cmath>
#include <limits>

#include "base/error.h"
#include "ir/elements.h"
#include "ir/ops/arithmetic.h"
#include "ir/ops/checks.h"
#include "ir/ops/walk.h"

namespace sporeling {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <Wide T>
T identity_of(ReduceKind kind, DType dtype) {
  if (kind == ReduceKind::kMin) return as_element<T>(dtype, kInfinity);
  if (kind == ReduceKind::kMax && dtype != DType::kBool) return as_element<T>(dtype, -kInfinity);
  return kind == ReduceKind::kProduct ? 1 : 0;
}

/// Whether `a` is strictly the more extreme. NaN is beyond every number, as it is in Reduce.
template <Wide T>
bool is_beyond(T a, T b, bool largest) {
  if (is_nan(a) || is_nan(b)) return !is_nan(b);
  return largest ? a > b : a < b;
}

TensorType infer_along_float_axis(Operands operands, int axis) {
  check_count(operands, 1);
  check_float(operands[0]);
  check_axis(axis, operands[0].shape);
  return {operands[0].dtype, operands[0].shape};
}

}  // namespace

TensorType Reduce::infer(Operands operands) const {
  check_count(operands, 1);
  const Operand& x = operands[0];
  check_ordered(x);
  if (kind != ReduceKind::kMin && kind != ReduceKind::kMax) check_number(x);
  check_axes(axes, x.shape);
  Shape shape = x.shape;
  for (int64_t axis : axes) shape[axis] = 1;
  return {x.dtype, shape};
}

void Reduce::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor& x = operands[0];
  const Dims strides = dense_strides(x.shape());
  Shape reduced = Dims::filled(strides.rank(), 1);
  for (int64_t axis : axes) reduced[axis] = x.shape()[axis];
  const int64_t count = element_count(reduced);
  const Walk whole_group(reduced, {strides});

  with_wide_type(x.dtype(), [&]<Wide T>(T) {
    const T identity = identity_of<T>(kind, x.dtype());
    for (Walk output(result.shape(), {strides}, 1); !output.done(); output.next()) {
      T total = identity;
      for (Walk group = whole_group; !group.done(); group.next()) {
        const int64_t first = output.offset(0) + group.offset(0);
        for (int64_t i = 0; i < group.length(); ++i) {
          total = accumulate(kind, total, load<T>(x, first + i * group.stride(0)));
        }
      }
      if (kind == ReduceKind::kMean && count > 0) total /= static_cast<T>(count);
      store(result, output.position(), total);
    }
  });
}

TensorType ArgExtreme::infer(Operands operands) const {
  check_count(operands, 1);
  check_ordered(operands[0]);
  Shape shape = operands[0].shape;
  check_axis(axis, shape);
  require(shape[axis] != 0, "axis ", axis, " of ", operands[0], " has no element to choose");
  shape[axis] = 1;
  return {DType::kI64, shape};
}

void ArgExtreme::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor& x = operands[0];
  const AroundAxis around(x.shape(), axis);
  with_wide_type(x.dtype(), [&]<Wide T>(T) {
    for (int64_t line = 0; line < around.lines(); ++line) {
      const int64_t first = around.start_of(line);
      int64_t chosen = 0;
      T extreme = load<T>(x, first);
      for (int64_t i = 1; i < around.extent; ++i) {
        const T value = load<T>(x, first + i * around.inner);
        if (last_of_ties ? !is_beyond(extreme, value, largest) : is_beyond(value, extreme, largest)) {
          chosen = i;
          extreme = value;
        }
      }
      store(result, line, chosen);
    }
  });
}

TensorType RunningSum::infer(Operands operands) const {
  check_count(operands, 1);
  check_number(operands[0]);
  check_axis(axis, operands[0].shape);
  return {operands[0].dtype, operands[0].shape};
}

void RunningSum::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor& x = operands[0];
  const AroundAxis around(x.shape(), axis);
  with_wide_type(x.dtype(), [&]<Wide T>(T) {
    for (int64_t line = 0; line < around.lines(); ++line) {
      T sum = multiplies ? 1 : 0;
      for (int64_t i = 0; i < around.extent; ++i) {
        const int64_t position = around.start_of(line) + (reverse ? around.extent - 1 - i : i) * around.inner;
        const T next = accumulate(multiplies ? ReduceKind::kProduct : ReduceKind::kSum, sum, load<T>(x, position));
        store(result, position, exclusive ? sum : next);
        sum = next;
      }
    }
  });
}

TensorType Softmax::infer(Operands operands) const { return infer_along_float_axis(operands, axis); }

void Softmax::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor& x = operands[0];
  const AroundAxis around(x.shape(), axis);
  for (int64_t line = 0; line < around.lines(); ++line) {
    const int64_t first = around.start_of(line);
    const int64_t end = first + around.extent * around.inner;
    double peak = -kInfinity;
    for (int64_t i = first; i < end; i += around.inner) peak = greatest(peak, load<double>(x, i));
    double sum = 0;
    for (int64_t i = first; i < end; i += around.inner) sum += std::exp(load<double>(x, i) - peak);
    for (int64_t i = first; i < end; i += around.inner) {
      const double shifted = load<double>(x, i) - peak;
      store(result, i, logarithm ? shifted - std::log(sum) : std::exp(shifted) / sum);
    }
  }
}

TensorType Normalize::infer(Operands operands) const { return infer_along_float_axis(operands, first_axis); }

void Normalize::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor& x = operands[0];
  const int64_t length = element_count(x.shape().slice(first_axis, x.shape().rank()));
  for (int64_t first = 0, count = x.count(); first < count; first += length) {
    const int64_t end = first + length;
    double sum = 0;
    for (int64_t i = first; i < end; ++i) sum += load<double>(x, i);
    const double mean = sum / static_cast<double>(length);
    double squares = 0;
    for (int64_t i = first; i < end; ++i) squares += std::pow(load<double>(x, i) - mean, 2);
    const double deviation = std::sqrt(squares / static_cast<double>(length) + epsilon);
    for (int64_t i = first; i < end; ++i) store(result, i, (load<double>(x, i) - mean) / deviation);
  }
}

}  // namespace sporeling
