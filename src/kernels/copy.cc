#include "kernels/copy.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

namespace sporeling::kernels {
namespace {

using Axis = StridedCopy::Axis;
using Quad [[gnu::vector_size(16)]] = uint32_t;

Quad load(const std::byte* source) {
  Quad quad;
  std::memcpy(&quad, source, sizeof quad);
  return quad;
}

void store(Quad quad, std::byte* target) { std::memcpy(target, &quad, sizeof quad); }
Quad zip_low(Quad a, Quad b) { return __builtin_shufflevector(a, b, 0, 4, 1, 5); }
Quad zip_high(Quad a, Quad b) { return __builtin_shufflevector(a, b, 2, 6, 3, 7); }

void copy_runs(const std::byte* source, std::byte* target, Axis rows, Axis columns) {
  for (int64_t row = 0; row < rows.extent; ++row) {
    std::memcpy(target + row * rows.target, source + row * rows.source, columns.extent * columns.target);
  }
}

template <size_t kSize>
void copy_elements(const std::byte* source, std::byte* target, Axis rows, Axis columns) {
  if (columns.extent < 4) std::swap(rows, columns);
  for (int64_t row = 0; row < rows.extent; ++row) {
    const std::byte* from = source + row * rows.source;
    std::byte* to = target + row * rows.target;
#pragma GCC unroll 4
    for (int64_t column = 0; column < columns.extent; ++column) {
      std::memcpy(to + column * columns.target, from + column * columns.source, kSize);
    }
  }
}

/// The next three move four-byte elements that are consecutive down the source's rows and along the target's columns.
void transpose(const std::byte* source, std::byte* target, Axis rows, Axis columns) {
  constexpr int64_t kStrip = 16;  // Fills a cache line of the target, and reads few enough streams to be prefetched.
  for (int64_t strip = 0; strip < columns.extent; strip += kStrip) {
    const int64_t strip_end = std::min(strip + kStrip, columns.extent);
    for (int64_t next_row = 0; next_row < rows.extent; next_row += 4) {
      const int64_t row = std::min(next_row, rows.extent - 4);  // A last block overlaps the one before.
      for (int64_t next_column = strip; next_column < strip_end; next_column += 4) {
        const int64_t column = std::min(next_column, columns.extent - 4);
        const std::byte* from = source + row * 4 + column * columns.source;
        std::byte* to = target + row * rows.target + column * 4;
        const Quad a = load(from);
        const Quad b = load(from + columns.source);
        const Quad c = load(from + 2 * columns.source);
        const Quad d = load(from + 3 * columns.source);
        store(zip_low(zip_low(a, c), zip_low(b, d)), to);
        store(zip_high(zip_low(a, c), zip_low(b, d)), to + rows.target);
        store(zip_low(zip_high(a, c), zip_high(b, d)), to + 2 * rows.target);
        store(zip_high(zip_high(a, c), zip_high(b, d)), to + 3 * rows.target);
      }
    }
  }
}

void interleave_two(const std::byte* source, std::byte* target, Axis rows, Axis columns) {
  for (int64_t next_row = 0; next_row < rows.extent; next_row += 4) {
    const int64_t row = std::min(next_row, rows.extent - 4);
    const Quad a = load(source + row * 4);
    const Quad b = load(source + row * 4 + columns.source);
    store(zip_low(a, b), target + row * 8);
    store(zip_high(a, b), target + row * 8 + 16);
  }
}

void interleave_three(const std::byte* source, std::byte* target, Axis rows, Axis columns) {
  for (int64_t next_row = 0; next_row < rows.extent; next_row += 4) {
    const int64_t row = std::min(next_row, rows.extent - 4);
    const Quad a = load(source + row * 4);
    const Quad b = load(source + row * 4 + columns.source);
    const Quad c = load(source + row * 4 + 2 * columns.source);
    const Quad ab = __builtin_shufflevector(a, b, 0, 2, 4, 6);
    const Quad bc = __builtin_shufflevector(b, c, 1, 3, 5, 7);
    const Quad ca = __builtin_shufflevector(c, a, 0, 2, 5, 7);
    store(__builtin_shufflevector(ab, ca, 0, 2, 4, 6), target + row * 12);
    store(__builtin_shufflevector(bc, ab, 0, 2, 5, 7), target + row * 12 + 16);
    store(__builtin_shufflevector(ca, bc, 1, 3, 5, 7), target + row * 12 + 32);
  }
}

auto choose_block(int64_t size, Axis rows, Axis columns) {
  if (columns.source == size && columns.target == size && columns.extent * size >= 16) return copy_runs;
  if (size == 4 && rows.source == size && columns.target == size && rows.extent >= 4) {
    if (columns.extent >= 4) return transpose;
    if (columns.extent == 3 && rows.target == 3 * size) return interleave_three;
    if (columns.extent == 2 && rows.target == 2 * size) return interleave_two;
  }
  if (size <= 2) return size == 1 ? copy_elements<1> : copy_elements<2>;
  return size == 4 ? copy_elements<4> : copy_elements<8>;
}

}  // namespace

StridedCopy::StridedCopy(size_t element_size, const Shape& shape, const Dims& source_strides,
                         const Dims& target_strides) {
  if (shape.contains(0)) return;
  const auto size = static_cast<int64_t>(element_size);

  // The axes that matter, the target's innermost first, with those that continue each other merged.
  std::array<Axis, kMaxRank> axes;
  int count = 0;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) continue;
    int place = count++;
    for (; place > 0 && axes[place - 1].target > target_strides[axis] * size; --place) axes[place] = axes[place - 1];
    axes[place] = {shape[axis], source_strides[axis] * size, target_strides[axis] * size};
  }
  int merged = std::min(count, 1);
  for (int i = 1; i < count; ++i) {
    Axis& inner = axes[merged - 1];
    if (axes[i].source == inner.source * inner.extent && axes[i].target == inner.target * inner.extent) {
      inner.extent *= axes[i].extent;
    } else {
      axes[merged++] = axes[i];
    }
  }

  int row_axis = 1;
  for (int i = 2; i < merged; ++i) {
    if (axes[0].source != size && axes[i].source == size) row_axis = i;
  }
  columns_ = axes[0];
  if (merged > 1) rows_ = axes[row_axis];
  for (int i = merged - 1; i > 0; --i) {
    if (i == row_axis) continue;
    outer_.push_back(axes[i].extent);
    outer_source_.push_back(axes[i].source);
    outer_target_.push_back(axes[i].target);
  }
  block_ = choose_block(size, rows_, columns_);
  parts_ = outer_.empty() ? std::max<int64_t>(rows_.extent / 4, 1) : element_count(outer_);
}

void StridedCopy::run(const void* source, void* target, Range parts) const {
  if (parts.size() <= 0) return;
  const auto* from = static_cast<const std::byte*>(source);
  auto* to = static_cast<std::byte*>(target);
  if (outer_.empty()) {
    Axis rows = rows_;
    const int64_t first = parts.begin * 4;
    rows.extent = (parts.end == parts_ ? rows_.extent : parts.end * 4) - first;
    return block_(from + first * rows.source, to + first * rows.target, rows, columns_);
  }
  for (int64_t part = parts.begin; part < parts.end;) {
    const std::byte* line_from = from + offset_at(part, outer_, outer_source_);
    std::byte* line_to = to + offset_at(part, outer_, outer_target_);
    const int64_t count = std::min(outer_.back() - part % outer_.back(), parts.end - part);
    for (int64_t i = 0; i < count; ++i) {
      block_(line_from + i * outer_source_.back(), line_to + i * outer_target_.back(), rows_, columns_);
    }
    part += count;
  }
}

}  // namespace sporeling::kernels
