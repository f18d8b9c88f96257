#include <optional>
#include <utility>

#include "base/integers.h"
#include "formats/onnx/operator_table.h"
#include "ir/ops/gather.h"
#include "ir/ops/lists.h"

namespace sporeling::onnx {
namespace {

/// Bounds the nodes that one split becomes.
constexpr int64_t kMostParts = 1 << 16;

/// The items of the first input, if it is a list whose length is known. Then it need not exist in a run at all.
std::optional<std::vector<ValueId>> known_items(const Call& call) {
  const Node& list = call.builder()[call.input(0)];
  return list.op.as<MakeList>() != nullptr ? std::optional(list.operands) : std::nullopt;
}

ValueId construct(Call& call) { return call.emit(MakeList{}, call.inputs_from(0)); }

ValueId length(Call& call) {
  const auto items = known_items(call);
  return items ? call.integer(std::ssize(*items)) : call.emit(ListLength{}, {call.input(0)});
}

ValueId item_at(Call& call) {
  const auto items = known_items(call);
  if (!items || !call.is_constant(call.input(1))) return call.emit(ListAt{}, {call.input(0), call.input(1)});
  return (*items)[checked_index(call.known_integer(call.input(1)), std::ssize(*items))];
}

ValueId insert(Call& call) {
  if (call.has_input(2)) return call.emit(ListInsert{}, call.all_inputs());
  constexpr size_t kShortList = 64;  // Each longer list is a copy.
  auto items = known_items(call);
  if (!items || items->size() >= kShortList) return call.emit(ListInsert{}, {call.input(0), call.input(1)});
  items->push_back(call.input(1));
  return call.emit(MakeList{}, std::move(*items));
}

ValueId erase(Call& call) {
  return call.emit(ListErase{}, {call.input(0), call.has_input(1) ? call.input(1) : call.integer(-1)});
}

ValueId concatenate(Call& call) {
  const ListJoin join{call.attributes().integer("axis"), call.attributes().flag("new_axis")};
  const auto items = known_items(call);
  if (!items || items->empty() || call.builder().has_unknown(*items)) return call.emit(join, {call.input(0)});
  const int rank = call.rank((*items)[0]);
  return join.is_new_axis ? call.stack(*items, checked_axis(join.axis, rank + 1))
                          : call.concatenate(*items, checked_axis(join.axis, rank));
}

ValueId split(Call& call) {
  const ValueId x = call.input(0);
  const int axis = call.axis(0, call.rank(x));
  std::vector<int64_t> sizes = call.has_input(1) ? call.known(call.input(1)) : std::vector<int64_t>{1};
  const int64_t extent = call.known_extent(x, axis);
  if (!call.has_input(1) || call.rank(call.input(1)) == 0) {
    const int64_t size = sizes[0];
    require(size > 0, "it has parts of size ", size);
    require_support(ceil_div(extent, size) <= kMostParts, "it has more than ", kMostParts, " parts");
    sizes.assign(extent / size, size);
    if (extent % size != 0) sizes.push_back(extent % size);
  }
  // The specification ignores keepdims once there is a split, but PyTorch's unbind relies on it beside a split of one.
  const bool takes_slices =
      !call.has_input(1) || (call.rank(call.input(1)) == 0 && call.known_integer(call.input(1)) == 1);
  const bool drops_axis = takes_slices && !call.attributes().flag("keepdims", true);
  std::vector<ValueId> parts;
  int64_t start = 0;
  for (const int64_t size : sizes) {
    require(size >= 0 && size <= extent - start, "its parts do not add up to ", extent);
    parts.push_back(drops_axis ? call.at(x, axis, start) : call.slice(x, axis, start, start + size));
    start += size;
  }
  require(start == extent, "its parts do not add up to ", extent);
  return call.emit(MakeList{}, std::move(parts));
}

bool is_present(const Call& call) {
  return call.has_input(0) && call.builder().type(call.input(0)).form != Form::kAbsent;
}

ValueId make_optional(Call& call) { return call.has_input(0) ? call.input(0) : call.emit(Absent{}, {}); }

ValueId has_element(Call& call) { return call.builder().scalar(DType::kBool, is_present(call) ? 1 : 0); }

ValueId get_element(Call& call) {
  require(is_present(call), "its optional is empty");
  return call.input(0);
}

constexpr Operator kOperators[] = {
    {"ConcatFromSequence", 1, concatenate, "axis new_axis"},
    {"Optional", 1, make_optional, "type", nullptr, Trait::kAnyForm},
    {"OptionalGetElement", 1, get_element},
    {"OptionalHasElement", 1, has_element},
    {"SequenceAt", 2, item_at},
    {"SequenceConstruct", kAnyCount, construct, "", nullptr, Trait::kAnyForm},
    {"SequenceEmpty", 0, construct, "dtype"},
    {"SequenceErase", 2, erase},
    {"SequenceInsert", 3, insert, "", nullptr, Trait::kAnyForm},
    {"SequenceLength", 1, length},
    {"SplitToSequence", 2, split, "axis keepdims"},
};

}  // namespace

std::span<const Operator> sequence_operators() { return kOperators; }

}  // namespace sporeling::onnx
