#include "base/shape.h"

#include "base/error.h"
#include "base/integers.h"
#include "base/limits.h"

namespace sporeling {
namespace {

int checked_rank(size_t rank) {
  if (rank > kMaxRank) fail_past(Limit::kRank, concat("a tensor has ", rank, " axes"));
  return static_cast<int>(rank);
}

}  // namespace

Dims::Dims(std::span<const int64_t> values) : rank_(checked_rank(values.size())) {
  std::copy(values.begin(), values.end(), begin());
}

Dims Dims::filled(int rank, int64_t value) {
  Dims dims;
  dims.rank_ = checked_rank(rank);
  std::fill(dims.begin(), dims.end(), value);
  return dims;
}

Dims Dims::iota(int rank) {
  Dims dims = filled(rank, 0);
  for (int axis = 0; axis < rank; ++axis) dims[axis] = axis;
  return dims;
}

void Dims::insert(int axis, int64_t value) {
  require(axis >= 0 && axis <= rank_, "a tensor of ", rank_, " axes cannot be given an axis ", axis);
  rank_ = checked_rank(rank_ + 1);
  std::copy_backward(begin() + axis, end() - 1, end());
  values_[axis] = value;
}

void Dims::erase(int axis) {
  require(axis >= 0 && axis < rank_, "a tensor of ", rank_, " axes has no axis ", axis);
  std::copy(begin() + axis + 1, end(), begin() + axis);
  --rank_;
}

Dims Dims::permuted(const Dims& order) const {
  Dims result = order;
  for (int64_t& entry : result) {
    require(entry >= 0 && entry < rank_, "a tensor of ", rank_, " axes has no axis ", entry);
    entry = values_[entry];
  }
  return result;
}

int64_t element_count(const Shape& shape) {
  int64_t count = 1;
  for (int64_t extent : shape) count = checked_mul(count, std::max<int64_t>(extent, 1));
  return shape.contains(0) ? 0 : count;
}

double volume_of(const Shape& shape) {
  double volume = 1;
  for (int64_t extent : shape) volume *= static_cast<double>(std::max<int64_t>(extent, 1));
  return volume;
}

Dims inverse_of(const Dims& order) {
  Dims inverse = order;
  for (int axis = 0; axis < order.rank(); ++axis) inverse[order[axis]] = axis;
  return inverse;
}

Dims dense_strides(const Shape& shape) {
  Dims strides = shape;
  int64_t stride = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  const bool a_is_longer = a.rank() >= b.rank();
  Shape result = a_is_longer ? a : b;
  const Shape& shorter = a_is_longer ? b : a;
  for (int axis = 0; axis < shorter.rank(); ++axis) {
    int64_t& extent = result[result.rank() - shorter.rank() + axis];
    const int64_t other = shorter[axis];
    if (extent == 1 || (extent == kDynamic && other != 1)) {
      extent = other;
    } else {
      require(other == extent || other == 1 || other == kDynamic, "shapes ", a, " and ", b, " do not broadcast");
    }
  }
  return result;
}

Dims broadcast_strides(const Shape& shape, const Dims& strides, int rank) {
  Dims result = Dims::filled(rank, 0);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] != 1) result[rank - shape.rank() + axis] = strides[axis];
  }
  return result;
}

int64_t offset_at(int64_t position, const Shape& shape, const Dims& strides) {
  int64_t offset = 0;
  for (int axis = shape.rank() - 1; axis >= 0 && position != 0; --axis) {
    offset += position % shape[axis] * strides[axis];
    position /= shape[axis];
  }
  return offset;
}

bool next_index(Dims& index, const Shape& shape) {
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (++index[axis] < shape[axis]) return true;
    index[axis] = 0;
  }
  return false;
}

void append(std::string& text, const Dims& dims) {
  text += '[';
  for (int axis = 0; axis < dims.rank(); ++axis) {
    if (axis > 0) text += ", ";
    text += dims[axis] == kDynamic ? "?" : std::to_string(dims[axis]);
  }
  text += ']';
}

}  // namespace sporeling
