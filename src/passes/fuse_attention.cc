#include <cmath>

#include "ir/ops/elementwise.h"
#include "ir/ops/products.h"
#include "ir/ops/reductions.h"
#include "passes/rules.h"
#include "passes/term.h"

namespace sporeling {
namespace {

using enum BinaryKind;

bool is_plain_product(Term term) { return term.as<MatMul>() != nullptr && !term.as<MatMul>()->transpose_b; }

/// x from `x * number` or `x / number`, with `scale` multiplied to match. Anything else comes back as it is.
Term without_scale(Term term, double& scale) {
  const bool divides = static_cast<bool>(term.left(kDiv));
  const std::optional<double> number = term.right(divides ? kDiv : kMul).number();
  // Only moderate factors can move across a product without overflowing anything.
  if (!number || !(std::abs(*number) > 1e-4 && std::abs(*number) < 1e4) || term.operand(0).rank() != term.rank()) {
    return term;
  }
  scale = divides ? scale / *number : scale * *number;
  return term.operand(0);
}

/// p from `isnan(p) ? 0 : p`.
Term without_nan_guard(Term term) {
  if (term.as<Select>() == nullptr || term.operand(1).number() != 0) return {};
  return term.operand(0).inside(UnaryKind::kIsNan).is(term.operand(2)) ? term.operand(2) : Term();
}

}  // namespace

ValueId fuse_attention(Builder& builder, ValueId value) {
  const Term root(builder.graph(), value);
  if (!is_plain_product(root)) return kNoValue;
  const Term guarded = without_nan_guard(root.operand(0));
  const Term probabilities = guarded ? guarded : root.operand(0);
  const auto* softmax = probabilities.as<Softmax>();
  if (softmax == nullptr || softmax->logarithm || softmax->axis != probabilities.rank() - 1) return kNoValue;

  const Term logits = probabilities.operand(0);
  double scale = 1;
  const Term mask = logits.in_either_order(kAdd, [](Term scores, Term added) {
    double ignored = 1;
    return is_plain_product(without_scale(scores, ignored)) ? added : Term();
  });
  const Term scores = without_scale(mask ? logits.besides(kAdd, mask) : logits, scale);
  if (!is_plain_product(scores) || scores.node().type.shape != logits.node().type.shape) return kNoValue;

  for (const Term product : {scores, root}) {
    // No kernel takes an empty operand, and the parts' own evaluation needs no memory.
    if (product.operand(1).node().type.shape.contains(0)) return kNoValue;
  }

  std::vector<ValueId> operands = {without_scale(scores.operand(0), scale).value(),
                                   without_scale(scores.operand(1), scale).value(), root.operand(1).value()};
  operands.push_back(builder.scalar(DType::kF32, scale));
  if (mask) operands.push_back(mask.value());
  return builder.add(Attention{.nan_as_zero = static_cast<bool>(guarded)}, std::move(operands));
}

}  // namespace sporeling
