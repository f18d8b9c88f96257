#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/harness.h"

namespace sporeling::kernels {
namespace {

/// Mostly a few short rows, and sometimes ones that are longer than any block.
Extent random_extent(const Kernels& kernels, Random& random) {
  if (random.one_in(10)) return {random.between(1, 5), random_length(kernels, random, 300)};
  return {random.between(1, 11), random_length(kernels, random, 5)};
}

/// `arguments` has no output yet.
void check_softmax(const Kernels& kernels, Random& random, const TestRows& input, RowSoftmax arguments) {
  const auto [rows, columns] = arguments.extent;
  const bool in_place = random.one_in(3);
  const TestRows output = in_place ? input.copy(random) : TestRows::output(random, arguments.extent);
  arguments.input = in_place ? output : input;
  arguments.output = output;
  kernels.softmax(arguments);

  const auto logit = [&](int64_t row, int64_t column) {
    return double{input[row][column]} * arguments.scale +
           (arguments.mask.data != nullptr ? arguments.mask[row][column] : 0);
  };
  std::vector<double> largest(rows, -kInfinity);
  std::vector<double> sums(rows);
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < columns; ++column) largest[row] = std::max(largest[row], logit(row, column));
    for (int64_t column = 0; column < columns; ++column) sums[row] += std::exp(logit(row, column) - largest[row]);
  }
  EXPECT_TRUE(output.match([&](int64_t row, int64_t column) -> Expected {
    const double distance = largest[row] - logit(row, column);
    const double value = std::exp(-distance) / sums[row];
    if (arguments.nan_as_zero && std::isnan(value)) return {0};
    // An error in a logit is a relative error in its power.
    const double units =
        8 + std::sqrt(arguments.extent.columns) + 2 * (std::abs(largest[row]) + std::min(distance, 100.0));
    return {value, units * kUlp * value + 2 * std::numeric_limits<float>::min()};
  }));
}

TEST(Softmax, ScalesMasksAndNormalisesEachRow) {
  for_each_case(100, [](const Kernels& kernels, Random& random) {
    const Extent extent = random_extent(kernels, random);
    const TestRows input = TestRows::input(random, extent);
    const TestRows mask = TestRows::input(random, extent);
    const ConstRows mask_rows = random.pick<ConstRows>({{}, mask, {mask[0], 0}});
    check_softmax(kernels, random, input,
                  {.extent = extent, .scale = random.pick({1.0F, 0.125F, -3.0F, 200.0F}), .mask = mask_rows});
  });
}

TEST(Softmax, TakesRowsThatAreFarFromZero) {
  for_each_case(20, [](const Kernels& kernels, Random& random) {
    const Extent extent = random_extent(kernels, random);
    const TestRows input = TestRows::input(random, extent);
    input.fill([&](int64_t row, int64_t) { return (row % 2 == 0 ? -500 : 500) + random.real(); });
    check_softmax(kernels, random, input, {.extent = extent});
  });
}

