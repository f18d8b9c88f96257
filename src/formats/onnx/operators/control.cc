#include <utility>

#include "formats/nesting.h"
#include "formats/onnx/operator_table.h"
#include "formats/onnx/operators/windows.h"
#include "ir/ops/lists.h"

namespace sporeling::onnx {
namespace {

using Values = std::span<const ValueId>;

ValueId branch(Call& call) {
  return call.set_outputs(compose_branch(
      call.builder(), call.input(0), [&](Nest& nest) { return call.read_graph("then_branch", nest); },
      [&](Nest& nest) { return call.read_graph("else_branch", nest); }));
}

ValueId loop(Call& call) {
  const auto body = [&](Nest& nest, Values inputs) { return call.read_graph("body", nest, inputs, inputs[0]); };
  return call.set_outputs(
      compose_loop(call.builder(), call.optional_input(0), call.optional_input(1), call.inputs_from(2), body));
}

/// x with one axis moved, and its first axis reversed before or after that. Its rank need not be known yet.
ValueId reordered(Builder& builder, ValueId x, int64_t from, int64_t to, bool reverses_first, bool reverses_last) {
  if (from == 0 && to == 0 && !reverses_first && !reverses_last) return x;
  return compose_or_defer(builder, {x}, 1, [=](Builder& later, Values operands) {
    const Composer c(later);
    const int rank = c.rank(operands[0]);
    const ValueId moved = c.move_axis(reverses_first ? c.reversed(operands[0], 0) : operands[0],
                                      checked_axis(from, rank), checked_axis(to, rank));
    return std::vector{reverses_last ? c.reversed(moved, 0) : moved};
  })[0];
}

/// Loops along the first axis of each of `scanned`. `step` takes the states and a slice of each, and gives the states
/// and what is to be stacked.
std::vector<ValueId> scan_over(Builder& builder, Values states, Values scanned,
                               const std::function<std::vector<ValueId>(Nest&, Values, ValueId)>& step) {
  const ValueId count =
      compose_or_defer(builder, {scanned.begin(), scanned.end()}, 1, [](Builder& later, Values operands) {
        const Composer c(later);
        ValueId longest = c.extent(operands[0], 0);  // A shorter one then fails, where it would be passed over.
        for (ValueId each : operands.subspan(1)) longest = c.max(longest, c.extent(each, 0));
        return std::vector{longest};
      })[0];
  const auto slice = [](Builder& later, Values operands) {
    return std::vector{Composer(later).gather(operands[0], operands[1])};
  };
  return compose_loop(builder, count, kNoValue, states, [&](Nest& nest, Values inputs) {
    std::vector<ValueId> given(inputs.begin() + 2, inputs.end());
    for (ValueId each : scanned)
      given.push_back(compose_or_defer(nest.builder(), {nest.import(each), inputs[0]}, 1, slice)[0]);
    std::vector<ValueId> outputs = step(nest, given, inputs[0]);
    outputs.insert(outputs.begin(), inputs[1]);
    return outputs;
  });
}

/// Operator set 8 has a batch. It is scanned as one long sequence, whose
/// states start afresh with each member.
std::vector<ValueId> scan_batch(Call& call, Values states, std::vector<ValueId> scanned) {
  const ValueId lengths = call.extents(scanned[0], {0, 1});
  const auto merged = [&](ValueId x) {
    return call.reshape(x, call.join({call.size(x, 0, 2), call.extents(x, axis_range(2, call.rank(x)))}));
  };
  for (ValueId& each : scanned) each = merged(each);
  std::vector<ValueId> first;
  for (ValueId state : states) first.push_back(call.at(state, 0, 0));
  std::vector<ValueId> results = scan_over(call.builder(), first, scanned, [&](Nest& nest, Values given, ValueId step) {
    const Composer c(nest.builder());
    const ValueId length = c.at(nest.import(lengths), 0, 1);
    const ValueId is_first = c.equal(c.binary(BinaryKind::kMod, step, length), c.integer(0));
    std::vector<ValueId> inputs(given.begin(), given.end());
    for (size_t i = 0; i < states.size(); ++i)
      inputs[i] = c.select(is_first, c.gather(nest.import(states[i]), c.div(step, length)), inputs[i]);
    std::vector<ValueId> outputs = call.read_graph("body", nest, inputs, step);
    require(outputs.size() >= states.size(), "its body has too few outputs");
    const std::vector<ValueId> next(outputs.begin(), outputs.begin() + std::ssize(states));
    outputs.insert(outputs.begin(), next.begin(), next.end());
    return outputs;
  });
  results.erase(results.begin(), results.begin() + std::ssize(states));
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] =
        call.reshape(results[i], call.join({lengths, call.extents(results[i], axis_range(1, call.rank(results[i])))}));
    if (i < states.size()) results[i] = call.at(results[i], 1, -1);
  }
  return results;
}

