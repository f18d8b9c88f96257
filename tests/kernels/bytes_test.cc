#include <algorithm>
#include <cmath>
#include <vector>

#include "ir/elements.h"
#include "ir/ops/quantization.h"
#include "kernels/harness.h"

// Each set must give exactly what plain integer arithmetic does, and so the same as every other.

namespace sporeling::kernels {
namespace {

using enum Requantization::Result;

/// Dense rows, which end at a guard page.
template <typename T>
class Matrix {
 public:
  explicit Matrix(Extent extent)
      : extent_(extent), bytes_(extent.rows * extent.columns * sizeof(T), GuardedBytes::Guard::kAfter) {}
  Matrix(Extent extent, const std::function<T()>& next) : Matrix(extent) {
    std::generate_n((*this)[0], extent.rows * extent.columns, next);
  }

  T* operator[](int64_t row) const { return reinterpret_cast<T*>(bytes_.data()) + row * extent_.columns; }
  template <typename U>
  operator RowsOf<U>() const {
    return {(*this)[0], extent_.columns};
  }

  testing::AssertionResult is(const std::function<double(int64_t, int64_t)>& expected) const {
    for (int64_t row = 0; row < extent_.rows; ++row) {
      for (int64_t column = 0; column < extent_.columns; ++column) {
        if (const double got = (*this)[row][column]; got != expected(row, column))
          return testing::AssertionFailure()
                 << row << ", " << column << " is " << got << ", not " << expected(row, column);
      }
    }
    return testing::AssertionResult(bytes_.is_blank_outside());
  }

 private:
  Extent extent_;
  GuardedBytes bytes_;
};

/// Often the extremes, whose pairs of products do not fit in 16 bits.
Matrix<uint8_t> random_bytes(Random& random, Extent extent) {
  return {extent, [&] { return random.one_in(2) ? 255 : random.below(256); }};
}

Rounding random_rounding(Random& random) {
  const auto zero_point = static_cast<int32_t>(random.below(256));
  return {zero_point, random.one_in(2) ? zero_point : 0,
          random.one_in(2) ? 255 : static_cast<int32_t>(random.between(zero_point, 255))};
}

double rounded(double steps, const Rounding& rounding) {
  return std::clamp<double>((rounding.rounds_away ? std::round(steps) : std::rint(steps)) + rounding.zero_point,
                            rounding.low, rounding.high);
}

FixedFactor fixed(double factor) {
  return {static_cast<int32_t>(FixedPoint(factor).multiplier), -FixedPoint(factor).shift};
}

double rescaled(double x, double factor) {
  const std::array operands = {Tensor({DType::kI32, {}}), Tensor({DType::kF64, {}})};
  store(operands[0], 0, x);
  store(operands[1], 0, factor);
  return load<double>(result_of(Rescale{}, operands), 0);
}

/// Weights with a place for each byte of so many words, and any requantization to bytes.
class Layer {
 public:
  /// `is_used` says which places have a weight.
  Layer(Random& random, const Panels& panels, int64_t words, const std::function<bool(int64_t)>& is_used)
      : columns_(panels.columns),
        weights_(panels.columns * 4 * words),
        packed_(4 * words * panels.padded_columns()),
        ones_(4 * words * panels.lanes) {
    const bool has_zero_points = random.one_in(3);
    for (int64_t column = 0; column < columns_; ++column) {
      const int64_t panel = std::min(column / panels.width, panels.count() - 1);
      zero_points_.push_back(has_zero_points ? static_cast<int32_t>(random.between(-128, 127)) : 0);
      totals_.push_back(0);
      for (int64_t place = 0; place < 4 * words; ++place) {
        if (!is_used(place)) continue;
        const auto weight = static_cast<int8_t>(random.one_in(4) ? -128 : random.between(-128, 127));
        packed_[4 * (panel * panels.width * (words - 1) + place / 4 * panels.pitch(panel) + column) + place % 4] =
            weight;
        ones_[4 * (place / 4 * panels.lanes + column % panels.lanes) + place % 4] = 1;
        totals_.back() += weights_[place * columns_ + column] = weight - zero_points_.back();
      }
      scales_.push_back((random.real() + 1.01F) * random.pick({0.4F, 1e-3F, 1e-4F, 1e-4F}));
      biases_.push_back(random.real() * 50);
      whole_biases_.push_back(static_cast<int32_t>(random.between(-9999, 9999)));
      multipliers_.push_back(fixed(scales_.back()).multiplier);
      shifts_.push_back(fixed(scales_.back()).shift);
    }
    for (uint8_t& entry : table_) entry = random.below(256);
    const auto as_words = [](const std::vector<int8_t>& bytes) {
      return reinterpret_cast<const int32_t*>(bytes.data());
    };
    weights = {as_words(packed_), scales_.data(), totals_.data(), has_zero_points ? zero_points_.data() : nullptr,
               has_zero_points ? as_words(ones_) : nullptr};
    how = {.result = random.pick({kSteps, kFixed}),
           .data = {1, static_cast<int32_t>(random.below(256))},
           .bias = whole_biases_.data(),
           .epilogue = {.bias = biases_.data()},
           .multipliers = multipliers_.data(),
           .shifts = shifts_.data(),
           .rounding = random_rounding(random),
           .table = random.one_in(2) ? table_.data() : nullptr};
  }

