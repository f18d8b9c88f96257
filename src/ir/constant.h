#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/file_bytes.h"
#include "base/tensor.h"

namespace sporeling {

class Constant;

/// Where a constant came from, which lets a weight be replaced after it has been folded into others.
struct Lineage {
  std::string name;  ///< Of a weight, in its file.
  std::vector<std::shared_ptr<Constant>> sources;
  std::function<Tensor(std::span<const Tensor>)> compute;
  std::function<Tensor(const Tensor&)> undo;  ///< If set, gives back the one source.
  /// If set, does the work of `compute` and keeps the result quantized, or gives null.
  std::function<std::shared_ptr<Constant>(std::span<const std::shared_ptr<Constant>>)> refold;
  int depth = 0;
  bool is_binding = false;  ///< The graph was composed for these elements, and holds for no others.
};

/// The integers that a constant's numbers stand for, as (element - zero point) * scale.
struct QuantizedForm {
  std::shared_ptr<Constant> elements;  ///< As many as the constant has, in any shape.
  Dims strides;                        ///< Into those, for each of the constant's axes.
  /// Both have one shape, of the constant's rank. Each extent divides the constant's into blocks that share them.
  Tensor scales;
  Tensor zero_points;
  int bits = 8;  ///< Enough for every element and zero point, with a sign if their type has one.
};

/// A tensor whose elements never change, shared by every graph derived from one model.
///
/// While a model loads, its large constants are on loan from the file. By the end of loading each one is either owned
/// or stands behind a packed form that can restore it. From then on nothing here changes, and threads may share it.
class Constant {
 public:
  explicit Constant(const Tensor& tensor) : type_(tensor.type()), tensor_(tensor) {}
  /// Borrows `bytes`, a part of `file` that holds the dense elements at any alignment. Those of under 8 bits are
  /// packed there.
  Constant(const TensorType& type, std::span<const std::byte> bytes, std::shared_ptr<const FileBytes> file);

  /// Unless they are few, it makes its numbers anew whenever they are asked for.
  Constant(const Shape& shape, const QuantizedForm& form);

  /// Null unless it was made so.
  const QuantizedForm* quantized() const { return quantized_.get(); }
  const TensorType& type() const { return type_; }

  /// The elements. Ends a loan; makes a new copy each time if they have been replaced.
  Tensor tensor() const;

  /// The elements that it keeps in memory itself, which are null unless it owns them.
  const Tensor& held() const { return tensor_; }
  /// Shows `reader` the dense elements, perhaps unaligned, and keeps no copy of them.
  void read(const std::function<void(const std::byte*)>& reader) const;

  /// Where they lay in the file, if they were ever on loan.
  std::span<const std::byte> loan() const { return loan_; }

  /// Copies the elements if they are on loan.
  void end_loan() const;

  Lineage& lineage() const { return lineage_ ? *lineage_ : *(lineage_ = std::make_shared<Lineage>()); }
  /// Null if nothing is known.
  const Lineage* known_lineage() const { return lineage_.get(); }

  /// Drops the elements for good.
  void spend();
  bool is_spent() const { return is_spent_; }
  /// Drops the elements, which `restore` can make again.
  void replace(std::function<Tensor()> restore);

 private:
  TensorType type_;
  mutable Tensor tensor_;
  mutable std::shared_ptr<const FileBytes> lender_;
  std::span<const std::byte> loan_;
  std::function<Tensor()> restore_;
  std::shared_ptr<const QuantizedForm> quantized_;
  mutable std::shared_ptr<Lineage> lineage_;
  bool is_spent_ = false;
};

}  // namespace sporeling
