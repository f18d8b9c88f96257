#pragma once

#include <algorithm>
#include <vector>

#include "runtime/lowering.h"
#include "runtime/split.h"

namespace sporeling {

/// The order in memory of the first operand that has all of `shape`, or else the caller's.
Dims choose_order(Lowering& lowering, std::span<const ValueId> operands, const Shape& shape);

/// `operand` with the axes of `shape` in `order`, the last of which has a stride of one or, if it `may_repeat`, zero.
View read_in_order(Lowering& lowering, ValueId operand, const Shape& shape, const Dims& order, bool may_repeat);

/// A walk over views of one shape, a block of rows and columns at a time. The blocks fit in the nearest cache.
class Sweep {
 public:
  /// Goes through the axes in the order that the views have them, the last innermost.
  explicit Sweep(const std::vector<View>& views);

  struct Block {
    int64_t outer = 0;
    int64_t row = 0;
    int64_t column = 0;
    kernels::Extent extent;
  };

  /// A view's part of a block. Its steps count elements.
  template <typename T>
  struct Part {
    T* data;
    int64_t row_step;
    int64_t column_step;
  };

  template <typename T>
  Part<T> part(const Frame& frame, size_t view, const Block& block) const {
    const Walk& walk = walks_[view];
    const int64_t offset = offset_at(block.outer, outer_, walk.outer_strides) + block.row * walk.row_step +
                           block.column * walk.column_step;
    return {reinterpret_cast<T*>(frame.bytes(walk.address)) + offset, walk.row_step, walk.column_step};
  }

  /// Calls `body(block)` for every block, each element of which costs `passes` trips through a core.
  template <typename Body>
  void run(const Frame& frame, size_t passes, const Body& body) const {
    const int64_t count = element_count(outer_) * blocks_.rows * blocks_.columns;
    split(frame.team, work_ * static_cast<double>(passes), count, [&](kernels::Range part, int) {
      for (int64_t i = part.begin; i < part.end; ++i) {
        const int64_t row = i / blocks_.columns % blocks_.rows * block_.rows;
        const int64_t column = i % blocks_.columns * block_.columns;
        body(Block{i / blocks_.columns / blocks_.rows,
                   row,
                   column,
                   {std::min(block_.rows, inner_.rows - row), std::min(block_.columns, inner_.columns - column)}});
      }
    });
  }

 private:
  struct Walk {
    Address address;
    Dims outer_strides;
    int64_t row_step = 0;
    int64_t column_step = 0;
  };

  std::vector<Walk> walks_;
  Shape outer_;
  kernels::Extent inner_;
  kernels::Extent block_;
  kernels::Extent blocks_;
  double work_ = 0;
};

}  // namespace sporeling
