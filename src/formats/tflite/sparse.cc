#include "formats/tflite/sparse.h"

#include <algorithm>
#include <vector>

#include "base/error.h"

namespace sporeling::tflite {
namespace {

enum SparsityField { kTraversalOrder, kBlockMap, kLevels };
enum LevelField { kFormat, kDenseSize, kSegmentsType, kSegments, kIndicesType, kIndices };

void require_sound(bool condition) { require(condition, "its sparse layout is malformed"); }

/// One axis, of the blocks or within them, in the order of storage. It is dense, or compressed by rows.
struct Level {
  int64_t extent = 0;
  int64_t stride = 0;
  bool is_dense = true;
  std::vector<int32_t> segments;
  std::vector<int32_t> indices;
};

std::vector<int32_t> integers_in(const Table& level, int type_field) {
  const auto widen = [](const auto& values) { return std::vector<int32_t>(values.begin(), values.end()); };
  const Table vector = level.table(type_field + 1);
  switch (level.scalar<uint8_t>(type_field)) {
    case 1: return vector.scalars<int32_t>(0);
    case 2: return widen(vector.scalars<uint16_t>(0));
    case 3: return widen(vector.scalars<uint8_t>(0));
    default: return {};
  }
}

std::vector<Level> read_levels(const Table& sparsity, const Shape& shape) {
  const std::vector<int32_t> order = sparsity.scalars<int32_t>(kTraversalOrder);
  const std::vector<int32_t> blocked = sparsity.scalars<int32_t>(kBlockMap);
  require_sound(blocked.size() <= kMaxRank && order.size() == shape.rank() + blocked.size());
  std::vector<Level> levels(order.size());
  const auto place_of = [&](int64_t axis) {
    require_sound(std::count(order.begin(), order.end(), axis) == 1);
    return std::find(order.begin(), order.end(), axis) - order.begin();
  };
  const Dims strides = dense_strides(shape);
  for (int axis = 0; axis < shape.rank(); ++axis) levels[place_of(axis)] = {shape[axis], strides[axis]};
  for (int64_t i = 0; i < std::ssize(blocked); ++i) {
    const int64_t place = place_of(shape.rank() + i);
    const int64_t size = sparsity.entry(kLevels, place, "sparse axis").scalar<int32_t>(kDenseSize);
    require_sound(blocked[i] >= 0 && blocked[i] < shape.rank());
    Level& outer = levels[place_of(blocked[i])];
    require_sound(size > 0 && outer.extent % size == 0);
    levels[place] = {size, outer.stride};
    outer = {outer.extent / size, outer.stride * size};
  }
  for (int64_t place = 0; place < std::ssize(levels); ++place) {
    const Table level = sparsity.entry(kLevels, place, "sparse axis");
    levels[place].is_dense = level.scalar<int8_t>(kFormat) == 0;
    levels[place].segments = integers_in(level, kSegmentsType);
    levels[place].indices = integers_in(level, kIndicesType);
    require_sound(std::is_sorted(levels[place].segments.begin(), levels[place].segments.end()));
  }
  return levels;
}

/// `row` counts the entries of the level above, and `offset` is where that one's part of `dense` begins.
void spread(std::span<const Level> levels, int64_t row, int64_t offset, std::span<const std::byte> stored,
            const Tensor& dense) {
  if (levels.empty()) {
    const auto size = static_cast<int64_t>(size_of(dense.dtype()));
    require_sound(row < std::ssize(stored) / size);
    std::copy_n(&stored[row * size], size, dense.bytes() + offset * size);
    return;
  }
  const Level& level = levels[0];
  require_sound(level.is_dense || (row + 1 < std::ssize(level.segments) && level.segments[row] >= 0 &&
                                   level.segments[row + 1] <= std::ssize(level.indices) &&
                                   level.segments[row + 1] - level.segments[row] <= level.extent));
  const int64_t first = level.is_dense ? row * level.extent : level.segments[row];
  const int64_t end = level.is_dense ? first + level.extent : level.segments[row + 1];
  for (int64_t entry = first; entry < end; ++entry) {
    const int64_t index = level.is_dense ? entry - first : level.indices[entry];
    require_sound(index >= 0 && index < level.extent);
    spread(levels.subspan(1), entry, offset + index * level.stride, stored, dense);
  }
}

}  // namespace

Tensor densify(const Table& sparsity, const TensorType& type, std::span<const std::byte> stored) {
  require_support(bits_of(type.dtype) >= 8 && type.dtype != DType::kString, "a sparse tensor of ", type.dtype,
                  " is not supported");
  Tensor dense = Tensor::zeros(type);
  if (dense.count() > 0) spread(read_levels(sparsity, type.shape), 0, 0, stored, dense);
  return dense;
}

}  // namespace sporeling::tflite
