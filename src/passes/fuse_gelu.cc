#include <numbers>

#include "ir/ops/elementwise.h"
#include "passes/rules.h"
#include "passes/term.h"

namespace sporeling {
namespace {

using enum BinaryKind;

/// Whether `term` is 1 + erf(x / sqrt(2)).
bool is_exact_gate(Term term, Term x) {
  return term.plus(1).inside(UnaryKind::kErf).times(1 / std::numbers::sqrt2).is(x);
}

/// Whether `term` is 1 + tanh(sqrt(2 / pi) (x + 0.044715 x x x)).
bool is_tanh_gate(Term term, Term x) {
  const Term sum = term.plus(1).inside(UnaryKind::kTanh).times(std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
  return sum.besides(kAdd, x).times(0.044715).besides(kMul, x).besides(kMul, x).is(x);
}

/// x, from the product of x, its gate and one half, whichever two come first.
Term gated_input(Term root, bool (*is_gate)(Term, Term)) {
  const auto gated = [&](Term x, Term gate) { return is_gate(gate, x) ? x : Term(); };
  if (const Term x = root.times(0.5).in_either_order(kMul, gated)) return x;
  return root.in_either_order(kMul, [&](Term a, Term b) {
    const Term x = gated(a.times(0.5), b);
    return x ? x : gated(a, b.times(0.5));
  });
}

}  // namespace

ValueId fuse_gelu(Builder& builder, ValueId value) {
  const Term root(builder.graph(), value);
  if (const Term x = gated_input(root, is_exact_gate)) return builder.add(Unary{{UnaryKind::kGelu}}, {x.value()});
  if (const Term x = gated_input(root, is_tanh_gate)) return builder.add(Unary{{UnaryKind::kGeluTanh}}, {x.value()});
  return kNoValue;
}

}  // namespace sporeling
