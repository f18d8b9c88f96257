#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/flat_table.h"
#include "formats/storage.h"
#include "ir/constant.h"

namespace sporeling::tflite {

/// What the file says of a tensor, apart from its elements.
struct TensorInfo {
  std::string name;
  DType dtype = DType::kF32;
  Shape shape;
  Shape signature;          ///< The shape, with `kDynamic` where it may change.
  bool is_complex = false;  ///< Each element is a uint64 that holds two floats.
  bool is_variable = false;
  std::vector<float> scales;  ///< One, or one for each slice along `scaled_axis`, as for the zero points.
  std::vector<int64_t> zero_points;
  int scaled_axis = 0;

  /// Wider integers may have scales, but only as biases.
  bool is_quantized() const { return !scales.empty() && is_integer(dtype) && bits_of(dtype) <= 16; }
  /// Of a tensor with one of each.
  double scale() const;
  double zero_point() const;
};

/// From a value of TensorType.
DType to_dtype(int code);

TensorInfo read_tensor_info(const Table& tensor);

/// The elements that a model's tensors have in its file.
class Buffers {
 public:
  /// `content` lies in `file`.
  Buffers(const Table& model, std::string_view content, std::shared_ptr<const FileBytes> file);

  /// Null if the file has none. Sparse ones are made dense.
  std::shared_ptr<Constant> read(const Table& tensor, const TensorInfo& info);
  /// What a variable holds before the first run.
  Tensor initial_value(const TensorInfo& info);

 private:
  /// Many tensors may share a buffer, and a sparse one may be nearly all zeros.
  void count(const TensorType& type) { unpacking_.count(byte_size(type)); }

  Table model_;
  std::string_view content_;
  std::shared_ptr<const FileBytes> file_;
  Unpacking unpacking_;
};

}  // namespace sporeling::tflite
