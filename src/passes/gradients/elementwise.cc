#include "ir/ops/elementwise.h"

#include <numbers>

#include "ir/ops/gradients.h"
#include "ir/ops/training.h"
#include "passes/gradients/backward.h"

namespace sporeling::gradients {
namespace {

using enum UnaryKind;

/// Where it can, this reads the result and not x, which then need not be kept and can be fused away.
ValueId unary_gradient(Backward& b, const UnaryFunction& function) {
  const ValueId dy = b.dy();
  const auto x = [&] { return b.recalled(0); };
  const auto y = [&] { return b.recall(b.result()); };
  const auto over_root = [&](ValueId inside) { return b.div(dy, b.unary(kSqrt, inside)); };
  switch (function.kind) {
    case kAbs: return b.mul(b.unary(kSign, x()), dy);
    case kNeg: return b.negative(dy);
    case kSqrt: return b.scaled(b.div(dy, y()), 0.5);
    case kReciprocal: return b.negative(b.mul(b.square(y()), dy));
    case kExp: return b.mul(dy, y());
    case kLog: return b.div(dy, x());
    case kSin: return b.mul(b.unary(kCos, x()), dy);
    case kCos: return b.negative(b.mul(b.unary(kSin, x()), dy));
    case kErf: return b.mul(b.scaled(b.unary(kExp, b.negative(b.square(x()))), 2 * std::numbers::inv_sqrtpi), dy);
    case kTanh: return b.mul(b.from_one(b.square(y())), dy);
    case kSigmoid: return b.mul(b.mul(b.from_one(y()), y()), dy);
    case kSoftplus: return b.mul(b.unary(kSigmoid, x()), dy);
    case kAsin: return over_root(b.from_one(b.square(x())));
    case kAcos: return b.negative(over_root(b.from_one(b.square(x()))));
    case kAtan: return b.div(dy, b.shifted(b.square(x()), 1));
    case kSinh: return b.mul(b.unary(kCosh, x()), dy);
    case kCosh: return b.mul(b.unary(kSinh, x()), dy);
    case kAsinh: return over_root(b.shifted(b.square(x()), 1));
    case kAcosh: return over_root(b.shifted(b.square(x()), -1));
    case kAtanh: return b.div(dy, b.from_one(b.square(x())));
    case kClamp: return b.emit(ActivationGradient{function}, {dy, y()});
    default: return b.emit(ActivationGradient{function}, {dy, x()});
  }
}

void unary_rule(Backward& b, UnaryFunction function) {
  if (function.kind >= kSign && function.kind <= kRound) return;
  const auto* norm = b.builder()[b.operand(0)].op.as<BatchNorm>();
  if (function.kind == kClamp && norm != nullptr && norm->is_of_batch && b.step_into_operand())
    return give_through_batch_norm(b, function.alpha, function.beta);
  b.give(0, [&] { return unary_gradient(b, function); });
}

ValueId binary_gradient(Backward& b, BinaryKind kind, bool is_left) {
  using enum BinaryKind;
  const ValueId dy = b.dy();
  const auto left = [&] { return b.recalled(0); };
  const auto right = [&] { return b.cast(b.recalled(1), b.dtype(dy)); };
  switch (kind) {
    case kAdd: return dy;
    case kSub: return is_left ? dy : b.negative(dy);
    case kMul: return b.mul(dy, is_left ? right() : left());
    case kDiv: return is_left ? b.div(dy, right()) : b.negative(b.div(b.mul(dy, b.result()), right()));
    case kMin:
    case kMax: {
      const ValueId left_wins = kind == kMin ? b.less(left(), right()) : b.less(right(), left());
      return is_left ? b.masked(left_wins, dy) : b.select(left_wins, b.scalar_like(dy, 0), dy);
    }
    case kPow: {
      const ValueId zero = b.scalar_like(dy, 0);
      const ValueId slope = is_left ? b.mul(b.binary(kPow, left(), b.shifted(right(), -1)), right())
                                    : b.mul(b.result(), b.unary(kLog, left()));
      return b.select(b.equal(is_left ? right() : left(), zero), zero, b.mul(slope, dy));
    }
    case kAtan2:
      return b.div(b.mul(dy, is_left ? right() : b.negative(left())), b.add(b.square(left()), b.square(right())));
    default: return is_left ? dy : b.mul(dy, b.div(b.sub(b.result(), left()), right()));  // The two remainders.
  }
}

}  // namespace

bool elementwise_rule(Backward& b) {
  if (const auto* unary = b.as<Unary>()) {
    unary_rule(b, unary->function);
  } else if (const auto* binary = b.as<Binary>()) {
    // The right side is most often a weight, whose gradient is the last to need its recalled values.
    for (const size_t side : {1, 0}) b.give(side, [&] { return binary_gradient(b, binary->kind, side == 0); });
  } else if (b.as<Select>() != nullptr) {
    b.give(1, [&] { return b.masked(b.operand(0), b.dy()); });
    b.give(2, [&] { return b.select(b.operand(0), b.scalar_like(b.dy(), 0), b.dy()); });
  } else if (b.as<Cast>() != nullptr || b.as<Dropout>() != nullptr) {
    b.give(0, [&] { return b.dy(); });
  } else {
    return false;
  }
  return true;
}

}  // namespace sporeling::gradients
