#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <limits>

#include "base/shape.h"

namespace sporeling {

/// Goes through a static shape in row-major order, a run of evenly spaced elements at a time, and keeps an offset for
/// each of a few sets of strides. Axes that all the sets cross evenly make one run.
class Walk {
 public:
  static constexpr int kMaxSets = 3;

  Walk(const Shape& shape, std::initializer_list<Dims> strides, int64_t longest = std::numeric_limits<int64_t>::max());

  bool done() const { return done_; }
  void next();

  /// The number of elements before this run.
  int64_t position() const { return position_; }
  int64_t length() const { return std::min(longest_, shape_[0] - index_[0]); }
  int64_t offset(int set) const { return offsets_[set]; }
  int64_t stride(int set) const { return strides_[set][0]; }

 private:
  // The merged axes, innermost first.
  Shape shape_;
  Dims index_;
  std::array<Dims, kMaxSets> strides_;

  std::array<int64_t, kMaxSets> offsets_{};
  int sets_;
  int64_t longest_;
  int64_t position_ = 0;
  bool done_;
};

/// The strides that read a dense tensor as if it were broadcast to `rank` axes.
inline Dims repeating_strides(const Shape& shape, int rank) {
  return broadcast_strides(shape, dense_strides(shape), rank);
}

/// A static shape seen as [outer, extent, inner] round one axis.
struct AroundAxis {
  AroundAxis(const Shape& shape, int axis)
      : outer(element_count(shape.slice(0, axis))),
        extent(shape[axis]),
        inner(element_count(shape.slice(axis + 1, shape.rank()))) {}

  /// The number of lines along the axis. A line's elements are `inner` apart.
  int64_t lines() const { return outer * inner; }
  int64_t start_of(int64_t line) const { return line / inner * extent * inner + line % inner; }

  int64_t outer;
  int64_t extent;
  int64_t inner;
};

}  // namespace sporeling
