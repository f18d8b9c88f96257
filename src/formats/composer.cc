#include "formats/composer.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "ir/elements.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/gather.h"
#include "ir/ops/movement.h"
#include "ir/ops/reductions.h"
#include "ir/ops/shapes.h"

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
  require_support(declared_extent(list, 0) != kDynamic, "the length of a list depends on the sizes of the inputs");
  return declared_extent(list, 0);
}

std::vector<double> Composer::numbers(ValueId constant) const {
  return load_all<double>(builder_[constant].value->tensor());
}

ValueId Composer::list(DType dtype, std::span<const double> values) const {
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

ValueId Composer::reshape(ValueId x, ValueId shape) const { return emit(Reshape{}, {x, shape}); }

ValueId Composer::flatten(ValueId x, int axis) const {
  // Both extents are spelled out, since -1 means nothing beside an extent of zero.
  const ValueId shape = shape_of(x);
  const ValueId rows = reduce(ReduceKind::kProduct, pick(shape, axis_range(0, axis)), {0});
  const ValueId columns = reduce(ReduceKind::kProduct, pick(shape, axis_range(axis, rank(x))), {0});
  return reshape(x, join({rows, columns}));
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

Dims axis_range(int first, int last) { return first < last ? Dims::iota(last).slice(first, last) : Dims(); }

}  // namespace sporeling
