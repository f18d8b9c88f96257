#pragma once

#include <functional>
#include <memory>
#include <span>

#include "base/file_bytes.h"
#include "base/tensor.h"

namespace sporeling {

/// A tensor whose elements never change, shared by every graph derived from one model.
///
/// While a model loads, its large constants are on loan from the file. By the end of loading each one is either owned
/// or stands behind a packed form that can restore it. From then on nothing here changes, and threads may share it.
class Constant {
 public:
  explicit Constant(const Tensor& tensor) : type_(tensor.type()), tensor_(tensor) {}
  /// Borrows `bytes`, a part of `file` that holds the dense elements at any alignment.
  Constant(const TensorType& type, std::span<const std::byte> bytes, std::shared_ptr<const FileBytes> file);

  const TensorType& type() const { return type_; }

  /// The elements. Ends a loan; makes a new copy each time if they have been replaced.
  Tensor tensor() const;

  /// Shows `reader` the dense elements, perhaps unaligned, and keeps no copy of them.
  void read(const std::function<void(const std::byte*)>& reader) const;

  /// Copies the elements if they are on loan.
  void end_loan() const;

  /// Drops the elements, which `restore` can make again.
  void replace(std::function<Tensor()> restore);

 private:
  TensorType type_;
  mutable Tensor tensor_;
  mutable std::shared_ptr<const FileBytes> lender_;
  std::span<const std::byte> loan_;
  std::function<Tensor()> restore_;
};

}  // namespace sporeling
