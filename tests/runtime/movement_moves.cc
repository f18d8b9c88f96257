#include <algorithm>

#include "ir/ops/gather.h"
#include "runtime/moves.h"

namespace sporeling::moves {
namespace {

/// A value that differs from `x` in extent along `axis` alone.
Symbol part_like(Draft& draft, const Symbol& x, int axis, int depth) {
  Random& random = draft.random;
  Shape shape = x.shape;
  switch (random.below(depth < 2 ? 6 : 5)) {
    case 0: return x;
    case 1: shape[axis] = random.between(0, 3); return draft.operand(shape, x.dtype);
    case 2: return draft.operand(shape, x.dtype);
    case 3: return sliced(x, axis, random.between(0, shape[axis]), shape[axis]);
    case 4: return draft.values.emplace_back(x.dtype == DType::kF32 ? x + draft.partner(shape) : select(draft, x));
    default:
      return draft.values.emplace_back(
          joined(axis, {part_like(draft, x, axis, depth + 1), part_like(draft, x, axis, depth + 1)}));
  }
}

}  // namespace

Symbol Draft::operand(const Shape& shape, DType dtype) {
  for (const Symbol& value : values) {
    if (value.shape == shape && value.dtype == dtype && random.one_in(2)) return value;
  }
  if (random.one_in(3)) return sketch.constant(random_tensor({dtype, shape}, random));
  if (random.one_in(2)) return sketch.input(shape, dtype);
  const Dims order = random.permutation(shape.rank());
  Shape stored = shape;
  for (int axis = 0; axis < shape.rank(); ++axis) stored[order[axis]] = shape[axis];
  return transposed(sketch.input(stored, dtype), order);
}

Symbol Draft::partner(const Shape& shape, DType dtype) {
  if (random.one_in(3)) return operand(shape, dtype);
  Shape smaller = shape.slice(random.one_in(2) ? 0 : static_cast<int>(random.between(0, shape.rank())), shape.rank());
  for (int64_t& extent : smaller) extent = random.one_in(2) ? 1 : extent;
  return operand(smaller, dtype);
}

Symbol transpose(Draft& draft, const Symbol& x) { return transposed(x, draft.random.permutation(x.rank())); }

Symbol slice(Draft& draft, const Symbol& x) {
  if (x.rank() == 0 || x.count() == 0) return x;
  Random& random = draft.random;
  const int axis = draft.any_axis(x);
  const int64_t extent = x.shape[axis];
  const int64_t first = random.below(extent / 3 + 1);
  const int64_t last = extent - 1 - random.below(extent / 3 + 1);
  const int64_t step = random.pick({1, 1, 1, 2, 3});
  const Symbol part =
      random.one_in(3) ? sliced(x, axis, last, first - 1 - extent, -step) : sliced(x, axis, first, last + 1, step);
  return random.one_in(3) ? slice(draft, part) : part;
}

Symbol concatenate(Draft& draft, const Symbol& x) {
  if (x.rank() == 0 || draft.room(x) < 2) return x;
  Random& random = draft.random;
  const int axis = draft.any_axis(x);
  if (random.one_in(6)) {
    const int64_t cut = random.between(0, x.shape[axis]);
    std::vector<Symbol> halves = {sliced(x, axis, 0, cut), sliced(x, axis, cut, x.shape[axis])};
    if (random.one_in(2)) std::swap(halves[0], halves[1]);
    return joined(axis, halves);
  }
  std::vector<Symbol> parts = {x};
  for (int64_t more = random.between(0, std::min<int64_t>(draft.room(x) - 1, 3)); more > 0; --more) {
    const Symbol part = part_like(draft, x, axis, 0);
    parts.insert(parts.begin() + random.between(0, std::ssize(parts)), part);
  }
  return joined(axis, parts);
}

Symbol pad(Draft& draft, const Symbol& x) {
  if (draft.room(x) < 2) return x;
  using enum Pad::Mode;
  Random& random = draft.random;
  const Pad::Mode mode = x.count() == 0 || !random.one_in(4) ? kConstant : random.pick({kEdge, kReflect, kWrap});
  const bool crops = random.one_in(6);
  Dims amounts = Dims::filled(2 * x.rank(), 0);
  for (int i = 0; i < amounts.rank(); ++i) {
    const int64_t extent = x.shape[i % x.rank()];
    if (random.one_in(3)) amounts[i] = crops && extent > 2 ? -1 : random.between(1, extent > 3 ? 2 : 1);
  }
  return draft.sketch.add(Pad{mode}, {x, draft.sketch.integers(amounts), draft.operand({}, x.dtype)});
}

Symbol select(Draft& draft, const Symbol& x) {
  Symbol condition = draft.partner(x.shape, DType::kBool);
  if (draft.random.one_in(3)) {
    const BinaryKind kind = draft.random.pick({BinaryKind::kAnd, BinaryKind::kOr, BinaryKind::kXor});
    condition = binary(kind, condition, draft.partner(x.shape, DType::kBool));
  }
  const Symbol other = draft.partner(x.shape, x.dtype);
  return draft.random.one_in(2) ? where(condition, x, other) : where(condition, other, x);
}

Symbol reshape(Draft& draft, const Symbol& x) {
  Random& random = draft.random;
  if (x.rank() < 5 && random.one_in(6)) return apply(Unsqueeze{{random.between(0, x.rank())}}, x);
  if (x.rank() == 0) return x;
  const int axis = draft.any_axis(x);
  Shape shape = x.shape;
  if (shape[axis] == 1) return apply(Squeeze{{axis}}, x);
  if (axis > 0 && (x.rank() >= 5 || random.one_in(2))) {
    shape[axis - 1] *= shape[axis];
    shape.erase(axis);
  }
  const int split = static_cast<int>(random.below(shape.rank()));
  const int64_t factor = random.between(2, 4);
  if (shape.rank() < 5 && shape[split] % factor == 0) {
    shape[split] /= factor;
    shape.insert(split + static_cast<int>(random.below(2)), factor);
  }
  return reshaped(x, shape);
}

Symbol broadcast(Draft& draft, const Symbol& x) {
  Shape shape = x.shape;
  if (shape.rank() < 5 && draft.random.one_in(2)) shape.insert(0, 1);
  for (int64_t& extent : shape) {
    if (extent == 1 && element_count(shape) * 2 <= draft.most_elements) extent = draft.random.pick({1, 2, 3, 5});
  }
  return draft.sketch.add(Broadcast{}, {x, draft.sketch.integers(shape)});
}

Symbol gather(Draft& draft, const Symbol& x) {
  if (x.rank() == 0 || x.count() == 0) return x;
  const int axis = draft.any_axis(x);
  const int64_t extent = x.shape[axis];
  const Tensor indices({DType::kI64, draft.random.pick<Shape>({{}, {1}, {std::min<int64_t>(extent, 4)}})});
  for (int64_t& index : indices.elements<int64_t>()) index = draft.random.between(-extent, extent - 1);
  return draft.sketch.add(Gather{axis}, {x, draft.sketch.constant(indices)});
}

Symbol exact_arithmetic(Draft& draft, const Symbol& x) {
  using enum BinaryKind;
  using enum DType;
  Random& random = draft.random;
  if (x.dtype == kBool || random.one_in(4))
    return apply(Cast{random.pick({kI8, kU8, kI16, kI32, kI64, kF16, kF32, kF32, kF64})}, x);
  if (x.rank() > 0 && x.count() > 0 && random.one_in(4)) {
    const int axis = draft.any_axis(x);
    if (random.one_in(3)) return apply(ArgExtreme{axis}, x);
    return apply(Reduce{is_integer(x.dtype) ? ReduceKind::kSum : ReduceKind::kMax, {axis}}, x);
  }
  if (is_integer(x.dtype) && x.rank() >= 2 && random.one_in(5))
    return matmul(x, draft.operand({x.shape.back(), 3}, x.dtype));
  if (random.one_in(4))
    return unary(
        random.pick({UnaryKind::kAbs, UnaryKind::kNeg, UnaryKind::kSign, UnaryKind::kFloor, UnaryKind::kRound}), x);
  const BinaryKind kind = random.pick({kAdd, kSub, kMul, kMin, kMax, kLess, kEqual});
  return binary(kind, x, draft.partner(x.shape, x.dtype));
}

}  // namespace sporeling::moves
