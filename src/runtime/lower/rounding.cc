#include "runtime/lower/rounding.h"

#include <algorithm>
#include <cmath>

#include "ir/elements.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/quantization.h"
#include "passes/term.h"

namespace sporeling {

namespace {

/// Products and ratios of a few such stay finite.
bool is_moderate(std::optional<double> scale) { return scale && *scale > 1e-15 && *scale < 1e15; }

/// The factor of a Rescale, if it has one only.
std::optional<kernels::FixedFactor> factor_of(Term term) {
  if (term.as<Rescale>() == nullptr || term.rank() != term.operand(0).rank()) return std::nullopt;
  return fixed_factor(term.operand(1).number().value_or(0));
}

}  // namespace

Number::Number(Lowering& lowering, ValueId value) : dtype_(lowering[value].type.dtype) {
  if (lowering[value].is_constant()) {
    known_ = load<double>(lowering[value].value->tensor(), 0);
  } else {
    address_ = lowering.view(value).address;
  }
}

double Number::in(const Frame& frame) const {
  return address_ ? load<double>(Tensor::borrow({dtype_, {}}, frame.bytes(address_)), 0) : known_;
}

kernels::Scale RunScale::in(const Frame& frame) const {
  constexpr double kFarthest = INT32_MAX - 256;
  return {static_cast<float>(scale.in(frame)),
          static_cast<int32_t>(std::clamp(zero_point.in(frame), -kFarthest, kFarthest))};
}

void Rounded::clamp_first(const UnaryFunction& clamp) {
  const auto byte_of = [&](float real) {
    const float steps = rounding.rounds_away ? std::round(real / step) : std::rint(real / step);
    return static_cast<int32_t>(std::fmin(std::fmax(steps + static_cast<float>(rounding.zero_point), 0.0F), 255.0F));
  };
  const auto held = [&](int32_t byte) { return std::clamp(byte, rounding.low, rounding.high); };
  const int32_t high = held(byte_of(clamp.beta));
  rounding.low = std::min(held(byte_of(clamp.alpha)), high);
  rounding.high = high;
}

std::optional<Rounded> rounding_after(const Lowering& lowering, ValueId value) {
  const Term next(lowering.graph(), lowering.sole_user(value));
  const bool clamps = static_cast<bool>(next.inside(UnaryKind::kClamp));
  const Term last = clamps ? Term(lowering.graph(), lowering.sole_user(next.value())) : next;
  if (last.as<Quantize>() == nullptr || last.node().type != TensorType{DType::kU8, lowering.shape(value)})
    return std::nullopt;
  const std::optional<double> step = last.operand(1).number();
  const std::optional<double> zero_point = last.operand(2).number();
  if (!step || !zero_point || !is_moderate(step) || (!is_float(lowering[value].type.dtype) && step != 1))
    return std::nullopt;
  Rounded rounded = {
      last.value(),
      static_cast<float>(*step),
      {.zero_point = static_cast<int32_t>(*zero_point), .rounds_away = last.as<Quantize>()->rounds_away}};
  if (clamps) rounded.clamp_first(next.as<Unary>()->function);
  return rounded;
}

std::optional<kernels::FixedFactor> fixed_factor(double real) {
  const FixedPoint fixed(real);
  if (!(real > 0 && std::isfinite(real)) || fixed.shift > 0) return std::nullopt;
  return kernels::FixedFactor{static_cast<int32_t>(fixed.multiplier), -fixed.shift};
}

std::optional<SumOfBytes> sum_of_bytes(const Lowering& lowering, ValueId value) {
  const Graph& graph = lowering.graph();
  const Term root(graph, value);
  if (!root.left(BinaryKind::kAdd)) return std::nullopt;
  SumOfBytes found;
  kernels::ByteSum& sum = found.sum;
  sum.is_fixed = root.node().type.dtype == DType::kI32;
  const auto factor = sum.is_fixed ? factor_of({graph, lowering.sole_user(value)}) : kernels::FixedFactor();
  const auto rounded =
      factor ? rounding_after(lowering, sum.is_fixed ? lowering.sole_user(value) : value) : std::nullopt;
  if (!factor || !rounded) return std::nullopt;
  for (const int i : {0, 1}) {
    const auto own_factor = sum.is_fixed ? factor_of(root.operand(i)) : kernels::FixedFactor();
    if (!own_factor) return std::nullopt;
    const auto source = byte_source(graph, (sum.is_fixed ? root.operand(i).operand(0) : root.operand(i)).value());
    if (!source || graph[source->bytes].type.shape != lowering.shape(value) ||
        graph[source->zero_point].type.dtype != DType::kU8)
      return std::nullopt;
    const double scale = Term(graph, source->scale).number().value_or(0);
    const std::optional<double> zero_point = Term(graph, source->zero_point).number();
    if (!zero_point || !is_moderate(scale) || (sum.is_fixed && scale > 0x1p20)) return std::nullopt;
    found.terms[i] = source->bytes;
    sum.terms[i] = {static_cast<int32_t>(*zero_point), static_cast<float>(scale / rounded->step),
                    sum.is_fixed ? static_cast<int32_t>(scale) : 0, *own_factor};
  }
  found.result = rounded->result;
  sum.fixed = *factor;
  sum.rounding = rounded->rounding;
  return found;
}

void absorb_through(Lowering& lowering, ValueId first, ValueId last) {
  while (first != last) lowering.absorb(first = lowering.sole_user(first));
}

}  // namespace sporeling
