#include "ir/ops/elementwise.h"

#include <cmath>

#include "harness.h"

namespace sporeling {
namespace {

using enum DType;

int bits_of(DType dtype, double value) { return list_of(dtype, {value}).elements<uint16_t>()[0]; }

double value_of(DType dtype, uint16_t bits) { return load<double>(Tensor::borrow({dtype, {}}, &bits), 0); }

TEST(Elements, EncodeSixteenBitFloats) {
  const struct {
    DType dtype;
    uint16_t bits;
    double value;
  } cases[] = {{kF16, 0x3c00, 1},           {kF16, 0xc000, -2},        {kF16, 0x7bff, 65504},
               {kF16, 0x0400, 0x1p-14},     {kF16, 0x0001, 0x1p-24},   {kF16, 0x8000, -0.0},
               {kF16, 0xfc00, -kInf},       {kBF16, 0x3f80, 1},        {kBF16, 0xc049, -3.140625},
               {kBF16, 0x7f7f, 0x1.fep127}, {kBF16, 0x0001, 0x1p-133}, {kBF16, 0x7f80, kInf}};
  for (const auto& [dtype, bits, value] : cases) {
    EXPECT_EQ(bits_of(dtype, value), bits) << value;
    EXPECT_EQ(value_of(dtype, bits), value);
  }
  for (DType dtype : {kF16, kBF16}) {
    EXPECT_TRUE(std::isnan(value_of(dtype, bits_of(dtype, kNan))));
    EXPECT_EQ(value_of(dtype, bits_of(dtype, 1e300)), kInf);
    EXPECT_EQ(bits_of(dtype, -1e-300), 0x8000);
  }
  EXPECT_EQ(bits_of(kF16, 65519.99), 0x7bff);
  EXPECT_EQ(bits_of(kF16, 65520), 0x7c00);
}

TEST(Elements, RoundToTheNearestSixteenBitFloatWithTiesToEven) {
  for (const auto& [dtype, largest] : {std::pair{kF16, 0x7bff}, {kBF16, 0x7f7f}}) {
    for (int bits = 0; bits < largest; ++bits) {
      const double middle = (value_of(dtype, bits) + value_of(dtype, bits + 1)) / 2;
      ASSERT_EQ(bits_of(dtype, value_of(dtype, bits)), bits);
      ASSERT_EQ(bits_of(dtype, std::nextafter(middle, 0)), bits);
      ASSERT_EQ(bits_of(dtype, middle), bits + bits % 2);
      ASSERT_EQ(bits_of(dtype, std::nextafter(middle, kInf)), bits + 1);
    }
  }
}

TEST(Elements, ReadAnyByteButZeroAsTrue) {
  uint8_t byte = 2;
  const Tensor odd = Tensor::borrow({kBool, {}}, &byte);
  EXPECT_TRUE(is(run(Binary{BinaryKind::kEqual}, {odd, list_of(kBool, {1, 0})}), "bool[2]", {1, 0}));
}

TEST(Cast, TruncatesAndSaturatesFloats) {
  const Tensor x = floats({6}, {1.9, -1.9, 1e30, -kInf, kNan, 0});
  EXPECT_TRUE(is(run(Cast{kI8}, {x}), "int8[6]", {1, -1, 127, -128, 0, 0}));
  EXPECT_TRUE(is(run(Cast{kU32}, {x}), "uint32[6]", {1, 0, 4294967295, 0, 0, 0}));
  EXPECT_TRUE(is(run(Cast{kBool}, {x}), "bool[6]", {1, 1, 1, 1, 1, 0}));
  EXPECT_EQ(load_all<int64_t>(run(Cast{kI64}, {x})), (Integers{1, -1, kHighest, kLowest, 0, 0}));
}

TEST(Cast, WrapsIntegers) {
  const Tensor x = integers({-1, 256, 200, kHighest - 1});
  EXPECT_TRUE(is(run(Cast{kI8}, {x}), "int8[4]", {-1, 0, -56, -2}));
  EXPECT_TRUE(is(run(Cast{kBool}, {x}), "bool[4]", {1, 1, 1, 1}));
  EXPECT_TRUE(is(run(Cast{kF32}, {run(Cast{kU64}, {x})}), "float32[4]", {0x1p64, 256, 200, 0x1p63}));
}

TEST(Unary, ComputesEachFunction) {
  using enum UnaryKind;
  const struct {
    UnaryFunction function;
    Numbers x;
    Numbers y;
  } cases[] = {
      {{kAbs}, {-2, 3}, {2, 3}},
      {{kNeg}, {-2, 3}, {2, -3}},
      {{kSign}, {-2, 0, 0.5, kNan}, {-1, 0, 1, kNan}},
      {{kFloor}, {-1.5, 1.5}, {-2, 1}},
      {{kCeil}, {-1.5, 1.5}, {-1, 2}},
      {{kRound}, {0.5, 1.5, 2.5, -2.5, 2.6}, {0, 2, 2, -2, 3}},
      {{kSqrt}, {9, -1}, {3, kNan}},
      {{kReciprocal}, {4, 0}, {0.25, kInf}},
      {{kExp}, {1, -kInf}, {2.7182818, 0}},
      {{kLog}, {2, 0}, {0.69314718, -kInf}},
      {{kSin}, {1}, {0.84147098}},
      {{kCos}, {1}, {0.54030231}},
      {{kErf}, {-1}, {-0.84270079}},
      {{kTanh}, {1, 1000}, {0.76159416, 1}},
      {{kSigmoid}, {1, -1000, 1000}, {0.73105858, 0, 1}},
      {{kSoftplus}, {0, -1, 1000, -1000}, {0.69314718, 0.31326169, 1000, 0}},
      {{kClamp, 0, 6}, {-1, 3, 7, kNan}, {0, 3, 6, kNan}},
      {{kClamp, 2, 1}, {0, 3}, {1, 1}},
      {{kLeakyRelu, 0.25}, {-2, 2}, {-0.5, 2}},
      {{kElu, 2}, {-1, 2}, {-1.2642411, 2}},
      {{kHardSigmoid, 0.25, 0.5}, {-3, 1, 3, kNan}, {0, 0.75, 1, kNan}},
      {{kHardSwish, 0.25, 0.5}, {-3, -1, 3}, {0, -0.25, 3}},
      {{kSilu}, {-1, 1}, {-0.26894142, 0.73105858}},
      {{kGelu}, {-1, 1}, {-0.15865525, 0.84134475}},
      {{kGeluTanh}, {-1, 1}, {-0.15880801, 0.84119199}},
  };
  for (const auto& [function, x, y] : cases) {
    EXPECT_TRUE(is(run(Unary{function}, {list_of(kF32, x)}), concat("float32[", y.size(), "]"), y))
        << "kind " << static_cast<int>(function.kind);
  }
  EXPECT_TRUE(is(run(Unary{{kIsNan}}, {list_of(kF16, {kNan, kInf})}), "bool[2]", {1, 0}));
  EXPECT_TRUE(is(run(Unary{{kNot}}, {list_of(kBool, {1, 0})}), "bool[2]", {0, 1}));
}

TEST(Unary, KeepsIntegersExact) {
  using enum UnaryKind;
  const auto apply = [](UnaryFunction f) {
    return load_all<int64_t>(run(Unary{f}, {integers({kLowest, -3, 0, kHighest - 1})}));
  };
  EXPECT_EQ(apply({kAbs}), (Integers{kLowest, 3, 0, kHighest - 1}));
  EXPECT_EQ(apply({kNeg}), (Integers{kLowest, 3, 0, kLowest + 2}));
  EXPECT_EQ(apply({kSign}), (Integers{-1, -1, 0, 1}));
  EXPECT_EQ(apply({kClamp, 0, INFINITY}), (Integers{0, 0, 0, kHighest - 1}));
  EXPECT_TRUE(is(run(Unary{{kClamp, -5, 300}}, {list_of(kU8, {0, 255})}), "uint8[2]", {0, 255}));
}

TEST(Binary, ComputesEachFunctionOfFloats) {
  using enum BinaryKind;
  const std::vector operands{floats({4}, {7, -7, 2, 1}), floats({4}, {-2, 2, 2, kNan})};
  const std::pair<BinaryKind, Numbers> numbers[] = {
      {kAdd, {5, -5, 4, kNan}},      {kSub, {9, -9, 0, kNan}},  {kMul, {-14, -14, 4, kNan}},
      {kDiv, {-3.5, -3.5, 1, kNan}}, {kMin, {-2, -7, 2, kNan}}, {kMax, {7, 2, 2, kNan}},
      {kPow, {1.0 / 49, 49, 4, 1}},  {kMod, {-1, 1, 0, kNan}},  {kRemainder, {1, -1, 0, kNan}}};
  for (const auto& [kind, y] : numbers) EXPECT_TRUE(is(run(Binary{kind}, operands), "float32[4]", y));
  EXPECT_TRUE(is(run(Binary{kMax}, {operands[1], operands[0]}), "float32[4]", {7, 2, 2, kNan}));
  EXPECT_TRUE(is(run(Binary{kEqual}, operands), "bool[4]", {0, 0, 1, 0}));
  EXPECT_TRUE(is(run(Binary{kLess}, operands), "bool[4]", {0, 1, 0, 0}));
  EXPECT_TRUE(is(run(Binary{kLessOrEqual}, operands), "bool[4]", {0, 1, 1, 0}));
}

TEST(Binary, CombinesBools) {
  const std::vector operands{make_tensor(kBool, {2, 1}, {0, 1}), list_of(kBool, {0, 1})};
  EXPECT_TRUE(is(run(Binary{BinaryKind::kAnd}, operands), "bool[2, 2]", {0, 0, 0, 1}));
  EXPECT_TRUE(is(run(Binary{BinaryKind::kOr}, operands), "bool[2, 2]", {0, 1, 1, 1}));
  EXPECT_TRUE(is(run(Binary{BinaryKind::kXor}, operands), "bool[2, 2]", {0, 1, 1, 0}));
}

Integers combine(BinaryKind kind, const Integers& a, const Integers& b) {
  return load_all<int64_t>(run(Binary{kind}, {integers(a), integers(b)}));
}

TEST(Binary, IsDefinedForEveryPairOfIntegers) {
  EXPECT_EQ(combine(BinaryKind::kAdd, {kHighest}, {1}), Integers{kLowest});
  EXPECT_EQ(combine(BinaryKind::kSub, {kLowest}, {1}), Integers{kHighest});
  EXPECT_EQ(combine(BinaryKind::kMul, {kHighest}, {2}), Integers{-2});
  EXPECT_EQ(combine(BinaryKind::kLess, {kHighest - 1}, {kHighest}), Integers{1});
  const Integers dividends{7, -7, 7, kLowest};
  const Integers divisors{-2, 2, 0, -1};
  EXPECT_EQ(combine(BinaryKind::kDiv, dividends, divisors), (Integers{-3, -3, 0, kLowest}));
  EXPECT_EQ(combine(BinaryKind::kMod, dividends, divisors), (Integers{-1, 1, 0, 0}));
  EXPECT_EQ(combine(BinaryKind::kRemainder, dividends, divisors), (Integers{1, -1, 0, 0}));
  EXPECT_TRUE(is(run(Binary{BinaryKind::kDiv}, {list_of(kI8, {-128}), list_of(kI8, {-1})}), "int8[1]", {-128}));
  EXPECT_TRUE(is(run(Binary{BinaryKind::kDiv}, {list_of(kU64, {5}), list_of(kU64, {kInf})}), "uint64[1]", {0}));
}

TEST(Binary, RaisesToPowersOfAnyType) {
  const Binary pow{BinaryKind::kPow};
  EXPECT_EQ(combine(pow.kind, {3, 2, 0, 2, -1, -1, 1, 0}, {39, kHighest, 0, -1, -3, kLowest, -5, -1}),
            (Integers{4052555153018976267, 0, 1, 0, -1, 1, 1, 0}));
  EXPECT_TRUE(is(run(pow, {floats({1}, {-2}), integers({3})}), "float32[1]", {-8}));
  EXPECT_TRUE(is(run(pow, {list_of(kI32, {10, -1}), floats({1}, {0.5})}), "int32[2]", {3, 0}));
  EXPECT_TRUE(is(run(pow, {list_of(kU64, {3}), list_of(kI8, {-1})}), "uint64[1]", {0}));
}

TEST(Binary, BroadcastsRowsLongerThanItsBuffer) {
  Numbers sums;
  for (int first : {0, 1, 2, 700, 701, 702}) {
    for (int i = 0; i < 700; ++i) sums.push_back(first + i);
  }
  EXPECT_TRUE(is(run(Binary{}, {counting({2, 1, 700}), counting({3, 1})}), "float32[2, 3, 700]", sums));
  EXPECT_TRUE(is(run(Binary{}, {floats({}, {1}), floats({}, {2})}), "float32[]", {3}));
  EXPECT_TRUE(is(run(Binary{}, {counting({0, 1}), counting({3})}), "float32[0, 3]", {}));
}

TEST(Select, BroadcastsAllThreeOperands) {
  const Tensor result = run(Select{}, {make_tensor(kBool, {2, 1}, {1, 0}), integers({kHighest, 2}), integers({-1})});
  EXPECT_EQ(load_all<int64_t>(result), (Integers{kHighest, 2, -1, -1}));
  EXPECT_EQ(inferred(Select{}, {{kBool, {kDynamic, 1, 1}}, f32({kDynamic}), f32({2, 3})}), "float32[?, 2, 3]");
}

TEST(Elementwise, RefusesWrongOperands) {
  const Given bools{kBool, {2}};
  EXPECT_TRUE(refuses(Unary{{UnaryKind::kExp}}, {i64({2})}, "expected floats, not int64[2]"));
  EXPECT_TRUE(refuses(Unary{{UnaryKind::kNot}}, {f32({2})}, "expected bools"));
  EXPECT_TRUE(refuses(Unary{{UnaryKind::kNeg}}, {bools}, "expected numbers"));
  EXPECT_TRUE(refuses(Binary{}, {f32({2})}, "must be 2, not 1"));
  EXPECT_TRUE(refuses(Binary{}, {f32({2}), i64({2})}, "float32[2] and int64[2] differ in type"));
  EXPECT_TRUE(refuses(Binary{}, {f32({2}), f32({3})}, "[2] and [3] do not broadcast"));
  EXPECT_TRUE(refuses(Binary{}, {bools, bools}, "expected numbers"));
  EXPECT_TRUE(refuses(Binary{BinaryKind::kAnd}, {i64({2}), i64({2})}, "expected bools"));
  EXPECT_TRUE(refuses(Select{}, {f32({2}), f32({2}), f32({2})}, "expected bools"));
  EXPECT_TRUE(refuses(Select{}, {bools, f32({2}), i64({2})}, "differ in type"));
  EXPECT_TRUE(refuses(Cast{}, {}, "must be 1, not 0"));
}

}  // namespace
}  // namespace sporeling
