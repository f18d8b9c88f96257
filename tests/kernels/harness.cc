#include "kernels/harness.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "base/float_state.h"
#include "ir/ops/elementwise.h"

namespace sporeling::kernels {
namespace {

int64_t random_gap(Random& random) { return random.one_in(2) ? 0 : random.between(1, 19); }

bool is_close(float actual, Expected expected) {
  if (std::isnan(expected.value)) return std::isnan(actual) && !GuardedBytes::is_blank(&actual, sizeof actual);
  return actual == static_cast<float>(expected.value) ||
         (std::isfinite(expected.value) && std::abs(actual - expected.value) <= expected.tolerance);
}

}  // namespace

void for_each_set(const std::function<void(const Kernels&)>& body) {
  const ScopedFloatState float_state;
  for (int i = 0; supported(i) != nullptr; ++i) {
    SCOPED_TRACE(supported(i)->name);
    body(*supported(i));
  }
}

void for_each_case(int seeds, const std::function<void(const Kernels&, Random&)>& body) {
  for_each_set([&](const Kernels& kernels) { for_each_seed(seeds, [&](Random& random) { body(kernels, random); }); });
}

int64_t random_length(const Kernels& kernels, Random& random, int64_t vectors) {
  const int64_t whole = random.between(1, vectors) * kernels.lanes;
  return std::max<int64_t>(random.one_in(2) ? whole + random.between(-1, 1) : whole - random.below(kernels.lanes), 1);
}

double evaluate(const UnaryFunction& function, double x) {
  static const std::array kOperands = {Tensor({DType::kF64, {}})};
  static const Tensor kResult({DType::kF64, {}});
  std::memcpy(kOperands[0].bytes(), &x, sizeof x);
  Unary{function}.evaluate(kOperands, kResult);
  std::memcpy(&x, kResult.bytes(), sizeof x);
  return x;
}

Expected Sum::expected(double factor) const {
  return {total_ * factor, (2 + std::sqrt(terms_)) * kUlp * magnitude_ * std::abs(factor)};
}

TestRows::TestRows(Random& random, Extent extent, int64_t gap)
    : extent_(extent),
      bytes_((extent.rows * (extent.columns + gap) - gap) * sizeof(float),
             random.one_in(3) ? GuardedBytes::Guard::kBefore : GuardedBytes::Guard::kAfter),
      rows_{reinterpret_cast<float*>(bytes_.data()), extent.columns + gap} {}

TestRows TestRows::dense(Random& random, Extent extent) {
  TestRows rows(random, extent, 0);
  float* floats = rows[0];
  for (int64_t i = 0; i < extent.rows * extent.columns; ++i) floats[i] = random.real();
  return rows;
}

TestRows TestRows::input(Random& random, Extent extent) {
  TestRows rows = output(random, extent);
  if (random.one_in(6)) rows.rows_ = {rows[extent.rows - 1], -rows.step()};
  rows.fill([&](int64_t, int64_t) { return random.real(); });
  return rows;
}

TestRows TestRows::output(Random& random, Extent extent) { return {random, extent, random_gap(random)}; }

void TestRows::fill(const std::function<float(int64_t, int64_t)>& function) const {
  for (int64_t row = 0; row < extent_.rows; ++row) {
    for (int64_t column = 0; column < extent_.columns; ++column) (*this)[row][column] = function(row, column);
  }
}

TestRows TestRows::copy(Random& random) const {
  TestRows rows = output(random, extent_);
  for (int64_t row = 0; row < extent_.rows; ++row) std::copy_n((*this)[row], extent_.columns, rows[row]);
  return rows;
}

testing::AssertionResult TestRows::match(
    const std::function<std::optional<Expected>(int64_t, int64_t)>& expected) const {
  if (!bytes_.is_blank_outside()) return testing::AssertionFailure() << "memory outside the rows was written";
  for (int64_t row = 0; row < extent_.rows; ++row) {
    const float* floats = (*this)[row];
    if (row + 1 < extent_.rows &&
        !GuardedBytes::is_blank(floats + extent_.columns, (step() - extent_.columns) * sizeof(float))) {
      return testing::AssertionFailure() << "the gap after row " << row << " was written";
    }
    for (int64_t column = 0; column < extent_.columns; ++column) {
      const std::optional<Expected> wanted = expected(row, column);
      if (wanted ? is_close(floats[column], *wanted) : GuardedBytes::is_blank(floats + column, sizeof(float))) continue;
      auto failure = testing::AssertionFailure() << "element (" << row << ", " << column << ") of " << extent_.rows
                                                 << "x" << extent_.columns << " is " << floats[column];
      return wanted ? failure << ", not within " << wanted->tolerance << " of " << wanted->value
                    : failure << ", and should not have been written";
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult TestRows::have_bits_of(const TestRows& other) const {
  for (int64_t row = 0; row < extent_.rows; ++row) {
    if (std::memcmp((*this)[row], other[row], extent_.columns * sizeof(float)) != 0) {
      return testing::AssertionFailure() << "row " << row << " of " << extent_.rows << "x" << extent_.columns
                                         << " differs";
    }
  }
  return testing::AssertionSuccess();
}

TestEpilogue::TestEpilogue(Random& random, Extent extent, Contract contract) {
  if (random.one_in(2)) scale_ = TestRows::dense(random, {1, extent.columns + contract.spare_floats});
  if (random.one_in(2)) bias_ = TestRows::dense(random, {1, extent.columns + contract.spare_floats});
  if (contract.takes_residual && random.one_in(2)) residual_ = TestRows::input(random, extent);
  if (random.one_in(3)) return;
  // None of these gives the same when it is applied twice, but for the clamps.
  activation_ = random.pick<UnaryFunction>({{UnaryKind::kClamp, 0, kInfinity},
                                            {UnaryKind::kClamp, -0.25F, 0.5F},
                                            {UnaryKind::kLeakyRelu, 0.1F},
                                            {UnaryKind::kHardSwish, 1.0F / 6, 0.5F},
                                            {UnaryKind::kSilu},
                                            {UnaryKind::kGelu}});
}

Epilogue TestEpilogue::get() const {
  return {scale_ ? (*scale_)[0] : nullptr, bias_ ? (*bias_)[0] : nullptr, residual_ ? *residual_ : ConstRows(),
          activation_ ? &*activation_ : nullptr};
}

Epilogue TestEpilogue::in_place_of(const TestRows& output) const {
  Epilogue epilogue = get();
  if (!residual_) return epilogue;
  output.fill([&](int64_t row, int64_t column) { return (*residual_)[row][column]; });
  epilogue.residual = output;
  return epilogue;
}

Expected TestEpilogue::apply(Expected sum, int64_t row, int64_t column) const {
  constexpr double kSteepestActivation = 1.5;
  double value = sum.value;
  if (scale_) value *= (*scale_)[0][column];
  if (bias_) value += (*bias_)[0][column];
  if (residual_) value += (*residual_)[row][column];
  if (activation_) value = evaluate(*activation_, value);
  return {value, kSteepestActivation * sum.tolerance + 4 * kUlp * (std::abs(sum.value) + 2)};
}

}  // namespace sporeling::kernels
