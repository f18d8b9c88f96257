#include "ir/ops/gather.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "ir/elements.h"
#include "ir/ops/arithmetic.h"
#include "ir/ops/checks.h"
#include "ir/ops/walk.h"
#include "ir/undecided.h"

namespace sporeling {
namespace {

void check_indices(const Operand& indices) {
  require(indices.dtype == DType::kI32 || indices.dtype == DType::kI64, "the indices must be int32 or int64, not ",
          indices);
}

void check_operands(Operands operands, int axis) {
  check_count(operands, 2);
  check_axis(axis, operands[0].shape);
  check_indices(operands[1]);
}

/// Calls `body(position among the indices, position in x)` for each index of GatherElements.
template <typename Body>
void for_each_index(const Shape& x, const Tensor& indices, int axis, const Body& body) {
  Dims strides = dense_strides(x);
  const int64_t axis_stride = std::exchange(strides[axis], 0);
  for (Walk walk(indices.shape(), {strides}); !walk.done(); walk.next()) {
    for (int64_t i = 0; i < walk.length(); ++i) {
      const int64_t index = checked_index(load<int64_t>(indices, walk.position() + i), x[axis]);
      body(walk.position() + i, walk.offset(0) + i * walk.stride(0) + index * axis_stride);
    }
  }
}

/// The number, in row-major order, of the part of `shape` that a row of indices picks.
int64_t part_at(const Tensor& indices, int64_t row, const Shape& shape) {
  int64_t part = 0;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    part = part * shape[axis] + checked_index(load<int64_t>(indices, row * shape.rank() + axis), shape[axis]);
  }
  return part;
}

void update(std::optional<ReduceKind> merge, const Tensor& updates, int64_t from, const Tensor& result, int64_t to,
            int64_t count) {
  const auto size = static_cast<int64_t>(size_of(result.dtype()));
  if (!merge) {
    std::memcpy(result.bytes() + to * size, updates.bytes() + from * size, count * size);
    return;
  }
  with_wide_type(result.dtype(), [&]<Wide T>(T) {
    for (int64_t i = 0; i < count; ++i) {
      store(result, to + i, accumulate(*merge, load<T>(result, to + i), load<T>(updates, from + i)));
    }
  });
}

}  // namespace

int64_t checked_index(int64_t index, int64_t extent) {
  if (index < -extent || index >= extent) {
    fail(Fault::kInvalidInput, "the index ", index, " is outside an axis of extent ", extent);
  }
  return index < 0 ? index + extent : index;
}

TensorType Gather::infer(Operands operands) const {
  check_operands(operands, axis);
  const Shape& x = operands[0].shape;
  Shape shape = x.slice(0, axis);
  for (int64_t extent : operands[1].shape) shape.push_back(extent);
  for (int64_t extent : x.slice(axis + 1, x.rank())) shape.push_back(extent);
  return {operands[0].dtype, shape};
}

void Gather::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor& x = operands[0];
  const Tensor& indices = operands[1];
  const AroundAxis around(x.shape(), axis);
  const int64_t count = indices.count();
  const size_t row_size = around.inner * size_of(x.dtype());
  std::byte* to = result.bytes();
  for (int64_t outer = 0; outer < around.outer; ++outer) {
    for (int64_t i = 0; i < count; ++i, to += row_size) {
      const int64_t row = outer * around.extent + checked_index(load<int64_t>(indices, i), around.extent);
      std::memcpy(to, x.bytes() + row * row_size, row_size);
    }
  }
}

TensorType GatherElements::infer(Operands operands) const {
  check_operands(operands, axis);
  const Shape& x = operands[0].shape;
  const Shape& indices = operands[1].shape;
  require(indices.rank() == x.rank(), "the indices ", indices, " and the data ", x, " differ in rank");
  for (int other = 0; other < x.rank(); ++other) {
    require(other == axis || may_equal(indices[other], x[other]) || indices[other] < x[other], "the indices ", indices,
            " reach past the data ", x, " along axis ", other);
  }
  return {operands[0].dtype, indices};
}

