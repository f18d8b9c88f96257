#include <algorithm>
#include <cmath>
#include <numbers>

#include "ir/ops/resize.h"
#include "runtime/moves.h"

namespace sporeling::moves {
namespace {

/// Leading axes that broadcast with `x`'s, and then these two.
Shape stack_for(Draft& draft, const Symbol& x, int64_t rows, int64_t columns) {
  Random& random = draft.random;
  const int leading = x.rank() - 2;
  Shape shape = x.shape.slice(random.one_in(3) ? static_cast<int>(random.between(0, leading)) : 0, leading);
  if (shape.rank() == leading && x.rank() < 4 && random.one_in(6)) shape.insert(0, 1);
  for (int64_t& extent : shape) {
    if (random.one_in(4)) extent = extent == 1 && draft.room(x) >= 4 ? 2 : 1;
  }
  shape.push_back(rows);
  shape.push_back(columns);
  return shape;
}

/// A last extent for a value with `x`'s other extents.
int64_t random_columns(Draft& draft, const Symbol& x) {
  const int64_t rows = element_count(x.shape.slice(0, x.rank() - 1));
  const int64_t columns = draft.random.pick({1, 2, 5, 8, 16, 17, 31, 48, 64, 65, 81, 150});
  return std::clamp<int64_t>(draft.most_elements / std::max<int64_t>(rows, 1), 1, columns);
}

}  // namespace

Symbol activate(Draft& draft, const Symbol& x) {
  using enum UnaryKind;
  switch (draft.random.below(10)) {
    case 0:
    case 1: return relu(x);
    case 2: return unary(kClamp, x, -0.5F, 1);
    case 3: return x * unary(kSigmoid, x);
    case 4: return x * unary(kClamp, x + 3, 0, 6) / 6;
    case 5: return x * (unary(kErf, x / std::numbers::sqrt2) + 1) * 0.5;
    default:
      return unary(draft.random.pick({kAbs, kNeg, kErf, kTanh, kSigmoid, kLeakyRelu, kElu, kHardSigmoid, kHardSwish,
                                      kSilu, kGelu, kGeluTanh, kSin, kSoftplus}),
                   x, 0.25F, 0.5F);
  }
}

Symbol arithmetic(Draft& draft, const Symbol& x) {
  using enum BinaryKind;
  Random& random = draft.random;
  const Symbol other = draft.partner(x.shape);
  if (random.one_in(8)) return x / (unary(UnaryKind::kAbs, other) + 1);
  const BinaryKind kind = random.pick({kAdd, kAdd, kSub, kMul, kMin, kMax});
  const Symbol result = random.one_in(2) ? binary(kind, x, other) : binary(kind, other, x);
  return random.one_in(3) ? arithmetic(draft, result) : result;
}

Symbol reduce(Draft& draft, const Symbol& x) {
  using enum ReduceKind;
  Dims axes;
  int64_t length = 1;
  for (int64_t axis : draft.random.permutation(x.rank())) {
    if (!axes.empty() && !draft.random.one_in(3)) continue;
    axes.push_back(axis);
    length *= x.shape[axis];
  }
  const ReduceKind kind =
      length == 0 ? kSum
                  : draft.random.pick({kMean, kMin, kMax, length <= 4 ? kProduct : kMean, length <= 16 ? kSum : kMean});
  const Symbol result = apply(Reduce{kind, axes}, kind == kProduct ? unary(UnaryKind::kTanh, x) : x);
  return draft.random.one_in(2) ? x - result : result;
}

Symbol normalize(Draft& draft, const Symbol& x) {
  if (x.rank() == 0) return x;
  Random& random = draft.random;
  const int axis = random.one_in(2) ? x.rank() - 1 : draft.any_axis(x);
  if (random.one_in(3)) {
    if (random.one_in(5)) return apply(Softmax{axis, true}, x);
    return apply(Softmax{axis}, unary(UnaryKind::kTanh, x)) * static_cast<double>(x.shape[axis]);
  }
  constexpr float kEpsilon = 0.1F;  // A smaller one would magnify the errors of a row that is nearly constant.
  if (random.one_in(2)) return epilogue(draft, apply(Normalize{axis, kEpsilon}, x), x.rank() - 1);
  const Dims axes = Dims::iota(x.rank()).slice(axis, x.rank());
  const Symbol deviation = x - mean(x, axes);
  const Symbol variance = mean(binary(BinaryKind::kPow, deviation, 2), axes);
  return epilogue(draft, deviation / unary(UnaryKind::kSqrt, variance + kEpsilon), x.rank() - 1);
}

Symbol resize(Draft& draft, const Symbol& x) {
  if (x.count() == 0) return x;
  Random& random = draft.random;
  Shape shape = x.shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const bool may_grow = element_count(shape) * 2 <= draft.most_elements;
    if (axis >= 2 ? !random.one_in(4) : random.one_in(8))
      shape[axis] = random.between(1, shape[axis] * (may_grow ? 2 : 1) + 1);
  }
  const Resize op = {static_cast<Resize::Filter>(random.below(3)), static_cast<Resize::Coordinates>(random.below(5)),
                     static_cast<Resize::Rounding>(random.below(4))};
  return draft.sketch.add(op, {x, draft.sketch.integers(shape)});
}

