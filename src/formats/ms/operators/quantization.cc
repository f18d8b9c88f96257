#include "ir/ops/quantization.h"

#include "formats/layers.h"
#include "formats/ms/operator_table.h"
#include "formats/ms/quantized.h"

namespace sporeling::ms {
namespace {

/// Either side's scale serves if the other has none.
ValueId convert(Call& call) {
  const ValueId x = call.input(0);
  const DType to = required_dtype(call.options().integer("dst_t"));
  const TensorInfo& before = call.input_info(0).scales.empty() ? call.output_info() : call.input_info(0);
  const TensorInfo& after = call.output_info().scales.empty() ? before : call.output_info();
  if (is_integer(call.dtype(x)) && is_integer(to) && call.dtype(x) != to) {
    return call.cast(call.shifted(call.cast(x, DType::kI32), to == DType::kU8 ? 128 : -128), to);
  }
  const int axis = before.scales.size() > 1 ? call.axis(call.rank(x)) : 0;
  const auto change = [&](const std::vector<ValueId>& given) {
    const ValueId real = is_float(call.dtype(x)) ? given[0] : dequantize(call, given[0], before, axis);
    return is_float(to) ? real : quantize(call, real, after, to);
  };
  return before.scales.size() > 1 ? change({x}) : call.in_any_order({x}, change);
}

/// The axes whose slices each get a scale of their own.
Dims scaled_axes(const Call& call, int rank) {
  const Options& options = call.options();
  if (options.has("prefer_axes")) return checked_axes(options.dims("prefer_axes"), rank);
  return options.flag("activation_channel") ? Dims{call.axis(rank, "prefer_axis")} : Dims();
}

/// Gives the real numbers that the int8 elements would stand for, since their scale is only known in a run.
ValueId quantize_dynamically(Call& call) {
  const ValueId x = call.input(0);
  const Dims kept = scaled_axes(call, call.rank(x));
  Dims axes;
  for (const int64_t axis : Dims::iota(call.rank(x))) {
    if (!kept.contains(axis)) axes.push_back(axis);
  }
  const ValueId low = call.reduce(ReduceKind::kMin, x, axes);
  const ValueId high = call.reduce(ReduceKind::kMax, x, axes);
  const bool is_symmetric = call.options().flag("symmetric");
  const ValueId range = is_symmetric ? call.max(high, call.unary(UnaryKind::kNeg, low)) : call.sub(high, low);
  const ValueId usable = call.select(call.less(call.scalar_like(x, 0), range), range, call.scalar_like(x, 0.01));
  const ValueId scale = call.div(usable, call.scalar_like(x, is_symmetric ? 127 : 255));
  const ValueId none = call.builder().scalar(DType::kI8, 0);
  const Quantize rounding = {.rounds_away = true};
  if (is_symmetric) return call.emit(Dequantize{}, {call.emit(rounding, {x, scale, none}), scale, none});
  // The range need not hold zero, so its point may be no int8.
  const ValueId zero = round_half_away(call, call.sub(call.scalar_like(x, -128), call.div(low, scale)));
  const ValueId steps = call.emit(rounding, {call.add(call.div(x, scale), zero), call.scalar_like(x, 1), none});
  return call.emit(Dequantize{}, {steps, scale, call.cast(zero, DType::kI32)});
}

constexpr Operator kOperators[] = {
    {"DynamicQuant", quantize_dynamically,
     "symmetric:b dst_type:- activation_channel:b prefer_axis:l transpose:- prefer_axes:I", Trait::kStored},
    {"QuantDTypeCast", convert, "src_t:l dst_t:l axis:l", Trait::kStored},
};

}  // namespace

std::span<const Operator> quantization_operators() { return kOperators; }

}  // namespace sporeling::ms
