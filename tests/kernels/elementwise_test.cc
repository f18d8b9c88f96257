#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "kernels/harness.h"

namespace sporeling::kernels {
namespace {

using enum UnaryKind;

constexpr float kLargest = std::numeric_limits<float>::max();
constexpr float kSmallest = std::numeric_limits<float>::min();

/// Every function that has a kernel.
std::vector<UnaryFunction> functions() {
  std::vector<UnaryFunction> all = {{kClamp, 0, kInfinity}, {kClamp, -kInfinity, 6}, {kClamp, 1, -1}, {kLeakyRelu, -2}};
  for (int i = 0; i <= static_cast<int>(kIsNan); ++i) {
    if (has_kernel(static_cast<UnaryKind>(i))) all.push_back({static_cast<UnaryKind>(i), 0.2F, 0.5F});
  }
  return all;
}

/// The bounds that simd/functions.h gives, with four units for "a few".
double tolerance_of(const UnaryFunction& function, double x, double y) {
  const double unit = kUlp * std::abs(y);
  // Rounding the exponent u of a sigmoid's e^-u moves the result by up to |u| units for each step that makes u, on
  // the side where it is tiny. There it may also reach zero a binade early, before it is multiplied by x.
  const auto through_sigmoid = [&](double u, int steps) {
    return 6e-7 * std::abs(y) + steps * std::clamp(-u, 0.0, 100.0) * unit + 200.0 * kSmallest;
  };
  switch (function.kind) {
    case kExp:
    case kErf:
    case kTanh:
    case kElu: return 4 * unit + kSmallest;
    case kSigmoid:
    case kSilu: return through_sigmoid(x, 1);
    case kGeluTanh: return through_sigmoid(1.6 * (x + 0.045 * x * x * x), 2);
    case kGelu: return 2e-7 + unit;
    case kHardSigmoid: return kUlp;
    case kHardSwish: return y == 0 ? kUlp * std::min(std::abs(x), 4.0) : 2 * kUlp * std::abs(x) + kSmallest;
    default: return 0;  // The rest are rounded correctly.
  }
}

Expected expected_of(const UnaryFunction& function, float x) {
  const double y = evaluate(function, x);
  return {y, tolerance_of(function, x, y)};
}

/// Both signs of: every binade, the range where the functions bend, and each side of the places where a kernel or a
/// rounding changes its ways.
std::vector<float> sweep() {
  std::vector<float> values = {0, kLargest};
  for (auto bits = std::bit_cast<uint32_t>(kSmallest); bits < std::bit_cast<uint32_t>(kLargest); bits += 0x4F1BBD) {
    values.push_back(std::bit_cast<float>(bits));
  }
  for (int i = 1; i < 700; ++i) values.push_back(static_cast<float>(i) * 0.00917F);
  for (int i = 1; i < 300; ++i) values.push_back(6 + static_cast<float>(i) * 0.347F);
  for (const float edge : {0.5F, 1.0F, 1.5F, 2.5F, 4.0F, 16.0F, 80.0F, 87.3365F, 88.3763F, 88.7228F, 89.0F, 105.0F,
                           0x1p22F, 0x1p22F + 1.5F, 0x1p23F, 0x1p24F, 0x1p31F, 0x1p32F, 0x1p63F}) {
    values.insert(values.end(), {std::nextafter(edge, 0.0F), edge, std::nextafter(edge, kInfinity)});
  }
  for (size_t i = 0, count = values.size(); i < count; ++i) values.push_back(-values[i]);
  return values;
}

/// The same value in every lane, and in a row's end.
std::vector<float> apply_to_copies(const Kernels& kernels, const UnaryFunction& function, float x) {
  std::vector<float> row(kernels.lanes + 1, x);
  kernels.unary(function, {row.data(), 0}, {row.data(), 0}, {1, std::ssize(row)});
  return row;
}

TEST(Unary, IsAccurateOverTheWholeRangeOfFloats) {
  const std::vector<float> values = sweep();
  const Extent extent = {1, std::ssize(values)};
  Random random(0);
  for (const UnaryFunction& function : functions()) {
    std::vector<Expected> expected;
    expected.reserve(values.size());
    for (float x : values) expected.push_back(expected_of(function, x));
    for_each_set([&](const Kernels& kernels) {
      const TestRows output = TestRows::output(random, extent);
      kernels.unary(function, {values.data(), 0}, output, extent);
      float x = 0;
      EXPECT_TRUE(output.match([&](int64_t, int64_t column) {
        x = values[column];
        return expected[column];
      })) << "kind "
          << static_cast<int>(function.kind) << " of " << x;
    });
  }
}

TEST(Unary, TakesNanAndInfinities) {
  for_each_set([](const Kernels& kernels) {
    for (const UnaryFunction& function : functions()) {
      for (const float x : {kNan, -kNan, kInfinity, -kInfinity}) {
        const auto wanted = static_cast<float>(evaluate(function, x));
        // Where the formula is infinity times zero, its limit of zero is as good as NaN.
        const bool may_be_zero = std::isinf(x) && std::isnan(wanted) && function.kind != kSqrt;
        for (float y : apply_to_copies(kernels, function, x)) {
          EXPECT_TRUE(std::isnan(wanted) ? std::isnan(y) || (may_be_zero && y == 0) : y == wanted)
              << "kind " << static_cast<int>(function.kind) << " of " << x << " is " << y << ", not " << wanted;
        }
      }
    }
  });
}

TEST(Unary, KeepsTheSignOfZeroWhereTheStandardLibraryDoes) {
  for_each_set([](const Kernels& kernels) {
    for (const UnaryKind kind : {kAbs, kNeg, kSign, kFloor, kCeil, kRound, kSqrt, kReciprocal, kErf, kTanh}) {
      for (const float x : {0.0F, -0.0F, 0.25F, kind == kSqrt ? 1 : -0.25F}) {
        for (float y : apply_to_copies(kernels, {kind}, x)) {
          EXPECT_EQ(std::signbit(y), std::signbit(evaluate({kind}, x)))
              << "kind " << static_cast<int>(kind) << " of " << x;
        }
      }
    }
  });
}

TEST(Unary, TakesAnyRowsAndWorksInPlace) {
  const std::vector<UnaryFunction> all = functions();
  for_each_case(100, [&](const Kernels& kernels, Random& random) {
    const UnaryFunction& function = all[random.below(std::ssize(all))];
    const Extent extent = {random.between(1, 9), random_length(kernels, random, 5)};
    const TestRows input = TestRows::input(random, extent);
    const TestRows output = TestRows::output(random, extent);
    const TestRows in_place = input.copy(random);
    kernels.unary(function, input, output, extent);
    kernels.unary(function, in_place, in_place, extent);
    EXPECT_TRUE(output.match([&](int64_t row, int64_t column) { return expected_of(function, input[row][column]); }));
    EXPECT_TRUE(in_place.have_bits_of(output));
  });
}

double combine(BinaryKind kind, double a, double b) {
  switch (kind) {
    case BinaryKind::kAdd: return a + b;
    case BinaryKind::kSub: return a - b;
    case BinaryKind::kMul: return a * b;
    case BinaryKind::kDiv: return a / b;
    case BinaryKind::kMin: return std::isnan(a) || std::isnan(b) ? kNan : std::min(a, b);
    case BinaryKind::kMax: return std::isnan(a) || std::isnan(b) ? kNan : std::max(a, b);
    default: ADD_FAILURE() << "kind " << static_cast<int>(kind) << " has a kernel but no definition here"; return 0;
  }
}

TEST(Binary, RoundsCorrectlyForRowsRepeatsAndSpecialValues) {
  for_each_case(300, [](const Kernels& kernels, Random& random) {
    BinaryKind kind = BinaryKind::kLessOrEqual;
    while (!has_kernel(kind)) kind = static_cast<BinaryKind>(random.below(static_cast<int>(BinaryKind::kLessOrEqual)));
    const Extent extent = {random.between(1, 5), random_length(kernels, random, 4)};
    const bool a_repeats = random.one_in(3);
    const bool b_repeats = random.one_in(3);
    const TestRows a = TestRows::input(random, {extent.rows, a_repeats ? 1 : extent.columns});
    const TestRows b = TestRows::input(random, {extent.rows, b_repeats ? 1 : extent.columns});
    const auto sometimes_special = [&](int64_t, int64_t) {
      return random.one_in(3) ? random.pick({kNan, kInfinity, -kInfinity, 0.0F, -0.0F, kLargest}) : random.real();
    };
    a.fill(sometimes_special);
    b.fill(sometimes_special);
    const bool replaces_a = !a_repeats && random.one_in(3);
    const bool replaces_b = !b_repeats && !replaces_a && random.one_in(2);
    const TestRows output = replaces_a   ? a.copy(random)
                            : replaces_b ? b.copy(random)
                                         : TestRows::output(random, extent);

    kernels.binary(kind, {replaces_a ? output : a, a_repeats}, {replaces_b ? output : b, b_repeats}, output, extent);

    EXPECT_TRUE(output.match([&](int64_t row, int64_t column) {
      return Expected{combine(kind, a[row][a_repeats ? 0 : column], b[row][b_repeats ? 0 : column])};
    })) << "kind "
        << static_cast<int>(kind);
  });
}

TEST(Finish, AppliesEachPartOfAnEpilogue) {
  for_each_case(100, [](const Kernels& kernels, Random& random) {
    const Extent extent = {random.between(1, 6), random_length(kernels, random, 4)};
    const TestRows input = TestRows::input(random, extent);
    input[0][0] = kNan;
    const TestEpilogue epilogue(random, extent, {});
    const bool in_place = random.one_in(3);
    const TestRows output = in_place ? input.copy(random) : TestRows::output(random, extent);
    kernels.finish(in_place ? output : input, output, extent, epilogue.get());
    EXPECT_TRUE(
        output.match([&](int64_t row, int64_t column) { return epilogue.apply({input[row][column]}, row, column); }));
  });
}

}  // namespace
}  // namespace sporeling::kernels
