#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/functions.h"
#include "ir/builder.h"

namespace sporeling {

/// The short compositions of primitives that foreign operators are made of. None relies on an extent of a value that
/// is not constant, and those that would change nothing add nothing.
class Composer {
 public:
  explicit Composer(Builder& builder) : builder_(builder) {}

  Builder& builder() const { return builder_; }
  ValueId emit(Op op, std::vector<ValueId> operands) const;

  DType dtype(ValueId x) const { return builder_.dtype(x); }
  int rank(ValueId x) const { return builder_.rank(x); }
  bool is_constant(ValueId x) const { return builder_[x].is_constant(); }
  /// As the inputs' declared sizes make it. It may serve a check, but a resize may change it.
  int64_t declared_extent(ValueId x, int axis) const { return builder_[x].type.shape[axis]; }
  /// The entries of a value with one axis, such as a list of bounds. Only for counts that the ranks fix.
  int64_t length(ValueId list) const;
  /// Every element of a constant. What is read so shapes the graph, and cannot be replaced as a weight can.
  Tensor elements(ValueId constant) const;
  std::vector<double> numbers(ValueId constant) const;
  /// The elements of a value that acts as an attribute. Throws `Undecided` unless it is a constant, as does the next.
  std::vector<int64_t> known(ValueId x) const;
  /// Of a value with one element.
  int64_t known_integer(ValueId x) const;
  /// Throws `Undecided` unless no resize can change it.
  int64_t known_extent(ValueId x, int axis) const;

  ValueId integers(const Dims& values) const { return builder_.integers(values); }
  ValueId integer(int64_t value) const { return as_scalar(integers({value})); }
  ValueId filled(ValueId shape, DType dtype, double value) const {
    return broadcast(builder_.scalar(dtype, value), shape);
  }
  /// The int64 list 0, 1, ... short of `count`, which has one element.
  ValueId iota(ValueId count) const;
  /// The same for an axis of x, shaped to broadcast against x.
  ValueId positions(ValueId x, int axis) const { return along(iota(extent(x, axis)), axis, rank(x)); }
  ValueId scalar_like(ValueId x, double value) const { return builder_.scalar(dtype(x), value); }
  /// A constant with one axis.
  ValueId list(DType dtype, std::span<const double> values) const;

  ValueId unary(UnaryKind kind, ValueId x, float alpha = 0, float beta = 0) const;
  /// Where the order does not matter, a constant goes on the right, which is where rewrites look for it.
  ValueId binary(BinaryKind kind, ValueId a, ValueId b) const;
  ValueId add(ValueId a, ValueId b) const { return binary(BinaryKind::kAdd, a, b); }
  ValueId sub(ValueId a, ValueId b) const { return binary(BinaryKind::kSub, a, b); }
  ValueId mul(ValueId a, ValueId b) const { return binary(BinaryKind::kMul, a, b); }
  ValueId div(ValueId a, ValueId b) const { return binary(BinaryKind::kDiv, a, b); }
  ValueId less(ValueId a, ValueId b) const { return binary(BinaryKind::kLess, a, b); }
  ValueId min(ValueId a, ValueId b) const { return binary(BinaryKind::kMin, a, b); }
  ValueId max(ValueId a, ValueId b) const { return binary(BinaryKind::kMax, a, b); }
  ValueId at_most(ValueId a, ValueId b) const { return binary(BinaryKind::kLessOrEqual, a, b); }
  ValueId equal(ValueId a, ValueId b) const { return binary(BinaryKind::kEqual, a, b); }
  ValueId both(ValueId a, ValueId b) const { return binary(BinaryKind::kAnd, a, b); }
  ValueId negated(ValueId condition) const { return unary(UnaryKind::kNot, condition); }
  /// `b` may be `kNoValue`.
  ValueId add_optional(ValueId a, ValueId b) const { return b != kNoValue ? add(a, b) : a; }
  ValueId shifted(ValueId x, double amount) const { return amount == 0 ? x : add(x, scalar_like(x, amount)); }
  ValueId scaled(ValueId x, double factor) const { return factor == 1 ? x : mul(x, scalar_like(x, factor)); }
  ValueId select(ValueId condition, ValueId if_true, ValueId if_false) const;
  /// x, times `slope` where it is negative.
  ValueId prelu(ValueId x, ValueId slope) const;
  ValueId cast(ValueId x, DType to) const;
  /// In a float type with room for sums of squares.
  ValueId widened(ValueId x) const;
  /// The cast that ends a composition which has computed more widely.
  ValueId narrowed(ValueId x, DType to) const;
  ValueId matmul(ValueId a, ValueId b) const;
  /// The same as NumPy has it, where either may be a vector.
  ValueId product(ValueId a, ValueId b) const;
  /// `b` is [..., n, k].
  ValueId matmul_transposed(ValueId a, ValueId b) const;
  ValueId softmax(ValueId x, int axis, bool logarithm = false) const;
  /// Keeps the reduced axes.
  ValueId reduce(ReduceKind kind, ValueId x, const Dims& axes) const;

