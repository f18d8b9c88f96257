#include "runtime/phased_run.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "ir/elements.h"
#include "ir/ops/lists.h"

namespace sporeling {
namespace {

/// With no items, the extents that only an iteration could tell are zero.
Tensor stack(Values items, TensorType type) {
  if (!items.empty()) return ListJoin{.is_new_axis = true}.join(items);
  if (type.form != Form::kTensor) type = {type.dtype, {}};
  std::replace(type.shape.begin(), type.shape.end(), kDynamic, int64_t{0});
  type.shape.insert(0, 0);
  return Tensor(type);
}

int64_t only_element(const Value& value) {
  const Tensor& tensor = value.tensor();
  require(tensor.count() == 1, "a loop's count and condition must be one element each, not ", tensor.type());
  return load<int64_t>(tensor, 0);
}

/// Whether only its count can end it.
bool always_goes_on(const Graph& body) {
  const ValueId goes_on = body.outputs[0].value;
  return goes_on == body.inputs[1].value ||
         (body[goes_on].is_constant() && only_element(body[goes_on].value->tensor()) != 0);
}

}  // namespace

std::vector<Value> PhasedRun::run(std::shared_ptr<const Phase> phase, std::vector<Value> inputs) {
  while (true) {
    std::vector<Value> outputs = run_plan(phase, inputs);
    if (!phase->open) return outputs;
    inputs.insert(inputs.end(), outputs.begin(), outputs.end());
    inputs = run_open(*phase->open, inputs);
    if (phase->rest.empty()) return inputs;
    for (const Routine& routine : std::span(phase->rest).first(phase->rest.size() - 1)) {
      inputs = run(program_.later_phase(routine, inputs, purpose_), inputs);
    }
    phase = program_.later_phase(phase->rest.back(), inputs, purpose_);
  }
}

std::vector<Value> PhasedRun::run_plan(const std::shared_ptr<const Phase>& phase, Values inputs) {
  executor_.bind(phase);
  for (const Tensor& constant : phase->plan.constants) {
    if (constant.dtype() == DType::kString) string_owners_.emplace_back(constant);
  }
  auto port = executor_.ports().begin();
  for (const Value& input : inputs) *port++ = input.type().form == Form::kTensor ? input.tensor().bytes() : nullptr;
  std::vector<Value> outputs;
  outputs.reserve(phase->plan.output_types.size());
  for (const TensorType& type : phase->plan.output_types) *port++ = outputs.emplace_back(Tensor(type)).tensor().bytes();
  executor_.run(context_);
  return outputs;
}

std::vector<Value> PhasedRun::run_open(const Graph& graph, Values inputs) {
  std::vector<Value> values(graph.nodes.size());
  for (size_t i = 0; i < inputs.size(); ++i) values[graph.inputs[i].value] = inputs[i];
  for (size_t value = 0; value < values.size(); ++value) {
    const Node& node = graph.nodes[value];
    if (node.is_constant()) keep_strings(values[value] = node.value->tensor());
    if (!node.op) continue;
    std::vector<Value> operands;
    operands.reserve(node.operands.size());
    for (ValueId operand : node.operands) operands.push_back(values[operand]);
    try {
      const auto* loop = node.op.as<Loop>();
      values[value] = loop != nullptr ? run_loop(*loop, std::move(operands)) : node.op.compute(operands);
    } catch (const Error& error) {
      fail_at(context_.source, node.origin, error);
    }
    keep_strings(values[value]);
  }
  std::vector<Value> outputs;
  outputs.reserve(graph.outputs.size());
  for (const Port& output : graph.outputs) outputs.push_back(values[output.value]);
  return outputs;
}

Value PhasedRun::run_loop(const Loop& loop, std::vector<Value> operands) {
  const Routine routine{loop.body};
  const auto first_stacked = static_cast<ptrdiff_t>(1 + loop.carried);
  std::vector<CountedVector<Value>> stacks(loop.body->outputs.size() - first_stacked);
  const int64_t most = only_element(operands[0]);
  const Tensor goes_on = Tensor::copy_of({DType::kBool, {}}, "\1");
  for (int64_t iteration = 0; iteration < most && only_element(operands[1]) != 0; ++iteration) {
    if (iteration == 0 && always_goes_on(*loop.body))
      check_limit(Limit::kLoopIterations, most,
                  most == INT64_MAX ? "the loop never ends" : concat("the loop has ", most, " iterations"));
    check_limit(Limit::kLoopIterations, ++iterations_, "the run's loops go on for too long");
    operands[0] = Tensor::copy_of({DType::kI64, {}}, &iteration);
    operands[1] = goes_on;
    const std::vector<Value> outputs = run(program_.later_phase(routine, operands, purpose_), operands);
    std::copy(outputs.begin(), outputs.begin() + first_stacked, operands.begin() + 1);
    for (size_t i = 0; i < stacks.size(); ++i) stacks[i].push_back(outputs[first_stacked + i]);
  }
  std::vector<Value> results(operands.begin() + Loop::kFirstCarried, operands.begin() + 1 + first_stacked);
  for (size_t i = 0; i < stacks.size(); ++i) {
    results.emplace_back(stack(stacks[i], (*loop.body)[loop.body->outputs[first_stacked + i].value].type));
  }
  return Value(results);
}

void PhasedRun::keep_strings(const Value& value) {
  if (value.type().dtype == DType::kString) string_owners_.push_back(value);
}

}  // namespace sporeling