Symbol epilogue(Draft& draft, const Symbol& x, int axis) {
  Random& random = draft.random;
  const auto per_column = [&] {
    Shape shape = Dims::filled(x.rank() - axis, 1);
    if (!random.one_in(6)) shape[0] = x.shape[axis];
    return draft.sketch.weights(shape);
  };
  Symbol y = x;
  if (random.one_in(4)) y = y * (per_column() + 1);
  if (!random.one_in(3)) y = random.one_in(4) ? per_column() + y : y + per_column();
  if (random.one_in(6)) y = y * (per_column() + 1) + per_column();
  if (random.one_in(8)) draft.values.push_back(y);
  if (random.one_in(4)) {
    const Symbol residual = draft.partner(y.shape);
    y = random.one_in(2) ? y + residual : residual + y;
  }
  return random.one_in(2) ? activate(draft, y) : y;
}

Symbol multiply(Draft& draft, const Symbol& x) {
  if (x.rank() < 2) return x;
  Random& random = draft.random;
  const int64_t depth = x.shape.back();
  if (random.one_in(8)) {
    const int64_t height = x.shape[x.rank() - 2];
    const Symbol left = draft.operand(stack_for(draft, x, random.between(1, height + 1), height));
    return matmul(left, x) * (weight_bound(height) / 2);
  }
  const int64_t columns = std::min(random_columns(draft, x), std::max<int64_t>(draft.most_elements / (depth + 1), 1));
  const bool transpose_b = random.one_in(3);
  const Shape matrix = transpose_b ? Shape{columns, depth} : Shape{depth, columns};
  const Shape shape = random.one_in(2) ? matrix : stack_for(draft, x, matrix[0], matrix[1]);
  const bool is_constant = random.one_in(2);
  const Symbol b = is_constant ? draft.sketch.weights(shape, weight_bound(depth)) : draft.operand(shape);
  const Symbol product = draft.sketch.add(MatMul{transpose_b}, {x, b});
  // An earlier value's products with itself add up, where random ones cancel.
  const Symbol scaled = is_constant ? product : unary(UnaryKind::kTanh, product * (weight_bound(depth) / 2));
  return epilogue(draft, scaled, scaled.rank() - 1);
}

Symbol attend(Draft& draft, const Symbol& x) {
  if (x.rank() < 2 || x.count() == 0) return x;
  Random& random = draft.random;
  Sketch& sketch = draft.sketch;
  const int64_t depth = x.shape.back();
  const int64_t length = std::min(random_columns(draft, x), std::max<int64_t>(draft.most_elements / depth, 1));
  const Symbol keys = draft.operand(stack_for(draft, x, depth, length));
  const Symbol scores = matmul(x, keys);
  const Symbol values = draft.operand(stack_for(draft, scores, length, random_columns(draft, scores)));
  const double scale = 1 / std::sqrt(depth);
  if (random.one_in(5)) {
    // The primitive itself, whose mask may have more rows or leading axes than the scores.
    Shape mask_shape = scores.shape;
    for (int axis = 0; axis < scores.rank() - 1; ++axis) {
      const int own = axis - scores.rank() + values.rank();
      const bool is_free = mask_shape[axis] == 1 && (own < 0 || axis == scores.rank() - 2 || values.shape[own] == 1);
      if (is_free && random.one_in(3)) mask_shape[axis] = 2;
    }
    return sketch.add(Attention{}, {x, keys, values, sketch.number(scale), draft.partner(mask_shape)});
  }

  Symbol logits = scores * scale;
  const bool has_empty_rows = random.one_in(4);
  if (has_empty_rows) {
    const Symbol hidden = draft.partner(scores.shape, DType::kBool);
    logits = logits + where(hidden, sketch.number(-std::numeric_limits<double>::infinity()), sketch.number(0));
  } else if (random.one_in(2)) {
    logits = logits + (random.one_in(6) ? sketch.number(0) : draft.partner(scores.shape));
  }
  const Symbol p = softmax(logits);
  return matmul(has_empty_rows ? where(unary(UnaryKind::kIsNan, p), sketch.number(0), p) : p, values);
}

}  // namespace sporeling::moves