  int64_t sum(int64_t column, const std::function<int(int64_t)>& data_at) const {
    int64_t total = whole_biases_[column];
    for (int64_t place = 0; place * columns_ < std::ssize(weights_); ++place) {
      if (const int64_t weight = weights_[place * columns_ + column])
        total += (data_at(place) - how.data.zero_point) * weight;
    }
    return total;
  }

  double byte(int64_t column, const std::function<int(int64_t)>& data_at) const {
    const int64_t total = sum(column, data_at);
    const double steps = how.result == kFixed ? rescaled(static_cast<double>(total), scales_[column])
                                              : std::fma(static_cast<float>(total), scales_[column], biases_[column]);
    const double result = rounded(steps, how.rounding);
    return how.table != nullptr ? table_[static_cast<size_t>(result)] : result;
  }

  ByteWeights weights;
  Requantization how;

 private:
  int64_t columns_;
  std::vector<int32_t> weights_;
  std::vector<int8_t> packed_, ones_;
  std::vector<int32_t> zero_points_, totals_, whole_biases_, multipliers_, shifts_;
  std::vector<float> scales_, biases_;
  std::array<uint8_t, 256> table_ = {};
};

void multiply(const Kernels& kernels, const ByteProduct& product, const Requantization& how) {
  const Matrix<float> scratch({1, std::max<int64_t>(kernels.dot->scratch(product.a.runs * product.a.run_length), 1)});
  kernels.dot->multiply(product, how, scratch[0]);
}

TEST(Bytes, Products) {
  for_each_case(60, [](const Kernels& kernels, Random& random) {
    const Extent extent = {random.one_in(8) ? random.between(230, 260) : random.between(1, 19),
                           random_length(kernels, random, 10)};
    const int64_t words = extent.rows > 100 ? (extent.columns < 20 ? 130 : 1) : random.between(1, 19);
    Layer layer(random, kernels.panels(extent.columns), words, [](int64_t) { return true; });
    const Matrix<uint8_t> a = random_bytes(random, {extent.rows, 4 * words});
    const auto row_of = [&](int64_t row) { return [data = a[row]](int64_t place) { return data[place]; }; };
    const Matrix<uint8_t> bytes(extent);
    multiply(kernels, {{a[0], 4 * words, 4 * words}, layer.weights, {bytes[0], extent.columns}, extent}, layer.how);
    EXPECT_TRUE(bytes.is([&](int64_t row, int64_t column) { return layer.byte(column, row_of(row)); }));

    const Matrix<int32_t> sums(extent);
    layer.how.result = kSums;
    multiply(kernels, {{a[0], 4 * words, 4 * words}, layer.weights, {sums[0], extent.columns}, extent}, layer.how);
    EXPECT_TRUE(sums.is([&](int64_t row, int64_t column) { return layer.sum(column, row_of(row)); }));
  });
}

TEST(Bytes, WindowsOfThreeByThree) {
  for_each_case(20, [](const Kernels& kernels, Random& random) {
    const bool is_large = random.one_in(5);
    const int64_t height = random.between(2, is_large ? 24 : 9);
    const int64_t width = random.between(6, is_large ? 45 : 14);
    const int64_t channels = is_large ? 16 : 4 * random.between(4, 19);
    const Extent extent = {height * width, random_length(kernels, random, is_large ? 1 : 6)};
    Layer layer(random, kernels.panels(extent.columns), 9 * channels / 4, [](int64_t) { return true; });
    const int64_t line = (width + 2) * channels;
    const Matrix<uint8_t> image = random_bytes(random, {height + 2, line});
    const int64_t offsets[] = {0, line, 2 * line};
    const Matrix<int32_t> sums(extent);
    layer.how.result = kSums;
    multiply(
        kernels,
        {{image[0], channels, 3 * channels, 3, offsets, width, line}, layer.weights, {sums[0], extent.columns}, extent},
        layer.how);
    EXPECT_TRUE(sums.is([&](int64_t row, int64_t column) {
      return layer.sum(column, [&](int64_t place) {
        return image[row / width + place / (3 * channels)][row % width * channels + place % (3 * channels)];
      });
    }));
  });
}

TEST(Bytes, TheLargestSumsOfAWindowAreExact) {
  for_each_set([](const Kernels& kernels) {
    for (const int64_t channels : {224, 228, 2048, 3640}) {
      for (const uint8_t byte : {0, 255}) {
        const int64_t line = 18 * channels;
        const int64_t offsets[] = {0, line, 2 * line};
        const std::vector<uint8_t> image(10 * line, byte);
        const std::vector<int32_t> weights(9 * channels / 4 * kernels.lanes, ~0x7F7F7F7F);
        const auto total = static_cast<int32_t>(channels * 9 * -128);
        const Matrix<int32_t> sums({128, 1});
        multiply(kernels,
                 {{image.data(), channels, 3 * channels, 3, offsets, 16, line},
                  {.words = weights.data(), .totals = &total},
                  {sums[0], 1},
                  {128, 1}},
                 {});
        EXPECT_TRUE(sums.is([&](int64_t, int64_t) { return byte * total; }));
      }
    }
  });
}

TEST(Bytes, AScaledSumAndItsBiasAreRoundedOnce) {
  for_each_set([](const Kernels& kernels) {
    // The product lies halfway between two floats, and the bias is too small for a double to hold beside it.
    for (const float bias : {0x1p-40F, -0x1p-40F}) {
      const std::vector<int32_t> zeros(kernels.lanes);
      const std::vector<int32_t> sums(kernels.lanes, 4097);
      const std::vector<float> scales(kernels.lanes, 4097);
      const std::vector<float> biases(kernels.lanes, bias);
      const uint8_t data[4] = {};
      float real = 0;
      multiply(kernels, {{data, 0, 4}, {zeros.data(), scales.data(), zeros.data()}, {&real}, {1, 1}},
               {.result = kReals, .bias = sums.data(), .epilogue = {.bias = biases.data()}});
      EXPECT_EQ(real, 4097 * 4097 + (bias > 0 ? 1 : -1));
    }
  });
}

TEST(Bytes, TheLargestSumIsExact) {
  for_each_set([](const Kernels& kernels) {
    constexpr int64_t kDepth = ByteProduct::kMaxDepth;
    const std::vector<uint8_t> data(kDepth, 255);
    const std::vector<int32_t> weights(kDepth / 4 * kernels.lanes, ~0x7F7F7F7F);
    const int32_t total = -128 * kDepth;
    int32_t sum = 0;
    multiply(kernels, {{data.data(), 0, kDepth}, {.words = weights.data(), .totals = &total}, {&sum}, {1, 1}}, {});
    EXPECT_EQ(sum, 255 * total);
  });
}

/// A window over random bytes.
struct Slid {
  Slid(const Kernels& kernels, Random& random, int64_t vectors)
      : channels(random_length(kernels, random, vectors)), input({1, 1}) {
    const int64_t size = random.pick({1, 2, 3, 3, 3, 5, 5, 7});
    for (auto [slide, outputs, inputs] :
         {std::tuple(&y, &output.rows, &height), std::tuple(&x, &output.columns, &width)}) {
      *slide = {random.one_in(5) ? random.between(1, 4) : size, random.pick({1, 1, 2, 2, 3}),
                random.pick({1, 1, 1, 1, 2})};
      slide->pad_begin = slide->pad_end = random.below(slide->size);
      *outputs = random.between(1, slide == &x ? 11 : 4);
      *inputs = std::max<int64_t>(slide->reach(*outputs) - 2 * slide->pad_begin, 1);
    }
    input = random_bytes(random, {height * width, channels});
  }

