#include <numbers>

#include "passes/harness.h"

namespace sporeling {
namespace {

using enum UnaryKind;
using X = const Symbol&;

Symbol sigmoid(X x) { return unary(kSigmoid, x); }
Symbol relu6(X x) { return unary(kClamp, x, 0, 6); }
Symbol power(X x, double exponent) { return binary(BinaryKind::kPow, x, exponent); }
Symbol another_like(X x) { return x.sketch->input(x.shape); }
/// A number with more axes than `x`.
Symbol raising(X x, double number) { return x.sketch->number(number, x.rank() + 1); }

TEST(ExpandPowers, MakesProductsOfSquaresAndCubes) {
  EXPECT_EQ(rewritten([](X x) { return power(x, 2); }), "Mul");
  EXPECT_EQ(rewritten([](X x) { return power(x, 3); }), "Mul Mul");
  EXPECT_EQ(rewritten([](X x) { return binary(BinaryKind::kPow, x, x.sketch->number(2, 1, DType::kI64)); }), "Mul");
}

TEST(ExpandPowers, LeavesOtherPowers) {
  for (const double exponent : {1.0, 4.0, -2.0, 2.0000002})
    EXPECT_TRUE(is_left_alone([&](X x) { return power(x, exponent); }));
  EXPECT_TRUE(is_left_alone([](X x) { return binary(BinaryKind::kPow, 2, x); }));
  EXPECT_TRUE(is_left_alone([](X x) { return binary(BinaryKind::kPow, x, raising(x, 2)); }));
  EXPECT_TRUE(is_left_alone([](X x) { return power(apply(Cast{DType::kF64}, x), 2); }));
  EXPECT_TRUE(is_left_alone(
      [](X x) {
        return binary(BinaryKind::kPow, x, joined(0, {x.sketch->number(2, 1), x.sketch->number(3, 1)}));
      },
      {3, 2}));
}

TEST(FuseSwish, TakesEachSpelling) {
  EXPECT_EQ(rewritten([](X x) { return x * sigmoid(x); }), "Silu");
  EXPECT_EQ(rewritten([](X x) { return sigmoid(x) * x; }), "Silu");
  EXPECT_EQ(rewritten([](X x) { return x * unary(kHardSigmoid, x, 0.2F, 0.4F); }), "HardSwish");
  EXPECT_EQ(rewritten([](X x) { return unary(kHardSigmoid, x, 1.0F / 6, 0.5F) * x; }), "HardSwish");
  EXPECT_EQ(rewritten([](X x) { return x * (relu6(x + 3) / 6); }), "HardSwish");
  EXPECT_EQ(rewritten([](X x) { return 0.16666667 * relu6(3 + x) * x; }), "HardSwish");
  EXPECT_EQ(rewritten([](X x) { return x * relu6(x + 3) / 6; }), "HardSwish");
  EXPECT_EQ(rewritten([](X x) { return relu6(x + 3) * x * 0.16666667; }), "HardSwish");
  EXPECT_EQ(rewritten([](X x) { return x * relu6(x + x.sketch->number(3, x.rank())) / 6; }), "HardSwish");
}

TEST(FuseSwish, LeavesNearMisses) {
  EXPECT_TRUE(is_left_alone([](X x) { return x * sigmoid(another_like(x)); }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * sigmoid(x * 1.702); }));
  EXPECT_TRUE(is_left_alone([](X x) { return x + sigmoid(x); }));
  EXPECT_TRUE(is_left_alone([](X x) { return x / sigmoid(x); }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * unary(kHardSigmoid, another_like(x), 0.2F, 0.5F); }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * relu6(another_like(x) + 3) / 6; }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * relu6(x + 3.001) / 6; }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * relu6(x - 3) / 6; }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * relu6(x + 3) * 0.1667; }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * relu6(x + 3) * 6; }));
  EXPECT_TRUE(is_left_alone([](X x) { return 6 / (x * relu6(x + 3)); }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * relu(x + 3) / 6; }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * unary(kClamp, x + 3, 1, 6) / 6; }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * relu6(x + raising(x, 3)) / 6; }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * relu6(x + 3) / raising(x, 6); }));
}

TEST(FuseSwish, KeepsAGateThatIsNeededElsewhere) {
  EXPECT_EQ(rewritten([](X x) {
              const Symbol gate = sigmoid(x);
              return x * gate - gate;
            }),
            "Sigmoid Silu Sub");
}

Symbol erf_gate(X x) { return unary(kErf, x / std::numbers::sqrt2) + 1; }
Symbol tanh_gate(X x, X cube, double outer = 0.7978845608, double inner = 0.044715) {
  return 1 + unary(kTanh, outer * (x + inner * cube));
}

TEST(FuseGelu, TakesTheThreeFactorsInAnyOrder) {
  const std::vector<std::pair<std::string, Formula>> gates = {
      {"Gelu", erf_gate},
      {"Gelu", [](X x) { return 1 + unary(kErf, 0.70710678 * x); }},
      {"GeluTanh", [](X x) { return tanh_gate(x, power(x, 3)); }},
      {"GeluTanh", [](X x) { return tanh_gate(x, x * (x * x)); }},
      {"GeluTanh", [](X x) { return unary(kTanh, (x * x * x * 0.044715 + x) * 0.7978845608) + 1; }}};
  for (const auto& entry : gates) {
    const Formula& gate = entry.second;
    EXPECT_EQ(rewritten([&](X x) { return x * gate(x) * 0.5; }), entry.first);
    EXPECT_EQ(rewritten([&](X x) { return gate(x) * x / 2; }), entry.first);
    EXPECT_EQ(rewritten([&](X x) { return 0.5 * x * gate(x); }), entry.first);
    EXPECT_EQ(rewritten([&](X x) { return gate(x) * (x * 0.5); }), entry.first);
    EXPECT_EQ(rewritten([&](X x) { return x * (0.5 * gate(x)); }), entry.first);
    EXPECT_EQ(rewritten([&](X x) { return gate(x) * 0.5 * x; }), entry.first);
  }
}

TEST(FuseGelu, LeavesNearMisses) {
  EXPECT_TRUE(is_left_alone([](X x) { return x * erf_gate(x); }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * erf_gate(x) * 0.501; }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * erf_gate(x) / 0.5; }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * erf_gate(another_like(x)) * 0.5; }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * erf_gate(x) * raising(x, 0.5); }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * (unary(kErf, x * std::numbers::sqrt2) + 1) * 0.5; }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * (unary(kErf, x / 1.414) + 1) * 0.5; }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * (1 - unary(kErf, x / std::numbers::sqrt2)) * 0.5; }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * (unary(kTanh, x / std::numbers::sqrt2) + 1) * 0.5; }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * tanh_gate(x, x * x) * 0.5; }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * tanh_gate(x, x * x * x * x) * 0.5; }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * tanh_gate(x, x * another_like(x) * x) * 0.5; }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * tanh_gate(another_like(x), x * x * x) * 0.5; }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * tanh_gate(x, x * x * x, 0.8) * 0.5; }));
  EXPECT_TRUE(is_left_alone([](X x) { return x * tanh_gate(x, x * x * x, 0.7978845608, 0.0447) * 0.5; }));
}

}  // namespace
}  // namespace sporeling
