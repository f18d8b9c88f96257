#include <bit>
#include <numbers>

#include "formats/onnx/operator_table.h"
#include "formats/onnx/tensors.h"
#include "ir/ops/numerics.h"
#include "ir/ops/reductions.h"
#include "ir/ops/training.h"

namespace sporeling::onnx {
namespace {

using enum UnaryKind;

/// Float64 numbers between 0 and 1. A node that needs two sets asks for each `stream`.
ValueId uniform(const Call& call, ValueId shape, int64_t seed, int64_t stream = 0) {
  return call.emit(Random{}, {call.join({call.nonce(), call.integers({seed, stream})}), shape});
}

int64_t seed_of(const Call& call) { return std::bit_cast<int32_t>(call.attributes().real("seed", 0)); }

ValueId shape_of_result(const Call& call) {
  return call.has_input(0) ? call.shape_of(call.input(0))
                           : call.builder().integers(call.attributes().integers("shape"));
}

ValueId as_result(const Call& call, ValueId x) {
  if (call.attributes().has("dtype")) return call.cast(x, to_dtype(call.attributes().integer("dtype")));
  return call.cast(x, call.has_input(0) ? call.dtype(call.input(0)) : DType::kF32);
}

ValueId random_uniform(Call& call) {
  const double low = call.attributes().real("low", 0);
  const ValueId x = uniform(call, shape_of_result(call), seed_of(call));
  return as_result(call, call.shifted(call.scaled(x, call.attributes().real("high", 1) - low), low));
}

/// By the method of Box and Muller.
ValueId random_normal(Call& call) {
  const ValueId shape = shape_of_result(call);
  const ValueId radius = call.unary(kSqrt, call.scaled(call.unary(kLog, uniform(call, shape, seed_of(call))), -2));
  const ValueId angle = call.scaled(uniform(call, shape, seed_of(call), 1), 2 * std::numbers::pi);
  const ValueId x = call.mul(radius, call.unary(kCos, angle));
  return as_result(call,
                   call.shifted(call.scaled(x, call.attributes().real("scale", 1)), call.attributes().real("mean", 0)));
}

ValueId bernoulli(Call& call) {
  return as_result(
      call, call.less(uniform(call, shape_of_result(call), seed_of(call)), call.cast(call.input(0), DType::kF64)));
}

/// The largest of the logits plus Gumbel noise falls on each class as often as their softmax says.
ValueId multinomial(Call& call) {
  const ValueId logits = call.unsqueeze(call.cast(call.input(0, 2), DType::kF64), {1});
  const ValueId shape =
      call.spread(call.integers({call.attributes().integer("sample_size", 1)}), Dims{1}, call.shape_of(logits));
  const ValueId noise = call.unary(kLog, call.unary(kNeg, call.unary(kLog, uniform(call, shape, seed_of(call)))));
  const ValueId chosen = call.squeeze(call.emit(ArgExtreme{2}, {call.sub(logits, noise)}), {2});
  return call.cast(chosen, to_dtype(call.attributes().integer("dtype", 6)));
}

/// The share that is dropped, if it is known. Before operator set 12 that is an attribute, and only our training uses
/// it.
std::optional<double> fixed_ratio(const Call& call) {
  if (!call.has_input(1)) return call.attributes().real("ratio", 0.5F);
  return call.is_constant(call.input(1)) ? std::optional(call.numbers(call.as_scalar(call.input(1)))[0]) : std::nullopt;
}

ValueId dropout(Call& call) {
  const ValueId x = call.input(0);
  if (call.builder().keeps_weights() && call.dtype(x) == DType::kF32 && call.builder()[x].stage == Stage::kData) {
    if (const std::optional<double> ratio = fixed_ratio(call); ratio && *ratio >= 0 && *ratio < 1) {
      const ValueId ones = call.filled(call.shape_of(x), DType::kF32, 1);
      const Dropout primitive = {1 - *ratio, call.builder().origin()};
      call.set_output(1, call.cast(call.emit(primitive, {call.max(call.unary(kSign, x), ones)}), DType::kBool));
      return call.emit(primitive, {x});
    }
  }
  if (!call.has_input(2) || (call.is_constant(call.input(2)) && call.known_integer(call.input(2)) == 0)) {
    if (call.node().has_output(1))
      call.set_output(1, call.filled(call.shape_of(x), call.opset() < 10 ? call.dtype(x) : DType::kBool, 1));
    return x;
  }
  const ValueId given = call.has_input(1) ? call.cast(call.as_scalar(call.input(1)), DType::kF64)
                                          : call.builder().scalar(DType::kF64, 0.5);
  const ValueId ratio = call.select(call.as_scalar(call.input(2)), given, call.scalar_like(given, 0));
  const ValueId is_kept = call.less(ratio, uniform(call, call.shape_of(x), call.attributes().integer("seed", 0)));
  call.set_output(1, is_kept);
  const ValueId share = call.cast(call.sub(call.scalar_like(ratio, 1), ratio), call.dtype(x));
  return call.select(is_kept, call.div(x, share), call.scalar_like(x, 0));
}

constexpr Operator kOperators[] = {
    {"Bernoulli", 1, bernoulli, "dtype seed", nullptr, Trait::kRandom},
    {"Dropout", 3, dropout, "ratio seed", nullptr, Trait::kRandom},
    {"Multinomial", 1, multinomial, "dtype sample_size seed", nullptr, Trait::kRandom},
    {"RandomNormal", 0, random_normal, "dtype mean scale seed shape", nullptr, Trait::kRandom},
    {"RandomNormalLike", 1, random_normal, "dtype mean scale seed", nullptr, Trait::kRandom},
    {"RandomUniform", 0, random_uniform, "dtype high low seed shape", nullptr, Trait::kRandom},
    {"RandomUniformLike", 1, random_uniform, "dtype high low seed", nullptr, Trait::kRandom},
};

}  // namespace

std::span<const Operator> random_operators() { return kOperators; }

}  // namespace sporeling::onnx
