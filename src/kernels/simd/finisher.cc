#include "kernels/simd/finisher.h"

#include "kernels/simd/entry_points.h"

namespace sporeling::kernels::SPORELING_ISA {

using enum Requantization::Result;

Finisher::Finisher(const Requantization& requantization, const ByteWeights& weights, const Destination& output,
                   Range columns, int32_t shift)
    : how_(requantization),
      output_(output),
      columns_(columns.size()),
      pitch_(parts_of(columns_, kLanes) * kLanes),
      passes_through_reals_(how_.result == kReals || how_.epilogue.residual.data != nullptr ||
                            how_.epilogue.activation != nullptr),
      rounds_up_(how_.rounding.low >= how_.rounding.zero_point) {
  output_.column += columns.begin;
  output_.data = static_cast<uint8_t*>(output.data) + columns.begin * (how_.result <= kReals ? sizeof(float) : 1);
  // The part of a zero point that could overflow the sums is taken off the real numbers.
  const auto zero_point = static_cast<int32_t>(lesser(greater(how_.data.zero_point, 0), 255));
  const Vector excess = splat(static_cast<float>(zero_point - how_.data.zero_point));
  const Vector per_step = splat(passes_through_reals_ ? 1 : 1 / how_.step);
  for_each_vector(columns_, [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
    const auto floats = [&](const float* list, float absent) SPORELING_LAMBDA {
      return list != nullptr ? lanes.load(list + output_.column + column) : splat(absent);
    };
    const auto integers = [&](const int32_t* list) SPORELING_LAMBDA {
      return hn::BitCast(IntegerTag(), floats(reinterpret_cast<const float*>(list), 0));
    };
    const Integers totals = integers(weights.totals);
    store(integers(how_.bias) + totals * splat_integer(shift - zero_point), starts_ + column);
    store(integers(weights.zero_points), zero_points_ + column);
    if (how_.result == kFixed) {
      store(integers(how_.multipliers), multipliers_ + column);
      const Integers shifts = integers(how_.shifts);
      store(shifts, shifts_ + column);
      store(hn::Max(shifts - splat_integer(1), splat_integer(0)), lesser_shifts_ + column);
      store(hn::ShiftRight<2>(splat_integer(1) << shifts), halves_ + column);
      const auto is_usual = hn::And(shifts > splat_integer(1), shifts < splat_integer(31));
      if (static_cast<int64_t>(hn::CountTrue(IntegerTag(), is_usual)) < lesser(columns_ - column, kLanes))
        rounds_up_ = false;
      return;
    }
    const Vector factor = floats(weights.scales, 1) * splat(how_.data.scale) * floats(how_.epilogue.scale, 1);
    store(factor * per_step, factors_ + column);
    store(fused(to_floats(totals) * excess, factor, floats(how_.epilogue.bias, 0)) * per_step, biases_ + column);
  });
}

void Finisher::make_reals(const int32_t* sums, Rows output, Range rows) const {
  const Epilogue whole = how_.epilogue.at(output_.row + rows.begin, output_.column);
  const ConstRows residual = whole.residual;
  const int64_t pitch = pitch_;
  for (int64_t row = 0; row < rows.size(); ++row) {
    for_each_vector(columns_, [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
      const Vector real =
          fused(to_floats(load(sums + row * pitch + column)), load(factors_ + column), load(biases_ + column));
      lanes.store(residual.data != nullptr ? real + lanes.load(residual[row] + column) : real, output[row] + column);
    });
  }
  activate(whole.activation, output, {rows.size(), columns_});
}

void Finisher::round_into(ByteRows output, int32_t* sums, Range rows, const uint8_t* table) const {
  const Extent extent = {rows.size(), columns_};
  const int64_t pitch = pitch_;
  if (kLanes > 1 && how_.result == kFixed && rounds_up_) {
    return map_to_bytes(
        output, extent, how_.rounding, table, [=, this](int64_t row, int64_t column, const auto&) SPORELING_LAMBDA {
          const Integers high = high_product<1>(load(sums + row * pitch + column), load(multipliers_ + column));
          return (high + load(halves_ + column)) >> load(lesser_shifts_ + column);
        });
  }
  if (how_.result == kFixed) {
    return map_to_bytes(
        output, extent, how_.rounding, table, [=, this](int64_t row, int64_t column, const auto&) SPORELING_LAMBDA {
          return times_fixed(load(sums + row * pitch + column), load(multipliers_ + column), load(shifts_ + column));
        });
  }
  if (!passes_through_reals_) {
    return map_to_bytes(
        output, extent, how_.rounding, table, [=, this](int64_t row, int64_t column, const auto&) SPORELING_LAMBDA {
          return fused(to_floats(load(sums + row * pitch + column)), load(factors_ + column), load(biases_ + column));
        });
  }
  auto* reals = reinterpret_cast<float*>(sums);
  make_reals(sums, {reals, pitch}, rows);
  const Vector per_step = splat(1 / how_.step);
  map_to_bytes(output, extent, how_.rounding, table, [=](int64_t row, int64_t column, const auto&) SPORELING_LAMBDA {
    const Vector steps = load(reals + row * pitch + column) * per_step;
    return hn::IfThenElse(hn::Eq(steps, steps), steps, splat(-kInfinity));
  });
}

void Finisher::finish(int32_t* sums, Range rows, const int32_t* data_sums) const {
  for (int64_t row = 0; row < rows.size() && data_sums != nullptr; ++row) {
    for (int64_t column = 0; column < pitch_; column += kLanes) {
      int32_t* at = sums + row * pitch_ + column;
      store(load(at) - load(data_sums + row * kLanes) * load(zero_points_ + column), at);
    }
  }
  if (how_.result <= kReals) {
    const Rows output = {static_cast<float*>(output_.data) + rows.begin * output_.step, output_.step};
    if (how_.result == kReals) return make_reals(sums, output, rows);
    for (int64_t row = 0; row < rows.size(); ++row)
      __builtin_memcpy(output[row], sums + row * pitch_, columns_ * sizeof(int32_t));
    return;
  }
  const ByteRows output = {static_cast<uint8_t*>(output_.data) + rows.begin * output_.step, output_.step};
  const Extent extent = {rows.size(), columns_};
  const bool looks_up_at_once = how_.sum == nullptr && has_byte_permutes();
  round_into(output, sums, rows, looks_up_at_once ? how_.table : nullptr);
  if (how_.sum != nullptr) {
    const ConstByteRows addend = {how_.addend[output_.row + rows.begin] + output_.column, how_.addend.step};
    add_bytes({output.data, output.step}, addend, output, extent, *how_.sum);
  }
  if (how_.table != nullptr && !looks_up_at_once) look_up({output.data, output.step}, output, extent, how_.table);
}

}  // namespace sporeling::kernels::SPORELING_ISA
