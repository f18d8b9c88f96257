#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/dtype.h"
#include "base/shape.h"

namespace sporeling {

/// What kind of thing a value is. Nearly all are tensors of known rank.
enum class Form : uint8_t {
  kTensor,
  kList,
  kAbsent,
  kUnknown,  ///< Any of those, as the inputs will decide.
};

struct TensorType {
  DType dtype = DType::kF32;
  Shape shape;
  Form form = Form::kTensor;

  /// Of any form but a tensor. Its shape is never static, and its element type matters only to a model's caller.
  static TensorType of(Form form, DType dtype = DType::kF32) { return {dtype, {kDynamic}, form}; }

  friend bool operator==(const TensorType&, const TensorType&) = default;
};

/// Of a type with a static shape. Fails on overflow.
size_t byte_size(const TensorType& type);

/// Spells "float32[1, 3, ?, ?]".
void append(std::string& text, const TensorType& type);

/// A handle to dense, row-major elements. Copies share them, and constness is the handle's, as with a pointer.
class Tensor {
 public:
  Tensor() = default;
  /// Allocates, and leaves the elements unset.
  explicit Tensor(const TensorType& type);

  /// Refers to `data`, which must be aligned for its elements and outlive every copy. Allocates nothing.
  static Tensor borrow(const TensorType& type, void* data);
  /// Copies `byte_size(type)` bytes of any alignment.
  static Tensor copy_of(const TensorType& type, const void* data);
  static Tensor zeros(const TensorType& type);
  /// Owns the strings, and its elements point to them. Those are copied like any others, so this tensor must outlive
  /// whatever is computed from it. A null element is an empty string.
  static Tensor of_strings(const Shape& shape, std::vector<std::string> strings);
  /// The same from a function of the position, which is not called again once the limit on memory is reached.
  static Tensor make_strings(const Shape& shape, const std::function<std::string(int64_t)>& string_at);

  /// A copy that refers to nothing else.
  Tensor clone() const;
  /// The same elements, shared, in another shape of as many.
  Tensor reshaped(const Shape& shape) const;

  const TensorType& type() const { return type_; }
  DType dtype() const { return type_.dtype; }
  const Shape& shape() const { return type_.shape; }
  int64_t count() const { return element_count(type_.shape); }

  std::byte* bytes() const { return data_.get(); }
  bool is_borrowed() const { return data_.use_count() == 0; }
  bool is_shared() const { return data_.use_count() > 1; }
  std::string_view string_at(int64_t position) const;
  /// `T` must be the element type.
  template <typename T>
  std::span<T> elements() const {
    return {reinterpret_cast<T*>(data_.get()), static_cast<size_t>(count())};
  }

 private:
  TensorType type_;
  std::shared_ptr<std::byte> data_;
};

}  // namespace sporeling
