// Back-propagation through time. The forward pass keeps only the hidden states, from which the gates of all steps come
// in one product. What is left for each step is one product and a few multiplies.

#include "ir/ops/gradients.h"
#include "ir/ops/recur.h"
#include "passes/gradients/backward.h"

namespace sporeling::gradients {
namespace {

using enum UnaryKind;
using Values = std::vector<ValueId>;

class Sequence {
 public:
  explicit Sequence(Backward& b)
      : b_(b),
        steps_(b.shape(b.operand(0))[0]),
        before_(b.slice(b.result(), 0, 0, steps_)),
        sums_(b.matmul_transposed(before_, b.operand(1))) {}

  void lstm(float limit) {
    Backward& b = b_;
    const ValueId sums = b.add(sums_, b.operand(0));
    const ValueId input = b.unary(kSigmoid, gate(sums, 0));
    const ValueId output = b.unary(kSigmoid, gate(sums, 1));
    const ValueId forget = b.unary(kSigmoid, gate(sums, 2));
    const ValueId candidate = b.unary(kTanh, gate(sums, 3));
    const ValueId added = b.mul(input, candidate);
    Values cells = {b.repeated(b.operand(3), b.shape(at(b.dy(), 0)))};
    for (int64_t t = 0; t < steps_; ++t) {
      const ValueId fresh = at(added, t);
      const ValueId cell = b.add(b.mul(cells.back(), at(forget, t)), fresh);
      cells.push_back(limit > 0 ? b.unary(kClamp, cell, -limit, limit) : cell);
    }
    const ValueId all = b.stack(cells, 0);
    const ValueId squashed = b.unary(kTanh, b.slice(all, 0, 1, steps_ + 1));
    const ValueId to_cell = b.mul(b.from_one(b.square(squashed)), output);
    const Values slopes = {b.mul(bell(input), candidate), b.mul(bell(output), squashed),
                           b.mul(bell(forget), b.slice(all, 0, 0, steps_)),
                           b.mul(b.from_one(b.square(candidate)), input)};
    ValueId hidden = at(b.dy(), steps_);
    ValueId cell = at(b.dy(), steps_ + 1);
    Values gates(steps_);
    for (int64_t t = steps_; t-- > 0;) {
      cell = b.add(b.mul(hidden, at(to_cell, t)), cell);
      if (limit > 0) cell = b.emit(ActivationGradient{{kClamp, -limit, limit}}, {cell, cells[t + 1]});
      Values parts;
      for (size_t i = 0; i < slopes.size(); ++i) parts.push_back(b.mul(i == 1 ? hidden : cell, at(slopes[i], t)));
      gates[t] = b.concatenate(parts, 1);
      cell = b.mul(cell, at(forget, t));
      hidden = earlier(gates[t], at(b.dy(), t));
    }
    const ValueId stacked = b.stack(gates, 0);
    finish(stacked, stacked, hidden, cell);
  }

  void gru() {
    Backward& b = b_;
    const ValueId both = b.unary(kSigmoid, b.add(sums_, b.operand(0)));
    const ValueId update = gate(both, 0);
    const ValueId reset = gate(both, 1);
    const ValueId inner = b.add(gate(sums_, 2), b.operand(3));
    const ValueId given = gate(b.operand(0), 2);
    const ValueId candidate = b.unary(kTanh, b.add(b.mul(reset, inner), given));
    const ValueId fresh = b.from_one(update);
    const ValueId to_candidate = b.mul(b.from_one(b.square(candidate)), fresh);
    const ValueId change = b.sub(before_, candidate);
    Values slopes = {b.mul(bell(update), change), b.mul(b.mul(bell(reset), inner), to_candidate),
                     b.mul(to_candidate, reset)};
    const ValueId to_sums = b.stack(slopes, 2);
    slopes[2] = to_candidate;
    const Shape shape = b.shape(sums_);
    ValueId hidden = at(b.dy(), steps_);
    Values hiddens(steps_);
    for (int64_t t = steps_; t-- > 0;) {
      hiddens[t] = b.unsqueeze(hidden, {1});
      const ValueId sums = b.reshaped(b.mul(at(to_sums, t), hiddens[t]), shape.slice(1, 3));
      const ValueId direct = at(b.dy(), t);
      hidden = earlier(sums, b.add(b.mul(hidden, at(update, t)), direct));
    }
    const ValueId all = b.stack(hiddens, 0);
    const ValueId sums = b.reshaped(b.mul(to_sums, all), shape);
    finish(b.reshaped(b.mul(b.stack(slopes, 2), all), shape), sums, hidden, gate(sums, 2));
  }

 private:
  ValueId at(ValueId all, int64_t step) const { return b_.at(all, 0, step); }
  ValueId gate(ValueId all, int64_t index) const { return b_.part(all, 2, index, b_.as<Recur>()->gates()); }
  /// A sigmoid's slope, from its result.
  ValueId bell(ValueId y) const { return b_.mul(b_.from_one(y), y); }
  /// The gradient of the hidden state before a step.
  ValueId earlier(ValueId sums, ValueId rest) const { return b_.add(b_.matmul(sums, b_.operand(1)), rest); }

  void finish(ValueId gates, ValueId sums, ValueId hidden, ValueId other) {
    const auto rows = [&](ValueId x) { return b_.reshaped(x, {steps_ * b_.shape(x)[1], b_.shape(x)[2]}); };
    b_.give(0, [&] { return gates; });
    b_.give(1, [&] { return b_.emit(FilterGradient{}, {rows(sums), rows(before_)}); });
    b_.give(2, [&] { return hidden; });
    b_.give(3, [&] { return other; });
  }

  Backward& b_;
  int64_t steps_;
  ValueId before_;
  ValueId sums_;
};

}  // namespace

bool recurrence_rule(Backward& b) {
  const auto* recur = b.as<Recur>();
  if (recur == nullptr || b.shape(b.operand(0))[0] == 0) return false;
  Sequence sequence(b);
  recur->cell == Recur::Cell::kLstm ? sequence.lstm(recur->cell_limit) : sequence.gru();
  return true;
}

}  // namespace sporeling::gradients
