#include "formats/ms/operator_table.h"
#include "formats/nesting.h"
#include "ir/ops/lists.h"

namespace sporeling::ms {
namespace {

constexpr int64_t kMaxItems = 1 << 16;

/// With a single condition it takes the first half of its other inputs or the second, whatever their shapes.
ValueId select(Call& call) {
  const ValueId condition = call.cast(call.input(0), DType::kBool);
  const Shape shape = call.builder().type(condition).shape;
  if (!is_static(shape) || element_count(shape) != 1) return call.select(condition, call.input(1), call.input(2));
  const auto half = [&](size_t first) {
    return [&, first](Nest& nest) {
      std::vector<ValueId> values(call.output_count());
      for (size_t i = 0; i < values.size(); ++i) values[i] = nest.import(call.input(first + i));
      return values;
    };
  };
  return call.set_outputs(compose_branch(call.builder(), condition, half(1), half(1 + call.output_count())));
}

/// A false condition is an index out of range.
ValueId assertion(Call& call) {
  const ValueId fails = call.cast(call.negated(call.cast(call.input(0), DType::kBool)), DType::kI64);
  call.builder().effect(call.gather(call.integers({0}), fails));
  return call.input(0);
}

size_t checked_length(int64_t length) {
  require(length >= 0, "a list cannot have ", length, " items");
  require_support(length <= kMaxItems, "a list of more than ", kMaxItems, " items is not supported");
  return length;
}

ValueId list_from_tensor(Call& call) {
  std::vector<ValueId> items(checked_length(call.known_extent(call.input(0), 0)));
  for (int64_t i = 0; i < std::ssize(items); ++i) items[i] = call.at(call.input(0), 0, i);
  return call.emit(MakeList{}, std::move(items));
}

/// An item that has not been set is zeros, if their shape is known.
ValueId reserve_list(Call& call) {
  const Shape shape(call.known(call.input(0)));
  const DType dtype = required_dtype(call.options().integer("element_dtype"));
  const ValueId item = is_static(shape) ? call.filled(call.integers(shape), is_half(dtype) ? DType::kF32 : dtype, 0)
                                        : call.emit(Absent{}, {});
  return call.emit(MakeList{}, std::vector(checked_length(call.known_integer(call.input(1))), item));
}

ValueId get_item(Call& call) { return call.emit(ListAt{}, {call.input(0), call.input(1)}); }
ValueId set_item(Call& call) { return call.emit(ListSet{}, {call.input(0), call.input(1), call.input(2)}); }
ValueId stack_list(Call& call) { return call.emit(ListJoin{0, true}, {call.input(0)}); }

int64_t rank_count(const Call& call) {
  const int64_t count = call.options().integer("rank_size");
  require(count > 0 && count <= kMaxItems, "its rank_size is ", count);
  return count;
}

// On one device these two have no peers, so every rank has the same data. The result is the last rank's.
ValueId all_gather(Call& call) { return call.concatenate(std::vector(rank_count(call), call.input(0)), 0); }

ValueId reduce_scatter(Call& call) {
  const auto mode = static_cast<Reduction>(call.options().integer("mode"));
  require_support(mode <= Reduction::kSum && mode != Reduction::kProduct, "its mode is not supported");
  const int64_t count = rank_count(call);
  return call.scaled(call.part(call.input(0), 0, count - 1, count),
                     mode == Reduction::kSum ? static_cast<double>(count) : 1);
}

constexpr Operator kOperators[] = {
    {"AllGather", all_gather, "group:- rank_size:i"},
    {"Assert", assertion, "summarize:-"},
    {"Call", nullptr, "is_tail_call:b=1", Trait::kCall},
    {"MakeTuple", nullptr, "", Trait::kTuple},
    {"PartialFusion", nullptr, "sub_graph_index:l", Trait::kPartial},
    {"ReduceScatter", reduce_scatter, "group:- mode:b rank_size:i"},
    {"Select", select, "", Trait::kNone, kAnyNumber},
    {"Switch", nullptr, "", Trait::kSwitch},
    {"SwitchLayer", nullptr, "", Trait::kSwitchLayer},
    {"TensorListFromTensor", list_from_tensor, "element_dtype:- shape_type:-"},
    {"TensorListGetItem", get_item, "element_dtype:-"},
    {"TensorListReserve", reserve_list, "element_dtype:l shape_type:-"},
    {"TensorListSetItem", set_item, "element_dtype:l"},
    {"TensorListStack", stack_list, "num_elements:l element_dtype:l"},
    {"TupleGetItem", nullptr, "", Trait::kTupleItem},
};

}  // namespace

std::span<const Operator> control_operators() { return kOperators; }

}  // namespace sporeling::ms
