#include <algorithm>
#include <array>

#include "formats/nesting.h"
#include "formats/recurrence.h"
#include "formats/tflite/operator_table.h"
#include "formats/tflite/quantized.h"
#include "ir/ops/elementwise.h"

namespace sporeling::tflite {
namespace {

/// The first input as [steps, batch, features]. With two axes it is one step.
ValueId steps_of(const Call& call) {
  if (call.rank(call.input(0)) == 2) return call.unsqueeze(call.input(0), {0});
  return call.move_axis(call.input(0, 3), call.options().flag("time_major") ? 0 : 1, 0);
}

ValueId as_output(const Call& call, ValueId sequence) {
  if (call.rank(call.input(0)) == 2) return call.squeeze(sequence, {0});
  return call.move_axis(sequence, 0, call.options().flag("time_major") ? 0 : 1);
}

/// Null for tanh.
RecurrentLayer::Activation cell_activation(const Call& call) {
  const std::optional<UnaryFunction> function = activation_of(call.options().integer("activation"));
  if (function && function->kind == UnaryKind::kTanh) return nullptr;
  return [function](const Composer& c, ValueId x) { return function ? c.emit(Unary{*function}, {x}) : x; };
}

ValueId state_of(const Call& call, size_t index, ValueId x) {
  return call.reshape(call.input(index), call.join({call.extent(x, 1), call.integers({-1})}));
}

void keep_state(Call& call, size_t index, ValueId state) {
  call.update(index, call.reshape(state, call.shape_of(call.input(index))));
}

/// Where the inputs of one direction of an LSTM are.
struct LstmInputs {
  size_t weights;
  size_t hidden;
  size_t norms = SIZE_MAX / 2;
};

/// The inputs from `first` on, one for each gate in the file's order, in the primitive's. Without an input gate, that
/// is one minus the forget gate, which is the forget gate of the negated sum.
std::vector<ValueId> by_gate(const Call& call, size_t first, bool has_candidate, double input_sign = -1) {
  const ValueId forget = call.real_input(first + 1);
  std::vector<ValueId> gates = {call.has_input(first) ? call.real_input(first) : call.scaled(forget, input_sign),
                                call.real_input(first + (has_candidate ? 3 : 2)), forget};
  if (has_candidate) gates.push_back(call.real_input(first + 2));
  return gates;
}

/// An integer LSTM is computed in floats, but saturates where the integers do, and rounds its hidden state as they do.
void follow_integers(const Call& call, const LstmInputs& inputs, RecurrentLayer& layer) {
  require_support(layer.peepholes == kNoValue && layer.norm_scales == kNoValue && !layer.projection,
                  "an integer LSTM with peepholes, layer norm or a projection is not supported");
  constexpr float kGateLimit = 8;
  layer.gates = call.unary(UnaryKind::kClamp, layer.gates, -kGateLimit, kGateLimit);
  layer.gate_limit = kGateLimit;
  const auto widest = static_cast<float>(INT16_MAX * call.input_info(inputs.hidden + 1).scale());
  layer.cell_limit = layer.cell_limit > 0 ? std::min(layer.cell_limit, widest) : widest;
  layer.projection = [&info = call.input_info(inputs.hidden)](Nest& nest, ValueId x) {
    const Composer c(nest.builder());
    return dequantize(c, quantize(c, x, info), info);
  };
}

ValueId lstm_direction(Call& call, const LstmInputs& inputs, bool is_reversed) {
  const ValueId x = steps_of(call);
  const size_t first = inputs.weights;
  RecurrentLayer layer{.gates = call.matmul_transposed(x, call.join(by_gate(call, first, true))),
                       .weights = call.join(by_gate(call, first + 4, true)),
                       .hidden = state_of(call, inputs.hidden, x),
                       .other = state_of(call, inputs.hidden + 1, x),
                       .is_reversed = is_reversed,
                       .cell_limit = static_cast<float>(call.options().real("cell_clip")),
                       .activations = {nullptr, cell_activation(call), cell_activation(call)}};
  if (call.has_input(first + 9)) layer.peepholes = call.stack(by_gate(call, first + 8, false), 0);
  if (call.has_input(inputs.norms + 1)) {
    layer.norm_scales = call.stack(by_gate(call, inputs.norms, true, 1), 0);
    layer.norm_shifts = call.stack(by_gate(call, first + 11, true), 0);
  } else {
    layer.gates = call.add(layer.gates, call.join(by_gate(call, first + 11, true)));
  }
  if (call.has_input(first + 15)) {
    layer.projection = [&](Nest& nest, ValueId output) {
      const Composer c(nest.builder());
      ValueId y = c.matmul_transposed(output, nest.import(call.input(first + 15)));
      if (call.has_input(first + 16)) y = c.add(y, nest.import(call.input(first + 16)));
      const auto limit = static_cast<float>(call.options().real("proj_clip"));
      return limit > 0 ? c.unary(UnaryKind::kClamp, y, -limit, limit) : y;
    };
  }
  if (call.input_info(0).is_quantized()) follow_integers(call, inputs, layer);
  const RecurrentResults results = compose_recurrence(call, layer);
  keep_state(call, inputs.hidden, results.hidden);
  keep_state(call, inputs.hidden + 1, results.cell);
  return as_output(call, results.sequence);
}

ValueId lstm(Call& call) { return lstm_direction(call, {1, 18, 20}, false); }

ValueId bidirectional_lstm(Call& call) {
  constexpr size_t kAuxiliaryInput = 39;
  require_support(!call.has_input(kAuxiliaryInput), "an auxiliary input is not supported");
  const std::array outputs = {lstm_direction(call, {1, 35}, false), lstm_direction(call, {18, 37}, true)};
  return call.options().flag("merge_outputs") ? call.concatenate({outputs[0], outputs[1]}, 2)
                                              : call.set_outputs(outputs);
}

ValueId rnn(Call& call) {
  const ValueId x = steps_of(call);
  const RecurrentResults results =
      compose_recurrence(call, {.cell = RecurrentLayer::Cell::kPlain,
                                .gates = call.add(call.matmul_transposed(x, call.input(1)), call.input(3)),
                                .weights = call.input(2),
                                .hidden = state_of(call, 4, x),
                                .activations = {nullptr, cell_activation(call)}});
  keep_state(call, 4, results.hidden);
  return as_output(call, results.sequence);
}

/// Each filter remembers its latest responses, and each unit sums "rank" filters over that memory.
ValueId svdf(Call& call) {
  const ValueId x = call.input(0, 2);
  const ValueId past = call.reshape(call.input(4), call.join({call.extent(x, 0), call.shape_of(call.input(2, 2))}));
  const ValueId latest = call.unsqueeze(call.matmul_transposed(x, call.input(1, 2)), {2});
  const ValueId memory = call.concatenate({call.slice(past, 2, 1, INT64_MAX), latest}, 2);
  keep_state(call, 4, memory);
  const ValueId responses = call.regroup(call.reduce(ReduceKind::kSum, call.mul(memory, call.input(2)), {2}),
                                         {0, -1, call.options().integer("rank")});
  const ValueId sums = call.squeeze(call.reduce(ReduceKind::kSum, responses, {2}), {2});
  return call.activated(call.has_input(3) ? call.add(sums, call.real_input(3)) : sums);
}

constexpr Operator kOperators[] = {
    {52, "BIDIRECTIONAL_SEQUENCE_LSTM", as_reals<bidirectional_lstm>, 69,
     "activation:b cell_clip:f proj_clip:f merge_outputs:b time_major:b=1 asymmetric_quantize_inputs:-"},
    {16, "LSTM", as_reals<lstm>, 14, "activation:b cell_clip:f proj_clip:f kernel_type:! asymmetric_quantize_inputs:-"},
    {24, "RNN", as_reals<rnn>, 7, "activation:b asymmetric_quantize_inputs:-"},
    {27, "SVDF", as_reals<svdf>, 6, "rank:i activation:b asymmetric_quantize_inputs:-"},
    {44, "UNIDIRECTIONAL_SEQUENCE_LSTM", as_reals<lstm>, 71,
     "activation:b cell_clip:f proj_clip:f time_major:b asymmetric_quantize_inputs:- diagonal_recurrent_tensors:!"},
    {35, "UNIDIRECTIONAL_SEQUENCE_RNN", as_reals<rnn>, 31, "time_major:b activation:b asymmetric_quantize_inputs:-"},
};

}  // namespace

std::span<const Operator> recurrent_operators() { return kOperators; }

}  // namespace sporeling::tflite
