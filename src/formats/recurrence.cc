#include "formats/recurrence.h"

#include <algorithm>

#include "formats/nesting.h"
#include "ir/ops/recur.h"
#include "ir/ops/reductions.h"

namespace sporeling {
namespace {

using Cell = RecurrentLayer::Cell;

bool suits_primitive(const RecurrentLayer& layer) {
  return layer.cell != Cell::kPlain && std::count(layer.activations.begin(), layer.activations.end(), nullptr) == 3 &&
         layer.gate_limit <= 0 && layer.lengths == kNoValue && !layer.resets_first && !layer.couples_gates &&
         layer.peepholes == kNoValue && layer.norm_scales == kNoValue && !layer.projection &&
         layer.hidden_retention == 0 && layer.cell_retention == 0;
}

/// One step, inside the loop.
class Step : Composer {
 public:
  Step(Nest& nest, const RecurrentLayer& layer, ValueId step)
      : Composer(nest.builder()), nest_(nest), layer_(layer), given_(gather(nest.import(layer.gates), step)) {}

  ValueId plain(ValueId hidden) const { return activate(1, add(given_, product(hidden))); }

  ValueId gru(ValueId hidden) const {
    const ValueId products = product(hidden);
    const auto opening = [&](int gate) {
      return activate(0, add(part(given_, 1, gate, 3), part(products, 1, gate, 3)));
    };
    const ValueId bias = nest_.import(layer_.other);
    const ValueId recalled = layer_.resets_first ? add(part(product(mul(opening(1), hidden)), 1, 2, 3), bias)
                                                 : mul(opening(1), add(part(products, 1, 2, 3), bias));
    const ValueId candidate = activate(1, add(part(given_, 1, 2, 3), recalled));
    return add(candidate, mul(opening(0), sub(hidden, candidate)));
  }

  /// Updates `cell`.
  ValueId lstm(ValueId hidden, ValueId& cell) const {
    const ValueId sums = add(given_, product(hidden));
    const auto gate = [&](int index) {
      const auto row_of = [&](ValueId rows) { return at(nest_.import(rows), 0, index); };
      ValueId sum = part(sums, 1, index, 4);
      if (layer_.peepholes != kNoValue && index < 3) sum = add(sum, mul(cell, row_of(layer_.peepholes)));
      if (layer_.norm_scales != kNoValue) {
        sum = add(mul(emit(Normalize{1, 1e-8F}, {sum}), row_of(layer_.norm_scales)), row_of(layer_.norm_shifts));
      }
      return activate(index < 3 ? 0 : 1, sum);
    };
    const ValueId input = gate(0);
    const ValueId forget = layer_.couples_gates ? sub(scalar_like(input, 1), input) : gate(2);
    cell = limited(add(mul(forget, cell), mul(input, gate(3))), layer_.cell_limit);
    const ValueId output = mul(gate(1), activate(2, cell));
    return layer_.projection ? layer_.projection(nest_, output) : output;
  }

 private:
  ValueId product(ValueId hidden) const { return matmul_transposed(hidden, nest_.import(layer_.weights)); }
  ValueId limited(ValueId x, float limit) const { return limit > 0 ? unary(UnaryKind::kClamp, x, -limit, limit) : x; }
  ValueId activate(int which, ValueId x) const {
    if (which < 2) x = limited(x, layer_.gate_limit);
    if (layer_.activations[which]) return layer_.activations[which](*this, x);
    return unary(which == 0 ? UnaryKind::kSigmoid : UnaryKind::kTanh, x);
  }

  Nest& nest_;
  const RecurrentLayer& layer_;
  ValueId given_;
};

}  // namespace

RecurrentResults compose_recurrence_as_loop(const Composer& outer, const RecurrentLayer& layer) {
  std::vector<ValueId> states = {layer.hidden};
  if (layer.cell == Cell::kLstm) states.push_back(layer.other);
  const ValueId steps = outer.as_scalar(outer.extent(layer.gates, 0));
  const auto body = [&](Nest& nest, std::span<const ValueId> inputs) {
    const Composer c(nest.builder());
    const ValueId index = layer.is_reversed ? c.sub(c.shifted(nest.import(steps), -1), inputs[0]) : inputs[0];
    const Step step(nest, layer, index);
    std::vector<ValueId> outputs(inputs.begin() + 1, inputs.end());
    switch (layer.cell) {
      case Cell::kPlain: outputs[1] = step.plain(inputs[2]); break;
      case Cell::kGru: outputs[1] = step.gru(inputs[2]); break;
      case Cell::kLstm: outputs[1] = step.lstm(inputs[2], outputs[2]); break;
    }
    outputs.push_back(outputs[1]);
    for (size_t i = 1; i <= states.size(); ++i) {
      const float kept = i == 1 ? layer.hidden_retention : layer.cell_retention;
      if (kept != 0) outputs[i] = c.add(c.scaled(inputs[1 + i], kept), c.scaled(outputs[i], 1 - kept));
    }
    if (layer.lengths == kNoValue) return outputs;
    const ValueId is_live = c.unsqueeze(c.less(index, c.cast(nest.import(layer.lengths), DType::kI64)), {1});
    for (size_t i = 1; i < outputs.size(); ++i) {
      outputs[i] = c.select(is_live, outputs[i], i + 1 < outputs.size() ? inputs[1 + i] : c.scalar_like(outputs[i], 0));
    }
    return outputs;
  };
  const std::vector<ValueId> results = compose_loop(outer.builder(), steps, kNoValue, states, body);
  // With no steps the loop cannot tell the other extents.
  const ValueId sequence =
      outer.reshape(results.back(), outer.join({outer.extent(layer.gates, 0), outer.shape_of(layer.hidden)}));
  return {layer.is_reversed ? outer.reversed(sequence, 0) : sequence, results[0], results[states.size() - 1]};
}

RecurrentResults compose_recurrence(const Composer& composer, const RecurrentLayer& layer) {
  if (!suits_primitive(layer)) return compose_recurrence_as_loop(composer, layer);
  const auto in_order = [&](ValueId x) { return layer.is_reversed ? composer.reversed(x, 0) : x; };
  const Recur recur{layer.cell == Cell::kLstm ? Recur::Cell::kLstm : Recur::Cell::kGru, layer.cell_limit};
  const ValueId states = composer.emit(recur, {in_order(layer.gates), layer.weights, layer.hidden, layer.other});
  return {in_order(composer.slice(states, 0, 1, -1)), composer.at(states, 0, -2), composer.at(states, 0, -1)};
}

}  // namespace sporeling
