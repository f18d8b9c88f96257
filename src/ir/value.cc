#include "ir/value.h"

#include <utility>

#include "base/error.h"

namespace sporeling {

Value::Value(Values items)
    : form_(Form::kList),
      items_(std::make_shared<CountedVector<Value>>(items.begin(), items.end())),
      count_(items_->size()) {}

const Tensor& Value::tensor() const {
  if (form_ != Form::kTensor) fail(Fault::kInvalidModel, "expected a tensor, not ", type());
  return tensor_;
}

std::span<const Value> Value::items() const {
  if (form_ != Form::kList) fail(Fault::kInvalidModel, "expected a sequence, not ", type());
  return std::span(*items_).first(count_);
}

Value Value::appended(const Tensor& item) const {
  const Values present = items();
  Value longer = count_ == items_->size() ? *this : Value(present);
  longer.items_->emplace_back(item);
  ++longer.count_;
  return longer;
}

}  // namespace sporeling
