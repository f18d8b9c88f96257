#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "base/file_bytes.h"
#include "base/tensor.h"
#include "ir/constant.h"

namespace sporeling::onnx {

/// From a value of TensorProto.DataType.
DType to_dtype(int64_t code);

/// Of a TensorProto.
std::string_view tensor_name(std::string_view tensor);

/// Reads a TensorProto that lies in `file`. Elements that the file stores densely stay there, on loan.
std::shared_ptr<Constant> read_tensor(std::string_view tensor, const std::shared_ptr<const FileBytes>& file);

/// Reads a TypeProto, which must be that of a tensor of known rank.
TensorType read_type(std::string_view type);

}  // namespace sporeling::onnx