TEST(Softmax, ErrorsDoNotPileUpAlongARowAsLongAsAVocabulary) {
  // One likely word, beside which each of the others is less than half a unit in the last place.
  std::vector<float> logits(250'000, -17);
  logits[0] = 0;
  const double expected = 1 / (1 + 249'999 * std::exp(-17.0));
  for_each_set([&](const Kernels& kernels) {
    std::vector<float> row = logits;
    kernels.softmax({{row.data(), 0}, {row.data(), 0}, {1, std::ssize(row)}});
    EXPECT_NEAR(row[0], expected, 1e-5);
  });
}

TEST(Softmax, SpoilsOrZeroesOnlyTheRowsThatHaveNoAnswer) {
  for_each_case(100, [](const Kernels& kernels, Random& random) {
    const Extent extent = {random.between(1, 11), random_length(kernels, random, 3)};
    const TestRows input = TestRows::input(random, extent);
    const TestRows mask = TestRows::input(random, extent);
    const int64_t wholly_masked = random.below(extent.rows);
    mask.fill([&](int64_t row, int64_t) { return row == wholly_masked || random.one_in(3) ? -kInfinity : 0; });
    for (const float special : {kNan, kInfinity}) {
      const int64_t row = random.below(extent.rows);
      input[row][random.below(extent.columns)] = special;
    }
    check_softmax(kernels, random, input, {.extent = extent, .mask = mask, .nan_as_zero = random.one_in(2)});
  });
}

void check_normalize(const Kernels& kernels, Random& random, const TestRows& input, Extent extent, float epsilon) {
  const TestEpilogue epilogue(random, extent, {.takes_residual = false});
  const bool in_place = random.one_in(3);
  const TestRows output = in_place ? input.copy(random) : TestRows::output(random, extent);
  kernels.normalize(in_place ? output : input, output, extent, epsilon, epilogue.get());

  std::vector<double> means(extent.rows);
  std::vector<double> variances(extent.rows);
  const auto count = static_cast<double>(extent.columns);
  for (int64_t row = 0; row < extent.rows; ++row) {
    for (int64_t column = 0; column < extent.columns; ++column) means[row] += input[row][column] / count;
    for (int64_t column = 0; column < extent.columns; ++column) {
      variances[row] += std::pow(input[row][column] - means[row], 2) / count;
    }
  }
  EXPECT_TRUE(output.match([&](int64_t row, int64_t column) {
    const double value = (input[row][column] - means[row]) / std::sqrt(variances[row] + epsilon);
    return epilogue.apply({value, 16 * kUlp * (1 + std::abs(value))}, row, column);
  }));
}

TEST(Normalize, GivesEachRowAMeanOfZeroAndAVarianceOfOne) {
  for_each_case(100, [](const Kernels& kernels, Random& random) {
    const Extent extent = random_extent(kernels, random);
    const TestRows input = TestRows::input(random, extent);
    if (random.one_in(4)) input[0][random.below(extent.columns)] = random.pick({kNan, kInfinity});
    check_normalize(kernels, random, input, extent, random.pick({1e-12F, 1e-5F, 0.5F}));
  });
}

TEST(Normalize, LosesNothingWhenTheMeanDwarfsTheSpread) {
  for_each_case(30, [](const Kernels& kernels, Random& random) {
    const Extent extent = random_extent(kernels, random);
    const TestRows input = TestRows::input(random, extent);
    input.fill([&](int64_t row, int64_t) { return 10000 + (row == 1 ? 0.1F : random.real()); });
    check_normalize(kernels, random, input, extent, 1e-5F);
  });
}

Expected reduction_of(ReduceKind kind, const float* first, int64_t count, int64_t step) {
  Sum sum;
  double result = kind == ReduceKind::kProduct ? 1 : *first;
  for (int64_t i = 0; i < count; ++i) {
    const double x = first[i * step];
    sum.add(x);
    if (kind == ReduceKind::kProduct) {
      result *= x;
    } else if (std::isnan(x) || (kind == ReduceKind::kMin ? x < result : x > result)) {
      result = x;
    }
  }
  if (kind == ReduceKind::kSum) return sum.expected();
  if (kind == ReduceKind::kMean) return sum.expected(1.0 / static_cast<double>(count));
  return {result, kind == ReduceKind::kProduct ? kUlp * static_cast<double>(count) * std::abs(result) : 0};
}

TEST(Reduce, MakesOneFloatOfEachRowOrColumn) {
  using enum ReduceKind;
  for_each_case(150, [](const Kernels& kernels, Random& random) {
    const ReduceKind kind = random.pick({kSum, kMean, kProduct, kMin, kMax});
    Extent extent = random_extent(kernels, random);
    if (random.one_in(5)) extent = {random.between(30, 140), random_length(kernels, random, random.one_in(8) ? 80 : 6)};
    const TestRows input = TestRows::input(random, extent);
    // Near one, or minus one, so that products stay in range, and a stray zero is the least or the greatest.
    const float centre = random.pick({1.0F, -1.0F});
    input.fill([&](int64_t, int64_t) { return centre + random.real() / 16; });
    if (random.one_in(3)) {
      const int64_t row = random.below(extent.rows);
      input[row][random.below(extent.columns)] = random.pick({kNan, kInfinity, -kInfinity});
    }

    const TestRows of_rows = TestRows::output(random, {extent.rows, 1});
    const TestRows of_columns = TestRows::output(random, {1, extent.columns});
    kernels.reduce_rows(kind, input, of_rows, extent);
    kernels.reduce_columns(kind, input, of_columns[0], extent);

    SCOPED_TRACE(static_cast<int>(kind));
    EXPECT_TRUE(of_rows.match([&](int64_t row, int64_t) { return reduction_of(kind, input[row], extent.columns, 1); }));
    EXPECT_TRUE(of_columns.match(
        [&](int64_t, int64_t column) { return reduction_of(kind, input[0] + column, extent.rows, input.step()); }));
  });
}

TEST(Reduce, ErrorsDoNotPileUpInLongSums) {
  // Adding these one by one is wrong by a hundredth. A block of 64 and the halvings above it lose under 40 units.
  const std::vector<float> tenths(1 << 20, 0.1F);
  for_each_set([&](const Kernels& kernels) {
    float mean = 0;
    kernels.reduce_rows(ReduceKind::kMean, {tenths.data(), 0}, {&mean, 0}, {1, std::ssize(tenths)});
    EXPECT_NEAR(mean, 0.1, 40 * kUlp * 0.1);
    kernels.reduce_columns(ReduceKind::kMean, {tenths.data(), 1}, &mean, {std::ssize(tenths), 1});
    EXPECT_NEAR(mean, 0.1, 40 * kUlp * 0.1);
  });
}

TEST(Resample, BlendsTheRowsThatItsTapsName) {
  for_each_case(100, [](const Kernels& kernels, Random& random) {
    const Extent extent = {random.between(1, 9), random.one_in(4) ? 1 : random_length(kernels, random, 4)};
    const int64_t count = random.pick({1, 2, 4});
    const int64_t input_rows = random.between(1, 6);
    const TestRows input = TestRows::input(random, {input_rows, extent.columns});
    const TestRows weights = TestRows::dense(random, {extent.rows, count});
    std::vector<int64_t> indices(extent.rows * count);
    for (int64_t& index : indices) index = random.below(input_rows);
    const TestRows output = TestRows::output(random, extent);
    kernels.resample(input, output, extent, {count, indices.data(), weights[0]});
    EXPECT_TRUE(output.match([&](int64_t row, int64_t column) {
      Sum sum;
      for (int64_t tap = 0; tap < count; ++tap)
        sum.add(double{weights[row][tap]} * input[indices[row * count + tap]][column]);
      return sum.expected();
    }));
  });
}

}  // namespace
}  // namespace sporeling::kernels
