#include "ir/composer.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "ir/elements.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/gather.h"
#include "ir/ops/movement.h"
#include "ir/ops/ordering.h"
#include "ir/ops/products.h"
#include "ir/ops/reductions.h"
#include "ir/ops/shapes.h"
#include "ir/undecided.h"

namespace sporeling {
namespace {

bool is_commutative(BinaryKind kind) {
  using enum BinaryKind;
  return kind == kAdd || kind == kMul || kind == kMin || kind == kMax || kind == kAnd || kind == kOr || kind == kXor ||
         kind == kEqual;
}

Dims sorted(Dims axes) {
  std::sort(axes.begin(), axes.end());
  return axes;
}

}  // namespace

ValueId Composer::emit(Op op, std::vector<ValueId> operands) const {
  return builder_.add(std::move(op), std::move(operands));
}

int64_t Composer::length(ValueId list) const {
  require(rank(list) == 1, "an input must have one axis, but is ", builder_.type(list));
  if (declared_extent(list, 0) == kDynamic) throw Undecided();
  return declared_extent(list, 0);
}

Tensor Composer::elements(ValueId constant) const {
  const Constant& value = *builder_[constant].value;
  if (!builder_.has_final_sizes()) value.lineage().is_binding = true;
  return value.tensor();
}

std::vector<double> Composer::numbers(ValueId constant) const { return load_all<double>(elements(constant)); }

std::vector<int64_t> Composer::known(ValueId x) const {
  require(dtype(x) != DType::kString && builder_.type(x).form == Form::kTensor, "expected numbers, not ",
          builder_.type(x));
  if (!is_constant(x)) throw Undecided(x);
  return load_all<int64_t>(elements(x));
}

int64_t Composer::known_integer(ValueId x) const { return known(as_scalar(x))[0]; }

int64_t Composer::known_extent(ValueId x, int axis) const {
  const int64_t extent = declared_extent(x, checked_axis(axis, rank(x)));
  if (extent == kDynamic || !(is_constant(x) || builder_.has_final_sizes())) throw Undecided();
  return extent;
}

ValueId Composer::iota(ValueId count) const {
  return emit(Range{}, {integer(0), as_scalar(cast(count, DType::kI64)), integer(1)});
}

ValueId Composer::list(DType dtype, std::span<const double> values) const {
  require(dtype != DType::kString, "expected numbers, not strings");
  const Tensor tensor({dtype, {std::ssize(values)}});
  for (int64_t i = 0; i < std::ssize(values); ++i) store(tensor, i, values[i]);
  return builder_.constant(tensor);
}

ValueId Composer::unary(UnaryKind kind, ValueId x, float alpha, float beta) const {
  return emit(Unary{{kind, alpha, beta}}, {x});
}

ValueId Composer::binary(BinaryKind kind, ValueId a, ValueId b) const {
  if (is_commutative(kind) && is_constant(a) && !is_constant(b)) std::swap(a, b);
  return emit(Binary{kind}, {a, b});
}

ValueId Composer::select(ValueId condition, ValueId if_true, ValueId if_false) const {
  return emit(Select{}, {condition, if_true, if_false});
}

ValueId Composer::prelu(ValueId x, ValueId slope) const {
  const ValueId zero = scalar_like(x, 0);
  // With finite slopes this is the same, and every part of it has a kernel.
  if (is_constant(slope) && std::ranges::all_of(load_all<double>(builder_[slope].value->tensor()),
                                                [](double each) { return std::isfinite(each); })) {
    const ValueId positive = max(x, zero);
    return add(mul(min(x, zero), slope), positive);
  }
  return select(less(x, zero), mul(x, slope), x);
}

ValueId Composer::cast(ValueId x, DType to) const { return dtype(x) == to ? x : emit(Cast{to}, {x}); }

ValueId Composer::widened(ValueId x) const {
  return cast(x, is_float(dtype(x)) && dtype(x) != DType::kF64 ? DType::kF32 : DType::kF64);
}

ValueId Composer::reduce(ReduceKind kind, ValueId x, const Dims& axes) const {
  return axes.empty() ? x : emit(Reduce{kind, sorted(axes)}, {x});
}

ValueId Composer::shape_of(ValueId x) const {
  // The length of a shape is a rank, which no resize changes.
  if (builder_[x].op.as<ShapeOf>() != nullptr) return integers(builder_.type(x).shape);
  return emit(ShapeOf{}, {x});
}

ValueId Composer::pick(ValueId list, std::span<const int64_t> positions) const {
  return emit(Gather{}, {list, builder_.integers(positions)});
}

ValueId Composer::spread(ValueId values, std::span<const int64_t> positions, ValueId defaults) const {
  require(length(values) == std::ssize(positions), "a list has ", length(values), " entries, not ", positions.size());
  std::vector<int64_t> sources(length(defaults));
  std::iota(sources.begin(), sources.end(), std::ssize(positions));
  for (int64_t i = 0; i < std::ssize(positions); ++i) sources[positions[i]] = i;
  return pick(join({values, defaults}), sources);
}

ValueId Composer::join(std::vector<ValueId> lists) const { return emit(Concat{}, std::move(lists)); }

void Composer::require_same_extent(ValueId actual, ValueId expected) const {
  builder_.effect(reshape(filled(actual, DType::kBool, 0), expected));
}

ValueId Composer::reshape(ValueId x, ValueId shape) const { return emit(Reshape{}, {x, shape}); }

ValueId Composer::flatten(ValueId x, int axis) const {
  // Both extents are spelled out, since -1 means nothing beside an extent of zero.
  return reshape(x, join({size(x, 0, axis), size(x, axis, rank(x))}));
}

ValueId Composer::squeeze(ValueId x, const Dims& axes) const {
  return axes.empty() ? x : emit(Squeeze{sorted(axes)}, {x});
}

ValueId Composer::unsqueeze(ValueId x, const Dims& axes) const {
  return axes.empty() ? x : emit(Unsqueeze{sorted(axes)}, {x});
}

ValueId Composer::per_channel(ValueId list, ValueId x) const {
  require(rank(list) == 1, "an input must have one entry a channel, but is ", builder_.type(list));
  const int64_t entries = declared_extent(list, 0);
  const int64_t channels = rank(x) > 1 ? declared_extent(x, 1) : 1;
  require(entries == channels || entries == kDynamic || channels == kDynamic, "an input has ", entries,
          " entries for the ", channels, " channels of ", builder_.type(x));
  return unsqueeze(list, axis_range(1, rank(x) - 1));
}

ValueId Composer::transpose(ValueId x, const Dims& order) const {
  return order == Dims::iota(rank(x)) ? x : emit(Transpose{order}, {x});
}

ValueId Composer::broadcast(ValueId x, ValueId shape) const { return emit(Broadcast{}, {x, shape}); }

ValueId Composer::narrowed(ValueId x, DType to) const { return dtype(x) == to ? x : emit(Cast{to, true}, {x}); }

ValueId Composer::matmul(ValueId a, ValueId b) const { return emit(MatMul{}, {a, b}); }

ValueId Composer::product(ValueId a, ValueId b) const {
  const bool a_is_row = rank(a) == 1;
  const bool b_is_column = rank(b) == 1;
  const ValueId result = matmul(a_is_row ? unsqueeze(a, {0}) : a, b_is_column ? unsqueeze(b, {1}) : b);
  Dims added;
  if (a_is_row) added.push_back(rank(result) - 2);
  if (b_is_column) added.push_back(rank(result) - 1);
  return squeeze(result, added);
}

ValueId Composer::matmul_transposed(ValueId a, ValueId b) const { return emit(MatMul{true}, {a, b}); }

ValueId Composer::softmax(ValueId x, int axis, bool logarithm) const { return emit(Softmax{axis, logarithm}, {x}); }

ValueId Composer::size(ValueId x, int first, int last) const {
  return reduce(ReduceKind::kProduct, extents(x, axis_range(first, last)), {0});
}

ValueId Composer::regroup(ValueId x, const Dims& shape) const { return emit(Reshape{true}, {x, integers(shape)}); }

ValueId Composer::along(ValueId list, int axis, int rank) const {
  require(this->rank(list) <= 1, "an input must have one axis, but is ", builder_.type(list));
  Dims others = Dims::iota(rank);
  others.erase(checked_axis(axis, rank));
  return this->rank(list) == 0 ? list : unsqueeze(list, others);
}

ValueId Composer::move_axis(ValueId x, int from, int to) const {
  Dims order = Dims::iota(rank(x));
  order.erase(checked_axis(from, rank(x)));
  order.insert(checked_axis(to, rank(x)), checked_axis(from, rank(x)));
  return transpose(x, order);
}

ValueId Composer::concatenate(std::vector<ValueId> parts, int axis) const {
  return emit(Concat{axis}, std::move(parts));
}

ValueId Composer::stack(std::vector<ValueId> parts, int axis) const {
  for (ValueId& part : parts) part = unsqueeze(part, {axis});
  return concatenate(std::move(parts), axis);
}

ValueId Composer::slice_between(ValueId x, int axis, ValueId start, ValueId end, int64_t step) const {
  return emit(Slice{{axis}}, {x, start, end, integers({step})});
}

ValueId Composer::slice(ValueId x, int axis, int64_t start, int64_t end, int64_t step) const {
  return slice_between(x, axis, integers({start}), integers({end}), step);
}

ValueId Composer::part(ValueId x, int axis, int64_t index, int64_t count) const {
  const ValueId each = div(extent(x, axis), integers({count}));
  return slice_between(x, axis, mul(each, integers({index})), mul(each, integers({index + 1})));
}

ValueId Composer::gather(ValueId x, ValueId indices, int axis) const { return emit(Gather{axis}, {x, indices}); }

ValueId Composer::fitted(ValueId x, int axis, ValueId extent, double fill) const {
  const ValueId none = builder_.integers(std::vector<int64_t>(2 * rank(x)));
  const ValueId amounts = spread(sub(extent, this->extent(x, axis)), Dims{rank(x) + axis}, none);
  return emit(Pad{}, {x, amounts, scalar_like(x, fill)});
}

ValueId Composer::true_positions(ValueId conditions) const {
  const ValueId count = reduce(ReduceKind::kSum, cast(conditions, DType::kI64), {0});
  return slice_between(emit(TruePositions{}, {conditions}), 0, integers({0}), count);
}

int checked_axis(int64_t axis, int rank) {
  require(axis >= -rank && axis < rank, "the axis ", axis, " is out of range for ", rank, " axes");
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Dims checked_axes(const Dims& axes, int rank) {
  Dims result;
  for (int64_t given : axes) {
    const int axis = checked_axis(given, rank);
    require(!result.contains(axis), "the axis ", axis, " is given twice");
    result.push_back(axis);
  }
  return result;
}

Dims axis_range(int first, int last) { return first < last ? Dims::iota(last).slice(first, last) : Dims(); }

}  // namespace sporeling
