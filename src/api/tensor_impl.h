#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "api/tensor_data.h"
#include "base/tensor.h"
#include "include/api/types.h"

/// The tensor that `MSTensor` handles refer to. Its type and shape are whatever the caller set, so they may be
/// nonsense.
class __attribute__((visibility("hidden"))) mindspore::MSTensor::Impl {
 public:
  /// With no data yet. Refuses a type without elements, and a shape that no tensor could have.
  static std::shared_ptr<Impl> without_data(const std::string& name, enum DataType type,
                                            std::span<const int64_t> shape);
  /// These also refuse a `length` that is not the tensor's size. With null and 0 the tensor has no data yet.
  static std::shared_ptr<Impl> borrowing(const std::string& name, enum DataType type, std::span<const int64_t> shape,
                                         const void* bytes, size_t length);
  static std::shared_ptr<Impl> copying(const std::string& name, enum DataType type, std::span<const int64_t> shape,
                                       const void* bytes, size_t length);
  /// A tensor of a model, with no data yet.
  static std::shared_ptr<Impl> of_model(const std::string& name, const sporeling::TensorType& type,
                                        bool has_channels_last);

  /// A copy of all but the data.
  std::shared_ptr<Impl> blank() const;
  /// Refuses if there are no data to copy.
  std::shared_ptr<Impl> clone() const;

  /// None while an extent is negative, or if the number overflows.
  std::optional<int64_t> element_count() const;
  /// In bytes. None where there is no count, or the type has no elements.
  std::optional<size_t> size() const;
  /// Refuses unless `size()` is `length`.
  void require_size(size_t length) const;

  /// Null while there are no data, or too few for the shape.
  std::byte* bytes() const { return data.get(size().value_or(0)); }
  /// Allocates zeros if there are no data. Refuses while there is no size.
  std::byte* mutable_bytes();

  bool has_type(const sporeling::TensorType& model_type) const;
  /// Never fails for a tensor from `of_model`.
  void set_type(const sporeling::TensorType& model_type);
  /// For elements of type `dtype`, whose range they then give.
  void set_scales(const std::vector<double>& scales, const std::vector<double>& zero_points, sporeling::DType dtype);
  /// Takes the type and a copy of the elements. Strings are packed, and keep their shape.
  void assign(const sporeling::Tensor& tensor);
  /// Refuses unless it holds well-formed strings.
  std::vector<std::string> strings() const;
  /// Spells "float32[1, 3]".
  std::string spelled_type() const;

  std::string name;
  enum DataType type = DataType::kTypeUnknown;
  std::vector<int64_t> shape;
  std::optional<size_t> text_size;  ///< The bytes of a model's strings, whose shape counts strings and not bytes.
  Format format = NHWC;
  std::vector<QuantParam> quant_params;
  bool is_const = false;
  std::shared_ptr<Allocator> allocator;
  sporeling::api::TensorData data;
  void* device_data = nullptr;
};

namespace sporeling::api {

using TensorImpl = mindspore::MSTensor::Impl;

}  // namespace sporeling::api
