#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "formats/layers.h"
#include "formats/ms/operator_table.h"
#include "formats/ms/operators/promotion.h"
#include "ir/ops/numerics.h"
#include "ir/ops/training.h"

namespace sporeling::ms {
namespace {

using enum BinaryKind;
using enum UnaryKind;

template <UnaryKind kKind>
ValueId unary(Call& call) {
  return call.unary(kKind, call.input(0));
}

template <BinaryKind kKind, bool kIsSwapped = false>
ValueId binary(Call& call) {
  const auto [a, b] = promoted(call, call.input(kIsSwapped ? 1 : 0), call.input(kIsSwapped ? 0 : 1));
  return call.activated(call.binary(kKind, a, b));
}

template <BinaryKind kKind>
ValueId logical(Call& call) {
  const ValueId y = call.binary(kKind, call.cast(call.input(0), DType::kBool), call.cast(call.input(1), DType::kBool));
  return call.cast(y, call.dtype(call.input(0)));
}

ValueId logical_not(Call& call) {
  return call.cast(call.negated(call.cast(call.input(0), DType::kBool)), call.dtype(call.input(0)));
}

ValueId divide(Call& call) {
  const auto [a, b] = promoted(call, call.input(0), call.input(1));
  const bool is_true_division =
      call.dialect().has_exact_types && is_float(call.output_info().dtype.value_or(DType::kI32));
  const DType dtype = is_true_division && !is_float(call.dtype(a)) ? DType::kF32 : call.dtype(a);
  return call.activated(call.div(call.cast(a, dtype), call.cast(b, dtype)));
}

ValueId floor_divide(Call& call) {
  const auto [a, b] = promoted(call, call.input(0), call.input(1));
  return is_float(call.dtype(a)) ? call.unary(kFloor, call.div(a, b))
                                 : call.div(call.sub(a, call.binary(kMod, a, b)), b);
}

ValueId not_equal(Call& call) {
  const auto [a, b] = promoted(call, call.input(0), call.input(1));
  return a == b && is_float(call.dtype(a)) ? call.unary(kIsNan, a) : call.negated(call.equal(a, b));
}

ValueId squared_difference(Call& call) {
  const ValueId difference = binary<kSub>(call);
  return call.mul(difference, difference);
}

ValueId folded(const Call& call, BinaryKind kind) {
  return call.in_any_order(call.inputs_from(0), [&](const std::vector<ValueId>& parts) {
    ValueId total = parts[0];
    for (const ValueId part : std::span(parts).subspan(1)) total = call.binary(kind, total, part);
    return total;
  });
}

ValueId add_all(Call& call) { return folded(call, kAdd); }

ValueId eltwise(Call& call) {
  const int64_t mode = call.options().integer("mode");
  require(mode <= 2, "its mode is number ", mode);
  return folded(call, mode == 0 ? kMul : mode == 1 ? kAdd : kMax);
}

ValueId activation(Call& call) { return call.activated(call.input(0)); }
ValueId elu(Call& call) { return call.unary(kElu, call.input(0), static_cast<float>(call.options().real("alpha"))); }
ValueId leaky_relu(Call& call) {
  return call.unary(kLeakyRelu, call.input(0), static_cast<float>(call.options().real("negative_slope")));
}

ValueId square(Call& call) { return call.mul(call.input(0), call.input(0)); }
ValueId reciprocal_root(Call& call) { return call.unary(kReciprocal, call.unary(kSqrt, call.input(0))); }
ValueId round(Call& call) { return round_half_away(call, call.input(0)); }

ValueId log_of_successor(Call& call) {
  const ValueId x = call.input(0);
  return call.cast(call.unary(kLog, call.shifted(call.cast(x, DType::kF64), 1)), call.dtype(x));
}

ValueId is_finite(Call& call) {
  const ValueId x = call.widened(call.input(0));
  return call.less(call.unary(kAbs, x), call.scalar_like(x, std::numeric_limits<double>::infinity()));
}

ValueId affine(const Call& call, ValueId x) {
  return call.shifted(call.scaled(x, call.options().real("scale")), call.options().real("shift"));
}

ValueId exponential(Call& call) {
  const double base = call.options().real("base");
  return call.unary(kExp, call.scaled(affine(call, call.input(0)), base == -1 ? 1 : std::log(base)));
}

ValueId power(Call& call) {
  const auto [x, exponent] = promoted(call, call.input(0), call.input(1));
  const bool is_single = call.is_constant(exponent) && element_count(call.builder().type(exponent).shape) == 1;
  return call.binary(kPow, affine(call, x), is_single ? call.as_scalar(exponent) : exponent);
}

ValueId clip(Call& call) {
  ValueId x = call.input(0);
  if (call.input_count() == 1 && is_float(call.dtype(x))) {
    return call.unary(kClamp, x, static_cast<float>(call.options().real("min")),
                      static_cast<float>(call.options().real("max")));
  }
  for (const size_t side : {1, 2}) {
    const ValueId bound = call.has_input(side) ? call.cast(call.as_scalar(call.input(side)), call.dtype(x))
                                               : call.scalar_like(x, call.options().real(side == 1 ? "min" : "max"));
    x = call.binary(side == 1 ? kMax : kMin, x, bound);
  }
  return x;
}

ValueId cast(Call& call) { return call.cast(call.input(0), required_dtype(call.known_integer(call.input(1)))); }

ValueId gated_linear_unit(Call& call) {
  const ValueId x = call.input(0);
  const int axis = call.axis(call.rank(x));
  return call.mul(call.part(x, axis, 0, 2), call.unary(kSigmoid, call.part(x, axis, 1, 2)));
}

/// Float64 numbers between 0 and 1. With a seed they are the same in every run.
ValueId uniform(const Call& call, ValueId shape, int64_t stream) {
  const Options& options = call.options();
  const ValueId seeds = call.cast(call.list(DType::kF64, std::array{options.real("seed") * 1024, options.real("seed2"),
                                                                    static_cast<double>(stream)}),
                                  DType::kI64);
  const bool is_seeded = options.flag("seed") || options.flag("seed2");
  return call.emit(Random{}, {is_seeded ? seeds : call.join({call.input(call.input_count() - 1), seeds}), shape});
}

/// By the method of Box and Muller.
ValueId normal(const Call& call, ValueId shape) {
  const ValueId radius = call.unary(kSqrt, call.scaled(call.unary(kLog, uniform(call, shape, 0)), -2));
  return call.cast(call.mul(radius, call.unary(kCos, call.scaled(uniform(call, shape, 1), 2 * std::numbers::pi))),
                   DType::kF32);
}

ValueId random_uniform(Call& call) { return call.cast(uniform(call, call.index_list(0), 0), DType::kF32); }
ValueId random_standard_normal(Call& call) { return normal(call, call.index_list(0)); }
ValueId random_normal(Call& call) {
  return call.shifted(call.scaled(normal(call, call.shape_of(call.input(0))), call.options().real("scale")),
                      call.options().real("mean"));
}

/// The second output is one where an element is kept.
ValueId dropout(Call& call) {
  const ValueId x = call.input(0);
  const Dropout primitive = {call.options().real("keep_prob"), call.builder().origin()};
  const bool may_drop = primitive.kept > 0 && primitive.kept < 1 && call.dtype(x) == DType::kF32 &&
                        call.builder()[x].stage == Stage::kData;
  if (call.output_count() > 1) {
    const ValueId ones = call.filled(call.shape_of(x), call.dtype(x), 1);
    call.set_output(1, may_drop ? call.unary(UnaryKind::kSign,
                                             call.emit(primitive, {call.max(call.unary(UnaryKind::kSign, x), ones)}))
                                : ones);
  }
  return may_drop ? call.emit(primitive, {x}) : x;
}

constexpr Trait kAny = Trait::kElementwise;
constexpr std::string_view kFused = "activation_type:b";

constexpr Operator kOperators[] = {
    {"Abs", unary<kAbs>, "", kAny},
    {"Activation", activation, "activation_type:b alpha:f min_val:f max_val:f approximate:b", kAny},
    {"AddFusion", binary<kAdd>, kFused, kAny},
    {"AddN", add_all, "", Trait::kJoins},
    {"Cast", cast, "", Trait::kStored},
    {"Ceil", unary<kCeil>, "", kAny},
    {"Clip", clip, "max:f min:f", kAny},
    {"Cos", unary<kCos>, "", kAny},
    {"DivFusion", divide, kFused, kAny},
    {"Dropout", dropout, "keep_prob:f=0.5", Trait::kMoves, 1, 2},
    {"Eltwise", eltwise, "mode:b"},
    {"Elu", elu, "alpha:f", kAny},
    {"Equal", binary<kEqual>, "", kAny},
    {"Erf", unary<kErf>, "", kAny},
    {"ExpFusion", exponential, "base:f=-1 scale:f=1 shift:f", kAny},
    {"Floor", unary<kFloor>, "", kAny},
    {"FloorDiv", floor_divide, "", kAny},
    {"FloorMod", binary<kMod>, "", kAny},
    {"GLU", gated_linear_unit, "axis:l=-1"},
    {"Greater", binary<kLess, true>, "", kAny},
    {"GreaterEqual", binary<kLessOrEqual, true>, "", kAny},
    {"IsFinite", is_finite, "", kAny},
    {"LeakyRelu", leaky_relu, "negative_slope:f", kAny},
    {"Less", binary<kLess>, "", kAny},
    {"LessEqual", binary<kLessOrEqual>, "", kAny},
    {"Log", unary<kLog>, "", kAny},
    {"Log1p", log_of_successor, "", kAny},
    {"LogicalAnd", logical<kAnd>, "", kAny},
    {"LogicalNot", logical_not, "", kAny},
    {"LogicalOr", logical<kOr>, "", kAny},
    {"Maximum", binary<kMax>, "", kAny},
    {"Minimum", binary<kMin>, "", kAny},
    {"Mod", binary<kRemainder>, "", kAny},
    {"MulFusion", binary<kMul>, kFused, kAny},
    {"Neg", unary<kNeg>, "", kAny},
    {"NotEqual", not_equal, "", kAny},
    {"PowFusion", power, "scale:f=1 shift:f", kAny},
    {"RandomNormal", random_normal, "seed:f mean:f scale:f", Trait::kRandom},
    {"RandomStandardNormal", random_standard_normal, "seed:l seed2:l", Trait::kRandom},
    {"RealDiv", divide, "", kAny},
    {"Reciprocal", unary<kReciprocal>, "", kAny},
    {"Round", round, "", kAny},
    {"Rsqrt", reciprocal_root, "", kAny},
    {"Sin", unary<kSin>, "", kAny},
    {"Sqrt", unary<kSqrt>, "", kAny},
    {"Square", square, "", kAny},
    {"SquaredDifference", squared_difference, "", kAny},
    {"SubFusion", binary<kSub>, kFused, kAny},
    {"UniformReal", random_uniform, "seed:l seed2:l", Trait::kRandom},
};

}  // namespace

std::span<const Operator> arithmetic_operators() { return kOperators; }

}  // namespace sporeling::ms
