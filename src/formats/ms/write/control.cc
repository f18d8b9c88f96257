#include <algorithm>

#include "formats/ms/write/emitter.h"
#include "formats/ms/write/encode.h"

namespace sporeling::ms {
namespace {

using Id = Sketch::Id;

std::vector<TensorType> unknown_but_for(std::span<const DType> dtypes) {
  std::vector<TensorType> types;
  types.reserve(dtypes.size());
  for (const DType dtype : dtypes) types.push_back(TensorType::of(Form::kUnknown, dtype));
  return types;
}

}  // namespace

bool MsEmitter::control(ValueId value) {
  const auto* choice = node(value).op.as<If>();
  const auto* repeated = node(value).op.as<Loop>();
  if (choice != nullptr) branch(value, *choice);
  if (repeated != nullptr) loop(value, *repeated);
  return choice != nullptr || repeated != nullptr;
}

Id MsEmitter::closure(size_t body, std::span<const Id> arguments) {
  return emit("PartialFusion", {arguments.begin(), arguments.end()}, {{"sub_graph_index", one(body)}}, DType::kF32);
}

std::vector<Id> MsEmitter::call(Id callee, std::span<const TensorType> types, bool is_tail) {
  std::vector<Id> results =
      emit_many("Call", {callee}, {{"is_tail_call", one(is_tail)}}, std::vector(types.size(), DType::kF32));
  for (size_t i = 0; i < types.size(); ++i) sketch_.values[results[i]].type = types[i];
  if (is_tail) sketch_.bodies[body_].outputs = results;
  return results;
}

std::vector<Id> MsEmitter::add_parameters(std::span<const Id> like) {
  std::vector<Id>& inputs = sketch_.bodies[body_].inputs;
  for (const Id each : like) {
    const bool is_list = sketch_.values[each].type.form == Form::kList;
    inputs.push_back(sketch_.add_value(TensorType::of(is_list ? Form::kList : Form::kUnknown, dtype_of(each))));
  }
  return inputs;
}

void MsEmitter::branch(ValueId value, const If& choice) {
  const std::vector<TensorType> types = unknown_but_for(result_types(value));
  std::vector<Id> in = node(value).operands;
  for (Id& operand : in) operand = exact(operand);
  const auto side = [&](size_t which, std::span<const Id> captured) {
    MsEmitter inner(*choice.branches[which], sketch_);
    for (const Id output : inner.emit_graph(inner.add_parameters(captured)))
      sketch_.bodies[inner.body_].outputs.push_back(inner.copy(output));
    return closure(inner.body_, captured);
  };
  const Id if_true = side(0, std::span(in).subspan(1, choice.branches[0]->inputs.size()));
  const Id if_false = side(1, std::span(in).last(choice.branches[1]->inputs.size()));
  lists_[value] = call(emit("Switch", {cast(in[0], DType::kBool), if_true, if_false}, {}, DType::kF32), types, false);
}

/// Three subgraphs: a head that chooses, the body, which ends by calling the head, and the way out. Each takes the
/// inputs of the loop's own body, then the most iterations, and then a list for each output that is stacked.
void MsEmitter::loop(ValueId value, const Loop& loop) {
  const std::vector<DType> dtypes = result_types(value);
  std::vector<Id> first = node(value).operands;
  for (Id& operand : first) operand = exact(operand);
  const size_t own = first.size();
  first.push_back(narrow(node(value).operands[0]));
  first[0] = scalar(DType::kI32, 0);
  const std::vector<TensorType> types = unknown_but_for(dtypes);
  const auto list_options = [&](size_t result) {
    return Options{{"element_dtype", one(type_id(dtypes[result]))}, {"num_elements", {-1}}};
  };
  const auto item_shape = [&](size_t result) {
    return integers(
        Dims::filled(std::max((*loop.body)[loop.body->outputs[1 + result].value].type.shape.rank(), 1), kDynamic));
  };
  const auto as_list = [&](Id id, size_t result) {
    sketch_.values[id].type = TensorType::of(Form::kList, dtypes[result]);
    return id;
  };
  for (size_t i = loop.carried; i < dtypes.size(); ++i) {
    first.push_back(as_list(emit("TensorListReserve", {item_shape(i), scalar(DType::kI32, 0)}, list_options(i)), i));
  }

  const Graph none;
  MsEmitter head(none, sketch_);
  MsEmitter step(*loop.body, sketch_);
  MsEmitter exit(none, sketch_);
  const std::vector<Id> given = head.add_parameters(first);
  const Id goes_on = head.emit("LogicalAnd", {head.emit("Less", {given[0], given[own]}, {}, DType::kBool), given[1]});
  head.call(
      head.emit("Switch", {goes_on, head.closure(step.body_, given), head.closure(exit.body_, given)}, {}, DType::kF32),
      types, true);

  std::vector<Id> next = step.add_parameters(first);
  const std::vector<Id> outputs = step.emit_graph(std::span(next).first(own));
  for (size_t i = loop.carried; i < dtypes.size(); ++i) {
    Id& list = next[own + 1 + i - loop.carried];
    list = as_list(step.emit("TensorListSetItem", {list, next[0], outputs[1 + i]}, list_options(i)), i);
  }
  std::copy_n(outputs.begin(), 1 + loop.carried, next.begin() + 1);
  next[0] = step.emit("AddFusion", {next[0], scalar(DType::kI32, 1)});
  step.call(step.closure(head.body_, next), types, true);

  const std::vector<Id> last = exit.add_parameters(first);
  for (size_t i = 0; i < dtypes.size(); ++i) {
    sketch_.bodies[exit.body_].outputs.push_back(
        i < loop.carried
            ? exit.copy(last[Loop::kFirstCarried + i])
            : exit.emit("TensorListStack", {last[own + 1 + i - loop.carried], item_shape(i)}, list_options(i)));
  }
  lists_[value] = call(closure(head.body_, first), types, false);
}

}  // namespace sporeling::ms
