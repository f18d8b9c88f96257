#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "base/tensor.h"
#include "formats/storage.h"
#include "ir/constant.h"

namespace sporeling::onnx {

/// From a value of TensorProto.DataType.
DType to_dtype(int64_t code);

/// Of a TensorProto.
std::string_view tensor_name(std::string_view tensor);

/// Reads a TensorProto. Elements that a file stores densely stay there, on loan.
std::shared_ptr<Constant> read_tensor(std::string_view tensor, Storage& storage);
/// Reads a SparseTensorProto, and makes it dense.
std::shared_ptr<Constant> read_sparse_tensor(std::string_view tensor, Storage& storage);

/// Reads the TypeProto of an input, which must be a tensor. An optional one has to be given.
TensorType read_type(std::string_view type);
/// The element type of an output's TypeProto. A sequence of maps counts as the matrix of their values.
DType read_output_dtype(std::string_view type);

}  // namespace sporeling::onnx