void GatherElements::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor& x = operands[0];
  const size_t size = size_of(x.dtype());
  for_each_index(x.shape(), operands[1], axis, [&](int64_t position, int64_t source) {
    std::memcpy(result.bytes() + position * size, x.bytes() + source * size, size);
  });
}

TensorType GatherParts::infer(Operands operands) const {
  check_count(operands, 2);
  check_indices(operands[1]);
  const Shape& x = operands[0].shape;
  const Shape& indices = operands[1].shape;
  require(shared >= 0 && shared < indices.rank() && shared <= x.rank() && indices.back() <= x.rank() - shared &&
              std::equal(x.begin(), x.begin() + shared, indices.begin(), may_equal),
          "the indices ", indices, " do not pick parts of ", x);
  if (indices.back() == kDynamic) throw Undecided();
  Shape shape = indices.slice(0, indices.rank() - 1);
  for (int64_t extent : x.slice(shared + static_cast<int>(indices.back()), x.rank())) shape.push_back(extent);
  return {operands[0].dtype, shape};
}

void GatherParts::evaluate(Tensors operands, const Tensor& result) const {
  const Shape& x = operands[0].shape();
  const Shape& indices = operands[1].shape();
  const int first_kept = shared + static_cast<int>(indices.back());
  const Shape picked = x.slice(shared, first_kept);
  const int64_t length = element_count(x.slice(first_kept, x.rank()));
  const int64_t rows_each = element_count(indices.slice(shared, indices.rank() - 1));
  for (int64_t row = 0, rows = result.count() / length; row < rows; ++row) {
    const int64_t part = row / rows_each * element_count(picked) + part_at(operands[1], row, picked);
    update(std::nullopt, operands[0], part * length, result, row * length, length);
  }
}

TensorType Scatter::infer(Operands operands) const {
  check_count(operands, 3);
  check_indices(operands[1]);
  check_same_dtype(operands[0], operands[2]);
  if (merge) check_ordered(operands[0]);
  const Shape& x = operands[0].shape;
  const Shape& indices = operands[1].shape;
  require(!indices.empty() && indices.back() <= x.rank(), "the indices ", indices, " do not pick parts of ", x);
  if (indices.back() != kDynamic) {
    Shape due = indices.slice(0, indices.rank() - 1);
    for (int64_t extent : x.slice(static_cast<int>(indices.back()), x.rank())) due.push_back(extent);
    const Shape& updates = operands[2].shape;
    require(std::equal(due.begin(), due.end(), updates.begin(), updates.end(), may_equal), "the updates are ", updates,
            ", not ", due);
  }
  return {operands[0].dtype, x};
}

void Scatter::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor& indices = operands[1];
  const Shape& shape = result.shape();
  const int depth = static_cast<int>(indices.shape().back());
  const int64_t length = element_count(shape.slice(depth, shape.rank()));
  const int64_t rows = element_count(indices.shape().slice(0, indices.shape().rank() - 1));
  std::memcpy(result.bytes(), operands[0].bytes(), byte_size(result.type()));
  for (int64_t row = 0; row < rows; ++row) {
    update(merge, operands[2], row * length, result, part_at(indices, row, shape.slice(0, depth)) * length, length);
  }
}

TensorType ScatterElements::infer(Operands operands) const {
  check_count(operands, 3);
  check_same_dtype(operands[0], operands[2]);
  if (merge) check_ordered(operands[0]);
  check_shape(operands[2], GatherElements{axis}.infer(operands.first(2)).shape, "updates");
  return {operands[0].dtype, operands[0].shape};
}

void ScatterElements::evaluate(Tensors operands, const Tensor& result) const {
  std::memcpy(result.bytes(), operands[0].bytes(), byte_size(result.type()));
  for_each_index(result.shape(), operands[1], axis,
                 [&](int64_t position, int64_t target) { update(merge, operands[2], position, result, target, 1); });
}

}  // namespace sporeling
