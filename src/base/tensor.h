#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "base/dtype.h"
#include "base/shape.h"

namespace sporeling {

struct TensorType {
  DType dtype = DType::kF32;
  Shape shape;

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

  const TensorType& type() const { return type_; }
  DType dtype() const { return type_.dtype; }
  const Shape& shape() const { return type_.shape; }
  int64_t count() const { return element_count(type_.shape); }

  std::byte* bytes() const { return data_.get(); }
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
