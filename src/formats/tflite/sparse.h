#pragma once

#include <span>

#include "base/tensor.h"
#include "formats/flat_table.h"

namespace sporeling::tflite {

/// The tensor whose stored elements are `stored`, at the places that the SparsityParameters give.
Tensor densify(const Table& sparsity, const TensorType& type, std::span<const std::byte> stored);

}  // namespace sporeling::tflite
