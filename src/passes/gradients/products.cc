#include "ir/ops/products.h"

#include "ir/ops/gradients.h"
#include "passes/gradients/backward.h"

namespace sporeling::gradients {
namespace {

/// The gradient of the right side, as it is stored.
ValueId of_right(Backward& b, bool is_transposed) {
  const Shape shape = b.shape(b.operand(1));
  ValueId a = b.recalled(0);
  ValueId dy = b.dy();
  if (element_count(shape.slice(0, shape.rank() - 2)) == 1) {
    // One matrix serves every row, so its gradient sums over them all.
    for (ValueId* each : {&a, &dy})
      *each = b.reshaped(*each, {element_count(b.shape(*each).slice(0, b.rank(*each) - 1)), b.shape(*each).back()});
    return b.reshaped(b.emit(FilterGradient{}, is_transposed ? std::vector{dy, a} : std::vector{a, dy}), shape);
  }
  // The side that is turned is copied, so it is the narrower.
  const bool turns_dy = b.shape(dy).back() < b.shape(a).back();
  const ValueId product = turns_dy ? b.matmul(b.turned(dy), a) : b.matmul(b.turned(a), dy);
  return turns_dy == is_transposed ? product : b.turned(product);
}

/// The probabilities are the largest values in a transformer, so they are computed again and not kept.
ValueId spelt_out(const Backward& b, const Attention& attention, std::span<const ValueId> in) {
  ValueId scores = b.matmul(b.mul(in[0], b.as_scalar(in[3])), in[1]);
  if (in.size() > 4) scores = b.add(scores, in[4]);
  if (!attention.nan_as_zero) return b.matmul(b.softmax(scores, b.rank(scores) - 1), in[2]);
  // A row that is wholly masked has no result and no gradient. Any finite scores serve for it.
  const int last = b.rank(scores) - 1;
  const ValueId lowest = b.scalar_like(scores, std::numeric_limits<float>::lowest());
  const ValueId is_live = b.less(b.scalar_like(scores, -INFINITY), b.reduce(ReduceKind::kMax, scores, {last}));
  return b.masked(is_live, b.matmul(b.softmax(b.max(scores, lowest), last), in[2]));
}

}  // namespace

bool product_rule(Backward& b) {
  if (const auto* attention = b.as<Attention>()) {
    b.through([&](std::span<const ValueId> operands) { return spelt_out(b, *attention, operands); });
    return true;
  }
  const auto* product = b.as<MatMul>();
  if (product == nullptr) return false;
  b.give(1, [&] { return of_right(b, product->transpose_b); });
  b.give(0, [&] { return b.emit(MatMul{!product->transpose_b}, {b.dy(), b.recalled(1)}); });
  return true;
}

}  // namespace sporeling::gradients
