#pragma once

#include <algorithm>
#include <utility>

#include "include/api/types.h"
#include "tensor_type.h"

namespace sporeling::cli {

/// A tensor of the model as the converted one has it.
struct Reordered {
  Reordered(const mindspore::MSTensor& tensor, mindspore::Format wanted)
      : Reordered(tensor.Shape(), tensor.format(), wanted) {}
  Reordered(Shape own, mindspore::Format format, mindspore::Format wanted) : shape(std::move(own)) {
    if (shape.size() != 4 || wanted == mindspore::DEFAULT_FORMAT || wanted == format) return;
    const bool to_last = wanted == mindspore::NHWC;
    rows = to_last ? shape[1] : shape[1] * shape[2];
    columns = to_last ? shape[2] * shape[3] : shape[3];
    std::rotate(shape.begin() + 1, shape.begin() + (to_last ? 2 : 3), shape.end());
  }

  /// Where the element at `position` in the converted tensor comes from.
  int64_t source_of(int64_t position) const {
    const int64_t within = position % (rows * columns);
    return position - within + within % rows * columns + within / rows;
  }

  Shape shape;
  int64_t rows = 1;  ///< Each image is a matrix that is transposed.
  int64_t columns = 1;
};

}  // namespace sporeling::cli