ValueId scan(Call& call) {
  const Attributes& attributes = call.attributes();
  const bool has_batch = call.opset() < 9;
  require_support(!has_batch || !call.has_input(0), "sequence_lens is not supported");
  const std::vector<ValueId> inputs = call.inputs_from(has_batch ? 1 : 0);
  const int64_t count = attributes.integer("num_scan_inputs");
  require(count > 0 && count <= std::ssize(inputs), "it cannot scan ", count, " of ", inputs.size(), " inputs");
  const Values states = Values(inputs).first(inputs.size() - count);
  std::vector<ValueId> scanned(inputs.end() - count, inputs.end());
  const std::vector<int64_t> axes = entries(attributes, "scan_input_axes", count, 0);
  const std::vector<int64_t> directions =
      entries(attributes, has_batch ? "directions" : "scan_input_directions", count, 0);
  for (int64_t i = 0; i < count; ++i) {
    if (!has_batch) scanned[i] = reordered(call.builder(), scanned[i], axes[i], 0, false, directions[i] != 0);
    if (has_batch && directions[i] != 0) scanned[i] = call.reversed(scanned[i], 1);
  }
  if (has_batch) return call.set_outputs(scan_batch(call, states, std::move(scanned)));

  std::vector<ValueId> results =
      scan_over(call.builder(), states, scanned,
                [&](Nest& nest, Values given, ValueId step) { return call.read_graph("body", nest, given, step); });
  const std::span<ValueId> stacked = std::span(results).subspan(states.size());
  const std::vector<int64_t> places = entries(attributes, "scan_output_axes", stacked.size(), 0);
  const std::vector<int64_t> orders = entries(attributes, "scan_output_directions", stacked.size(), 0);
  for (size_t i = 0; i < stacked.size(); ++i)
    stacked[i] = reordered(call.builder(), stacked[i], 0, places[i], orders[i] != 0, false);
  return call.set_outputs(results);
}

ValueId sequence_map(Call& call) {
  const std::vector<ValueId> given = call.all_inputs();
  const std::vector<ValueId> empty(call.node().outputs.size(), call.emit(MakeList{}, {}));
  const auto member = [](Builder& later, Values operands) {
    const bool is_list = later.type(operands[0]).form == Form::kList;
    return std::vector{is_list ? later.add(ListAt{}, {operands[0], operands[1]}) : operands[0]};
  };
  const auto body = [&](Nest& nest, Values inputs) {
    std::vector<ValueId> members;
    members.reserve(given.size());
    for (ValueId each : given)
      members.push_back(compose_or_defer(nest.builder(), {nest.import(each), inputs[0]}, 1, member)[0]);
    std::vector<ValueId> outputs = call.read_graph("body", nest, members, inputs[0]);
    require(outputs.size() == empty.size(), "its body has ", outputs.size(), " outputs, not ", empty.size());
    for (size_t i = 0; i < outputs.size(); ++i)
      outputs[i] = nest.builder().add(ListInsert{}, {inputs[2 + i], outputs[i]});
    outputs.insert(outputs.begin(), inputs[1]);
    return outputs;
  };
  return call.set_outputs(compose_loop(call.builder(), call.emit(ListLength{}, {given[0]}), kNoValue, empty, body));
}

constexpr Operator kOperators[] = {
    {"If", 1, branch, "else_branch then_branch", nullptr, Trait::kAnyForm},
    {"Loop", kAnyCount, loop, "body", nullptr, Trait::kAnyForm},
    {"Scan", kAnyCount, scan,
     "body directions num_scan_inputs scan_input_axes scan_input_directions scan_output_axes scan_output_directions",
     nullptr, Trait::kAnyForm},
    {"SequenceMap", kAnyCount, sequence_map, "body", nullptr, Trait::kAnyForm},
};

}  // namespace

std::span<const Operator> control_operators() { return kOperators; }

}  // namespace sporeling::onnx
