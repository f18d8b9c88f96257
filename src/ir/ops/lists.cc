#include "ir/ops/lists.h"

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
  return Value(std::move(longer));
}

Value ListErase::compute(Values operands) {
  const Values items = operands[0].items();
  std::vector<Value> shorter(items.begin(), items.end());
  shorter.erase(shorter.begin() + checked_index(position_in(operands[1]), std::ssize(items)));
  return Value(std::move(shorter));
}

Value ListJoin::compute(Values operands) const { return join(operands[0].items()); }

Tensor ListJoin::join(Values items) const {
  if (items.empty()) fail(Fault::kInvalidInput, "the sequence to join is empty");
  const int rank = items[0].tensor().shape().rank();
  const auto along = static_cast<int>(checked_index(axis, is_new_axis ? rank + 1 : rank));
  std::vector<Tensor> parts;
  for (const Value& item : items) {
    TensorType type = item.tensor().type();
    require(type.shape.rank() == rank, "cannot join ", items[0].type(), " and ", type);
    if (is_new_axis) type.shape.insert(along, 1);
    parts.push_back(item.tensor().reshaped(type.shape));
  }
  return result_of(Concat{along}, parts);
}

}  // namespace sporeling
