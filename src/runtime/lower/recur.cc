#include "ir/ops/recur.h"

#include <algorithm>

#include "runtime/lower/lower.h"
#include "runtime/split.h"

namespace sporeling {
namespace {

using enum BinaryKind;
using kernels::Rows;

/// Elementwise kernels on the states of some sequences.
struct Units {
  const kernels::Kernels& kernels;
  kernels::Extent extent;

  Rows gate(Rows gates, int index) const { return {gates.data + index * extent.columns, gates.step}; }
  void set(Rows result, Rows a, BinaryKind kind, Rows b) const {
    kernels.binary(kind, {{a.data, a.step}}, {{b.data, b.step}}, result, extent);
  }
  void set(Rows result, const UnaryFunction& function, Rows x, int64_t gates = 1) const {
    kernels.unary(function, {x.data, x.step}, result, {extent.rows, gates * extent.columns});
  }
};

/// `sums` has both the input's part and the hidden state's.
void step_lstm(const Units& units, Rows sums, float limit, Rows cell, Rows hidden) {
  const Rows candidate = units.gate(sums, 3);
  units.set(sums, {UnaryKind::kSigmoid}, sums, 3);
  units.set(candidate, {UnaryKind::kTanh}, candidate);
  units.set(candidate, candidate, kMul, units.gate(sums, 0));
  units.set(cell, cell, kMul, units.gate(sums, 2));
  units.set(cell, cell, kAdd, candidate);
  if (limit > 0) units.set(cell, {UnaryKind::kClamp, -limit, limit}, cell);
  units.set(hidden, {UnaryKind::kTanh}, cell);
  units.set(hidden, hidden, kMul, units.gate(sums, 1));
}

/// `sums` has the hidden state's part alone.
void step_gru(const Units& units, Rows sums, Rows given, Rows bias, Rows before, Rows hidden) {
  const Rows candidate = units.gate(sums, 2);
  for (int gate = 0; gate < 2; ++gate)
    units.set(units.gate(sums, gate), units.gate(sums, gate), kAdd, units.gate(given, gate));
  units.set(sums, {UnaryKind::kSigmoid}, sums, 2);
  units.set(candidate, candidate, kAdd, bias);
  units.set(candidate, candidate, kMul, units.gate(sums, 1));
  units.set(candidate, candidate, kAdd, units.gate(given, 2));
  units.set(candidate, {UnaryKind::kTanh}, candidate);
  units.set(hidden, before, kSub, candidate);
  units.set(hidden, hidden, kMul, units.gate(sums, 0));
  units.set(hidden, hidden, kAdd, candidate);
}

}  // namespace

bool lower_recur(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const auto* recur = node.op.as<Recur>();
  const std::optional<Packing> packing = Packing::of_weights(lowering.kernels(), lowering.graph(), node);
  if (recur == nullptr || !packing) return false;
  const PackedWeights weights = lowering.packed(node.operands[1], *packing);
  const View gates = lowering.read(node.operands[0], Layout::loose({0, 1, 2}));
  const View states = lowering.allocate(node.type, {0, 1, 2});
  lowering.define(value, states);
  const int64_t steps = gates.shape[0];
  const bool is_lstm = recur->cell == Recur::Cell::kLstm;
  const Shape one_state = {1, states.shape[1], states.shape[2]};
  const View last = is_lstm ? lowering.view(node.operands[3]) : lowering.hold(Tensor::zeros({DType::kF32, {}}));
  lowering.copy(lowering.view(node.operands[2]).broadcast_to(one_state), states.sliced(0, 0, 1));
  lowering.copy(last.broadcast_to(one_state), states.sliced(0, steps + 1, 1));
  const Address bias = is_lstm ? Address() : lowering.read(node.operands[3], Layout::dense(1)).address;
  const View sums = lowering.allocate({DType::kF32, gates.shape.slice(1, 3)}, {0, 1});

  const double flops = lowering.flops(value);
  StepNeeds needs = {concat(is_lstm ? "lstm " : "gru ", gates.shape),
                     {gates.address, weights.address, states.address, bias, sums.address},
                     flops,
                     weights.packing.scratch_floats()};
  lowering.emit(std::move(needs), [=, limit = recur->cell_limit, &kernels = lowering.kernels()](const Frame& frame) {
    split(frame.team, flops / 2, gates.shape[1], [&](kernels::Range part, int member) {
      const auto rows_of = [&](const View& view, int64_t step) {
        return Rows{frame.floats(view.address) + step * view.strides[0] + part.begin * view.strides[1],
                    view.strides[1]};
      };
      const Units units{kernels, {part.size(), states.shape[2]}};
      const Rows own_sums = {frame.write(Matrix(sums))[part.begin], sums.strides[0]};
      for (int64_t step = 0; step < steps; ++step) {
        const Rows given = rows_of(gates, step);
        const Rows before = rows_of(states, step);
        weights.packing.multiply({.a = {before.data, before.step, states.shape[2]},
                                  .c = own_sums,
                                  .extent = {part.size(), gates.shape[2]},
                                  .epilogue = {.residual = {is_lstm ? given.data : nullptr, given.step}}},
                                 frame.floats(weights.address), 0, 0, frame.scratch(member));
        if (is_lstm) {
          step_lstm(units, own_sums, limit, rows_of(states, steps + 1), rows_of(states, step + 1));
        } else {
          step_gru(units, own_sums, given, {frame.floats(bias), 0}, before, rows_of(states, step + 1));
        }
      }
    });
  });
  return true;
}

}  // namespace sporeling
