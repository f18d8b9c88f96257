#pragma once

#include <cstddef>
#include <cstdint>

#include "base/shape.h"
#include "kernels/arguments.h"

namespace sporeling::kernels {

/// A copy between two layouts of one shape, for elements of 1, 2, 4 or 8 bytes at any alignment. Memory bounds it, so
/// it is compiled once, for the plainest instruction set.
class StridedCopy {
 public:
  /// Strides count elements. The source's may be zero or negative.
  StridedCopy(size_t element_size, const Shape& shape, const Dims& source_strides, const Dims& target_strides);

  /// The work divides into this many independent parts.
  int64_t parts() const { return parts_; }
  void run(const void* source, void* target, Range parts) const;
  void run(const void* source, void* target) const { run(source, target, {0, parts_}); }

  /// Strides in bytes.
  struct Axis {
    int64_t extent = 1;
    int64_t source = 0;
    int64_t target = 0;
  };

 private:
  using Block = void (*)(const std::byte* source, std::byte* target, Axis rows, Axis columns);

  Block block_ = nullptr;
  Axis columns_;  ///< The target's innermost axis.
  Axis rows_;     ///< The source's innermost, if that is another.
  Shape outer_;
  Dims outer_source_;
  Dims outer_target_;
  int64_t parts_ = 0;
};

}  // namespace sporeling::kernels
