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
  /// Every element of a constant.
  std::vector<double> numbers(ValueId constant) const;

  ValueId integers(const Dims& values) const { return builder_.integers(values); }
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
  ValueId scaled(ValueId x, double factor) const { return factor == 1 ? x : mul(x, scalar_like(x, factor)); }
  ValueId select(ValueId condition, ValueId if_true, ValueId if_false) const;
  ValueId cast(ValueId x, DType to) const;
  /// In a float type with room for sums of squares.
  ValueId widened(ValueId x) const;
  /// Keeps the reduced axes.
  ValueId reduce(ReduceKind kind, ValueId x, const Dims& axes) const;

  ValueId shape_of(ValueId x) const;
  /// A list of x's extents on `axes`.
  ValueId extents(ValueId x, const Dims& axes) const { return pick(shape_of(x), axes); }
  /// A list of the entries of `list` at `positions`.
  ValueId pick(ValueId list, std::span<const int64_t> positions) const;
  /// The list `defaults`, with the entries of the list `values` put at `positions`.
  ValueId spread(ValueId values, std::span<const int64_t> positions, ValueId defaults) const;
  ValueId join(std::vector<ValueId> lists) const;

  /// Zeros in `shape` are extents of zero.
  ValueId reshape(ValueId x, ValueId shape) const;
  /// To two axes: those before `axis`, and the rest.
  ValueId flatten(ValueId x, int axis) const;
  ValueId squeeze(ValueId x, const Dims& axes) const;
  ValueId unsqueeze(ValueId x, const Dims& axes) const;
  /// A value of one element, with no axes.
  ValueId as_scalar(ValueId x) const { return squeeze(x, Dims::iota(rank(x))); }
  /// A list with an entry for each channel of x [batch, channels, ...], shaped to broadcast against x.
  ValueId per_channel(ValueId list, ValueId x) const;
  ValueId transpose(ValueId x, const Dims& order) const;
  ValueId broadcast(ValueId x, ValueId shape) const;

 private:
  Builder& builder_;
};

/// first, first + 1, ..., last - 1; none if `first` is not below `last`.
Dims axis_range(int first, int last);

}  // namespace sporeling
