#include "ir/ops/lists.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/error.h"
#include "ir/elements.h"
#include "ir/ops/gather.h"
#include "ir/ops/movement.h"

namespace sporeling {
namespace {

int64_t position_in(const Value& value) {
  const Tensor& position = value.tensor();
  require(is_integer(position.dtype()) && position.count() == 1, "a position must be one integer, not ",
          position.type());
  return load<int64_t>(position, 0);
}

}  // namespace

Value ListLength::compute(Values operands) {
  const int64_t length = std::ssize(operands[0].items());
  return Tensor::copy_of({DType::kI64, {}}, &length);
}

Value ListAt::compute(Values operands) {
  const Values items = operands[0].items();
  return items[checked_index(position_in(operands[1]), std::ssize(items))];
}

Value ListInsert::compute(Values operands) {
  const Values items = operands[0].items();
  const int64_t position = operands.size() > 2 ? position_in(operands[2]) : std::ssize(items);
  if (position == std::ssize(items)) return operands[0].appended(operands[1].tensor());
  std::vector<Value> longer(items.begin(), items.end());
  longer.emplace(longer.begin() + checked_index(position, std::ssize(items)), operands[1].tensor());
  return Value(longer);
}

Value ListSet::compute(Values operands) {
  const Values items = operands[0].items();
  const int64_t position = position_in(operands[1]);
  if (position == std::ssize(items)) return operands[0].appended(operands[2].tensor());
  std::vector<Value> changed(items.begin(), items.end());
  changed[checked_index(position, std::ssize(items))] = operands[2].tensor();
  return Value(changed);
}

Value ListErase::compute(Values operands) {
  const Values items = operands[0].items();
  std::vector<Value> shorter(items.begin(), items.end());
  shorter.erase(shorter.begin() + checked_index(position_in(operands[1]), std::ssize(items)));
  return Value(shorter);
}

Value ListJoin::compute(Values operands) const { return join(operands[0].items()); }

Tensor ListJoin::join(Values items) const {
  const auto is_present = [](const Value& item) { return item.type().form != Form::kAbsent; };
  const auto first = std::ranges::find_if(items, is_present);
  if (first == items.end()) fail(Fault::kInvalidInput, "the sequence to join is empty");
  const int rank = first->tensor().shape().rank();
  const auto along = static_cast<int>(checked_index(axis, is_new_axis ? rank + 1 : rank));
  std::vector<Tensor> parts;
  for (const Value& item : items) {
    const Tensor part = is_present(item) ? item.tensor() : Tensor::zeros(first->type());
    TensorType type = part.type();
    require(type.shape.rank() == rank, "cannot join ", first->type(), " and ", type);
    if (is_new_axis) type.shape.insert(along, 1);
    parts.push_back(part.reshaped(type.shape));
  }
  return result_of(Concat{along}, parts);
}

}  // namespace sporeling
