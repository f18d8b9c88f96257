#include "ir/ops/gather.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "ir/elements.h"
#include "ir/ops/checks.h"
#include "ir/ops/walk.h"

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
  Dims strides = dense_strides(x.shape());
  const int64_t axis_stride = std::exchange(strides[axis], 0);
  for (Walk walk(result.shape(), {strides}); !walk.done(); walk.next()) {
    for (int64_t i = 0; i < walk.length(); ++i) {
      const int64_t position = walk.position() + i;
      const int64_t index = checked_index(load<int64_t>(operands[1], position), x.shape()[axis]);
      const int64_t source = walk.offset(0) + i * walk.stride(0) + index * axis_stride;
      std::memcpy(result.bytes() + position * size, x.bytes() + source * size, size);
    }
  }
}

TensorType Scatter::infer(Operands operands) const {
  check_count(operands, 3);
  check_indices(operands[1]);
  check_same_dtype(operands[0], operands[2]);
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
  const size_t part_size = byte_size({result.dtype(), shape.slice(depth, shape.rank())});
  const int64_t updates = element_count(indices.shape().slice(0, indices.shape().rank() - 1));
  std::memcpy(result.bytes(), operands[0].bytes(), byte_size(result.type()));
  for (int64_t update = 0; update < updates; ++update) {
    int64_t part = 0;
    for (int axis = 0; axis < depth; ++axis) {
      part = part * shape[axis] + checked_index(load<int64_t>(indices, update * depth + axis), shape[axis]);
    }
    std::memcpy(result.bytes() + part * part_size, operands[2].bytes() + update * part_size, part_size);
  }
}

}  // namespace sporeling
