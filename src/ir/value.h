#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/memory.h"
#include "base/tensor.h"

namespace sporeling {

/// What a run holds between its plans: a tensor, a list of values, or nothing. Copies are cheap, and never change.
class Value {
 public:
  Value() = default;
  Value(const Tensor& tensor) : form_(Form::kTensor), tensor_(tensor) {}
  explicit Value(std::span<const Value> items);

  TensorType type() const { return form_ == Form::kTensor ? tensor_.type() : TensorType::of(form_); }

  /// Both fail with `kInvalidModel` if the value has another form.
  const Tensor& tensor() const;
  /// Lasts until the next `appended`.
  std::span<const Value> items() const;

  /// A list with one more item. It shares the others where it can, so that building a list takes linear time.
  Value appended(const Tensor& item) const;

 private:
  Form form_ = Form::kAbsent;
  Tensor tensor_;
  std::shared_ptr<CountedVector<Value>> items_;
  size_t count_ = 0;
};

using Values = std::span<const Value>;

}  // namespace sporeling
