#include "ir/ops/elementwise.h"
#include "passes/rules.h"
#include "passes/term.h"

namespace sporeling {
namespace {

constexpr UnaryFunction kHardSwish = {UnaryKind::kHardSwish, 1.0F / 6, 0.5F};

/// Whether `term` is clamp(x + 3, 0, 6).
bool is_shifted_relu6(Term term, Term x) {
  if (!term.inside(UnaryKind::kClamp).plus(3).is(x)) return false;
  const UnaryFunction& clamp = term.as<Unary>()->function;
  return clamp.alpha == 0 && clamp.beta == 6;
}

}  // namespace

ValueId fuse_swish(Builder& builder, ValueId value) {
  const Term root(builder.graph(), value);
  UnaryFunction function = kHardSwish;
  Term input = root.in_either_order(BinaryKind::kMul, [&](Term x, Term gate) {
    if (gate.inside(UnaryKind::kSigmoid).is(x)) {
      function = {UnaryKind::kSilu};
    } else if (gate.inside(UnaryKind::kHardSigmoid).is(x)) {
      function = gate.as<Unary>()->function;
      function.kind = UnaryKind::kHardSwish;
    } else if (!is_shifted_relu6(gate.times(1.0 / 6), x)) {
      return Term();
    }
    return x;
  });
  if (!input) {
    input = root.times(1.0 / 6).in_either_order(
        BinaryKind::kMul, [](Term x, Term gate) { return is_shifted_relu6(gate, x) ? x : Term(); });
  }
  return input ? builder.add(Unary{function}, {input.value()}) : kNoValue;
}

}  // namespace sporeling
