#pragma once

#include "data/pipeline/node.h"

namespace sporeling::data {

struct Column {
  std::string name;
  TensorType type;

  /// A list as this column's type and shape. Fails if the number of elements does not suit.
  Tensor fitted(const Tensor& values) const;
};

struct Layout {
  std::vector<Column> columns;
  int64_t rows = 0;

  Names names() const;
  /// Keeps those columns, in that order, or all if none is named.
  void choose(const Names& wanted);
};

/// Has no columns if there is no schema.
Layout layout_of(const mindspore::dataset::SchemaArgument& schema);

}  // namespace sporeling::data