  ValueId shape_of(ValueId x) const;
  /// A list of x's extents on `axes`.
  ValueId extents(ValueId x, const Dims& axes) const { return pick(shape_of(x), axes); }
  ValueId extent(ValueId x, int axis) const { return extents(x, {axis}); }
  /// A list of one: the product of the extents from axis `first` short of `last`.
  ValueId size(ValueId x, int first, int last) const;
  /// A list of the entries of `list` at `positions`.
  ValueId pick(ValueId list, std::span<const int64_t> positions) const;
  /// The list `defaults`, with the entries of the list `values` put at `positions`.
  ValueId spread(ValueId values, std::span<const int64_t> positions, ValueId defaults) const;
  ValueId join(std::vector<ValueId> lists) const;

  /// Makes it an error, at any size of the inputs, for two lists of one extent to differ. Slices would only clamp.
  void require_same_extent(ValueId actual, ValueId expected) const;

  /// Zeros in `shape` are extents of zero.
  ValueId reshape(ValueId x, ValueId shape) const;
  /// A zero in `shape` keeps the extent of that axis, and -1 is what is left.
  ValueId regroup(ValueId x, const Dims& shape) const;
  /// To one axis.
  ValueId flat(ValueId x) const { return rank(x) == 1 ? x : reshape(x, size(x, 0, rank(x))); }
  /// To two axes: those before `axis`, and the rest.
  ValueId flatten(ValueId x, int axis) const;
  ValueId squeeze(ValueId x, const Dims& axes) const;
  ValueId unsqueeze(ValueId x, const Dims& axes) const;
  /// A value of one element, with no axes.
  ValueId as_scalar(ValueId x) const { return squeeze(x, Dims::iota(rank(x))); }
  /// A list with an entry for each channel of x [batch, channels, ...], shaped to broadcast against x.
  ValueId per_channel(ValueId list, ValueId x) const;
  /// A list, or one element, shaped to lie along `axis` of `rank` axes.
  ValueId along(ValueId list, int axis, int rank) const;
  ValueId transpose(ValueId x, const Dims& order) const;
  ValueId move_axis(ValueId x, int from, int to) const;
  ValueId broadcast(ValueId x, ValueId shape) const;

  ValueId concatenate(std::vector<ValueId> parts, int axis) const;
  /// Along a new axis.
  ValueId stack(std::vector<ValueId> parts, int axis) const;
  /// The bounds are lists of one.
  ValueId slice_between(ValueId x, int axis, ValueId start, ValueId end, int64_t step = 1) const;
  ValueId slice(ValueId x, int axis, int64_t start, int64_t end, int64_t step = 1) const;
  ValueId reversed(ValueId x, int axis) const { return slice(x, axis, -1, INT64_MIN, -1); }
  /// Part `index` of `count` equal ones.
  ValueId part(ValueId x, int axis, int64_t index, int64_t count) const;
  /// One slice, without the axis.
  ValueId at(ValueId x, int axis, int64_t index) const { return gather(x, integer(index), axis); }
  ValueId gather(ValueId x, ValueId indices, int axis = 0) const;
  /// Padded at its end, or cropped, to `extent`, a list of one.
  ValueId fitted(ValueId x, int axis, ValueId extent, double fill = 0) const;
  /// Where a list of bools is true. The length of the result depends on data.
  ValueId true_positions(ValueId conditions) const;

 private:
  Builder& builder_;
};

/// first, first + 1, ..., last - 1; none if `first` is not below `last`.
Dims axis_range(int first, int last);

/// Counts a negative axis from the end. Fails if it is out of range.
int checked_axis(int64_t axis, int rank);
/// The same for each. Fails if one is repeated.
Dims checked_axes(const Dims& axes, int rank);

}  // namespace sporeling
