#pragma once

#include "base/file_bytes.h"
#include "base/tensor.h"

namespace sporeling::api::graph {

/// As `MSNewTensorFromFile` says. Fails with `kFile`, naming the line.
Tensor read_numbers(const FileBytes& file, const TensorType& type);

}  // namespace sporeling::api::graph