  ByteStencil into(void* data) const {
    return {{input[0], height, width, channels, width * channels, height},
            {data, channels},
            output.columns,
            y,
            x,
            {0, output.rows},
            channels};
  }
  Extent result() const { return {output.rows * output.columns, channels}; }
  std::optional<int> tap(int64_t pixel, int64_t down, int64_t across, int64_t channel) const {
    const int64_t row = y.start(pixel / output.columns) + down * y.dilation;
    const int64_t column = x.start(pixel % output.columns) + across * x.dilation;
    return row >= 0 && row < height && column >= 0 && column < width
               ? std::optional<int>(input[row * width + column][channel])
               : std::nullopt;
  }

  int64_t channels;
  Slide y, x;
  Extent output;
  int64_t height = 0;
  int64_t width = 0;
  Matrix<uint8_t> input;
};

TEST(Bytes, Depthwise) {
  for_each_case(80, [](const Kernels& kernels, Random& random) {
    const Slid slid(kernels, random, 5);
    const auto down = [&](int64_t place) { return place / 4 / slid.x.size * 4 + place % 4; };
    const Layer layer(random, {slid.channels, kernels.lanes, kernels.lanes}, (slid.y.size + 3) / 4 * slid.x.size,
                      [&](int64_t place) { return down(place) < slid.y.size; });
    const Matrix<uint8_t> output(slid.result());
    const Matrix<float> scratch({1, byte_depthwise_scratch(slid.y, slid.x, slid.output.columns)});
    kernels.dot->depthwise(slid.into(output[0]), layer.weights, layer.how, scratch[0]);
    EXPECT_TRUE(output.is([&](int64_t pixel, int64_t channel) {
      return layer.byte(channel, [&](int64_t place) {
        return slid.tap(pixel, down(place), place / 4 % slid.x.size, channel).value_or(layer.how.data.zero_point);
      });
    }));
  });
}

TEST(Bytes, Pools) {
  for_each_case(30, [](const Kernels& kernels, Random& random) {
    const Slid slid(kernels, random, 6);
    const auto inside = [&](int64_t pixel, int64_t channel) {
      std::vector<int> taps;
      for (int64_t i = 0; i < slid.y.size * slid.x.size; ++i) {
        if (const auto each = slid.tap(pixel, i / slid.x.size, i % slid.x.size, channel)) taps.push_back(*each);
      }
      return taps;
    };
    const Matrix<uint8_t> maxima(slid.result());
    kernels.pool_bytes(slid.into(maxima[0]), PoolKind::kMax, {});
    EXPECT_TRUE(maxima.is([&](int64_t pixel, int64_t channel) {
      const std::vector<int> taps = inside(pixel, channel);
      return taps.empty() ? 0 : std::ranges::max(taps);
    }));
    const Matrix<float> means(slid.result());
    kernels.pool_bytes(slid.into(means[0]), PoolKind::kMean, {0.3F, 7});
    EXPECT_TRUE(means.is([&](int64_t pixel, int64_t channel) {
      const std::vector<int> taps = inside(pixel, channel);
      float sum = 0;
      for (const int each : taps) sum += static_cast<float>(each - 7);
      return taps.empty() ? 0 : sum / static_cast<float>(taps.size()) * 0.3F;
    }));
  });
}

TEST(Bytes, Sums) {
  for_each_case(30, [](const Kernels& kernels, Random& random) {
    const Extent extent = {random.between(1, 6), random_length(kernels, random, 6)};
    const Matrix<uint8_t> a = random_bytes(random, extent);
    const Matrix<uint8_t> b = random_bytes(random, extent);
    const ByteSum sum = {{{100, 0.37F, 1 << 20, fixed(0.5)}, {200, 0.81F, 1 << 20, fixed(0.3)}},
                         random.one_in(2),
                         fixed(1.7e-6),
                         random_rounding(random)};
    const Matrix<uint8_t> output(extent);
    kernels.add_bytes(a, b, output, extent, sum);
    EXPECT_TRUE(output.is([&](int64_t row, int64_t column) {
      const auto left = static_cast<float>(a[row][column] - 100);
      const auto right = static_cast<float>(b[row][column] - 200);
      return rounded(sum.is_fixed ? rescaled(rescaled(left * 0x1p20, 0.5) + rescaled(right * 0x1p20, 0.3), 1.7e-6)
                                  : std::fma(left, 0.37F, right * 0.81F),
                     sum.rounding);
    }));
  });
}

TEST(Bytes, Conversions) {
  for_each_case(30, [](const Kernels& kernels, Random& random) {
    const Extent extent = {random.between(1, 6), random_length(kernels, random, 6)};
    // Halves, and what lies just beside them.
    const Matrix<float> reals(extent, [&] {
      const float half = static_cast<float>(random.between(-600, 600)) / 8;
      return random.pick(
          {half, half, std::nextafter(half, 0.0F), 0.125F - 0x1p-27F, kNan, kInfinity, -kInfinity, 1e30F});
    });
    Rounding rounding = random_rounding(random);
    rounding.rounds_away = random.one_in(2);
    const Matrix<uint8_t> bytes(extent);
    kernels.quantize(reals, bytes, extent, 0.25F, rounding);
    EXPECT_TRUE(bytes.is([&](int64_t row, int64_t column) {
      return std::isnan(reals[row][column]) ? rounding.low : rounded(reals[row][column] * 4.0, rounding);
    }));

    kernels.dequantize(bytes, reals, extent, {0.1F, 9});
    EXPECT_TRUE(
        reals.is([&](int64_t row, int64_t column) { return static_cast<float>(bytes[row][column] - 9) * 0.1F; }));

    const Matrix<uint8_t> table({1, 256}, [&] { return random.below(256); });
    const Matrix<uint8_t> entries(extent);
    kernels.look_up(bytes, entries, extent, table[0]);
    EXPECT_TRUE(entries.is([&](int64_t row, int64_t column) { return table[0][bytes[row][column]]; }));
  });
}

}  // namespace
}  // namespace sporeling::kernels
