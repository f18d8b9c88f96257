#include "runtime/lower/byte_fusion.h"

#include <algorithm>

#include "ir/elements.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/quantization.h"
#include "passes/term.h"

namespace sporeling {

using enum kernels::Requantization::Result;

ByteFusion::ByteFusion(Lowering& lowering, ValueId value, const ByteSource& source, int column_axis,
                       const Layout& layout)
    : result_(value), column_axis_(column_axis), data_(lowering, source.scale, source.zero_point) {
  if (lowering[result_].type.dtype == DType::kI32) take_sums(lowering);
  if (lowering[result_].type.dtype == DType::kF32) take_reals(lowering, layout);
  if (lowering[result_].type.dtype != DType::kU8) return;
  take_sum(lowering, layout);
  if (const Term next(lowering.graph(), lowering.sole_user(result_)); next.as<LookUp>() != nullptr) {
    table_ = lowering.view(next.operand(1).value()).address;
    take(lowering, next.value());
  }
}

void ByteFusion::take(Lowering& lowering, ValueId last) {
  absorb_through(lowering, std::exchange(result_, last), last);
}

std::optional<Tensor> ByteFusion::next_list(const Lowering& lowering) const {
  const ValueId next = lowering.sole_user(result_);
  if (next == kNoValue || lowering[next].type != lowering[result_].type || lowering[next].operands.size() != 2)
    return std::nullopt;
  const Node& list = lowering[lowering[next].operands[1]];
  if (!list.is_constant() || !varies_only_along(list.type.shape, lowering.shape(next).rank(), column_axis_))
    return std::nullopt;
  return list.value->tensor();
}

Address ByteFusion::hold_list(Lowering& lowering, const std::function<int32_t(int64_t)>& entry) const {
  const Tensor list({DType::kI32, {lowering.shape(result_)[column_axis_]}});
  int64_t column = 0;
  for (int32_t& each : list.elements<int32_t>()) each = entry(column++);
  return lowering.hold(list).address;
}

void ByteFusion::take_sums(Lowering& lowering) {
  const auto next = [&] { return Term(lowering.graph(), lowering.sole_user(result_)); };
  if (const std::optional<Tensor> bias = next_list(lowering); bias && next().left(BinaryKind::kAdd)) {
    bias_ =
        hold_list(lowering, [list = bias->elements<int32_t>()](int64_t column) { return list[column % list.size()]; });
    take(lowering, next().value());
  }
  if (next().as<Rescale>() != nullptr) return take_fixed_point(lowering);
  if (next().as<Cast>() == nullptr || next().node().type.dtype != DType::kF32) return;
  take(lowering, next().value());
  // The data's own scale is 1, so one that a run finds can take its place.
  const Term scale = next().besides(BinaryKind::kMul, {lowering.graph(), result_});
  if (scale && lowering.is_ready(scale.value()) && element_count(scale.node().type.shape) == 1 &&
      next().node().type == lowering[result_].type) {
    data_.scale = Number(lowering, scale.value());
    take(lowering, next().value());
  }
}

void ByteFusion::take_fixed_point(Lowering& lowering) {
  const std::optional<Tensor> reals = next_list(lowering);
  const std::optional<Rounded> rounded = rounding_after(lowering, lowering.sole_user(result_));
  if (!reals || !rounded) return;
  std::vector<kernels::FixedFactor> factors;
  for (const double real : load_all<double>(*reals)) {
    const std::optional<kernels::FixedFactor> factor = fixed_factor(real);
    if (!factor) return;
    factors.push_back(*factor);
  }
  multipliers_ = hold_list(lowering, [&](int64_t column) { return factors[column % factors.size()].multiplier; });
  shifts_ = hold_list(lowering, [&](int64_t column) { return factors[column % factors.size()].shift; });
  known_.result = kFixed;
  known_.rounding = rounded->rounding;
  take(lowering, rounded->result);
}

void ByteFusion::take_reals(Lowering& lowering, const Layout& layout) {
  const Fusion& fusion = reals_.emplace(result_, column_axis_, layout).extend(lowering);
  result_ = fusion.result();
  known_.result = kReals;
  std::optional<Rounded> rounded = rounding_after(lowering, result_);
  if (!rounded) return;
  if (const std::optional<UnaryFunction>& activation = fusion.activation();
      activation && activation->kind == UnaryKind::kClamp) {
    rounded->clamp_first(*activation);
    has_clamp_in_rounding_ = true;
  }
  known_.result = kSteps;
  known_.step = rounded->step;
  known_.rounding = rounded->rounding;
  take(lowering, rounded->result);
}

void ByteFusion::take_sum(Lowering& lowering, const Layout& layout) {
  ValueId add = lowering.sole_user(result_);
  const auto only_widens = [&](const Op& op) { return op.as<Dequantize>() != nullptr || op.as<Rescale>() != nullptr; };
  while (add != kNoValue && only_widens(lowering[add].op)) add = lowering.sole_user(add);
  std::optional<SumOfBytes> found = add != kNoValue ? sum_of_bytes(lowering, add) : std::nullopt;
  if (!found) return;
  const bool is_first = found->terms[0] == result_;
  const ValueId other = found->terms[is_first ? 1 : 0];
  const std::optional<View> rows = lowering.is_ready(other) ? collapse(lowering.view(other), layout) : std::nullopt;
  if (!rows) return;
  if (!is_first) std::swap(found->sum.terms[0], found->sum.terms[1]);
  sum_ = found->sum;
  addend_ = Matrix(*rows);
  take(lowering, found->result);
}

void ByteFusion::describe(StepNeeds& needs) const {
  data_.describe(needs);
  if (reals_) reals_->describe(needs);
  needs.kernel += concat(known_.result == kReals ? " to floats" : "", sum_ ? " +sum" : "", table_ ? " +table" : "");
  needs.touched.insert(needs.touched.end(), {bias_, multipliers_, shifts_, addend_.address, table_});
}

kernels::Requantization ByteFusion::in(const Frame& frame) const {
  const auto integers = [&](Address address) { return reinterpret_cast<const int32_t*>(frame.bytes(address)); };
  kernels::Requantization how = known_;
  how.data = data_.in(frame);
  how.bias = integers(bias_);
  how.multipliers = integers(multipliers_);
  how.shifts = integers(shifts_);
  if (reals_) how.epilogue = reals_->in(frame);
  if (has_clamp_in_rounding_) how.epilogue.activation = nullptr;
  how.sum = sum_ ? &*sum_ : nullptr;
  how.addend = frame.read_bytes(addend_);
  how.table = reinterpret_cast<const uint8_t*>(frame.bytes(table_));
  return how;
}

}  // namespace sporeling
