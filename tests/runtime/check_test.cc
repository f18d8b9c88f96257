#include "runtime/check.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <utility>

#include "ir/builder.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/products.h"
#include "ir/ops/reductions.h"
#include "runtime/program.h"
#include "support/tensors.h"

namespace sporeling {
namespace {

using kernels::Kernels;

constexpr int64_t kSize = 32;

/// Writes a model as a reader would, each primitive a node of the file, and checks it with the kernels in `table_`.
class CheckTest : public testing::Test {
 protected:
  CheckTest() { table_.narrower = nullptr; }  // Or narrow products would go to a sound table.

  ValueId node(const std::string& name, const Op& op, const std::vector<ValueId>& operands) {
    builder_.set_origin(static_cast<OriginId>(origins_.size()));
    Origin& origin = origins_.emplace_back(Origin{name, std::string(op.name())});
    for (ValueId operand : operands) origin.inputs.push_back({"", operand});
    origin.outputs.push_back({name, builder_.add(op, operands)});
    return origin.outputs[0].value;
  }
  ValueId weights() { return builder_.constant(random_tensor({DType::kF32, {kSize, kSize}}, random_)); }
  ValueId product(const std::string& name, ValueId x) { return node(name, MatMul{}, {x, weights()}); }
  ValueId unary(const std::string& name, UnaryKind kind, ValueId x) { return node(name, Unary{{kind}}, {x}); }
  ValueId softmax(const std::string& name, ValueId x) { return node(name, Softmax{.axis = 1}, {x}); }

  /// (x w) v - x (w v), which is zero but for rounding.
  ValueId noise() {
    const ValueId w = weights();
    const ValueId v = weights();
    const ValueId left = node("xw v", MatMul{}, {node("xw", MatMul{}, {x_, w}), v});
    const ValueId right = node("x wv", MatMul{}, {x_, node("wv", MatMul{}, {w, v})});
    return node("cancel", Binary{BinaryKind::kSub}, {left, right});
  }

  /// The name of the node that is blamed, or nothing.
  std::string blamed(const std::vector<ValueId>& outputs) {
    for (ValueId output : outputs) builder_.output("y", output);
    Graph graph = std::move(builder_).finish(std::make_shared<std::vector<Origin>>(origins_));
    const Tensor input = random_tensor({DType::kF32, {8, kSize}}, random_);
    verdict_ = check_program(std::make_shared<Program>(std::move(graph), table_), {.threads = 2}, {&input, 1}, 1e-4);
    EXPECT_EQ(verdict_.agrees, !verdict_.parting);
    if (!verdict_.parting) return "";
    return origins_[verdict_.parting->origin].name + (verdict_.parting->only_when_fused ? ", fused" : "");
  }

  void break_softmax() {
    table_.softmax = [](const kernels::RowSoftmax& arguments) {
      kernels::RowSoftmax wrong = arguments;
      wrong.scale *= 1.1F;
      kernels::best().softmax(wrong);
    };
  }

  void break_fused_activations() {
    table_.multiply = [](const kernels::Product& product) {
      kernels::Product wrong = product;
      wrong.epilogue.activation = nullptr;
      kernels::best().multiply(wrong);
    };
  }

  std::mt19937 random_{1};
  Kernels table_ = kernels::best();
  Builder builder_;
  std::vector<Origin> origins_;
  ValueId x_ = builder_.input("x", {DType::kF32, {kDynamic, kSize}});
  Verdict verdict_;
};

TEST_F(CheckTest, SoundKernelsAgree) {
  EXPECT_EQ(blamed({softmax("softmax", unary("tanh", UnaryKind::kTanh, product("product", x_)))}), "");
  EXPECT_THAT(verdict_.errors, testing::ElementsAre(testing::Lt(1e-5)));
}

TEST_F(CheckTest, NamesTheFirstNodeOfAWrongKernel) {
  break_softmax();
  const ValueId sound = product("before", x_);
  EXPECT_EQ(blamed({sound, softmax("second", product("between", softmax("first", sound)))}), "first");
  EXPECT_THAT(verdict_.errors, testing::ElementsAre(testing::Lt(1e-5), testing::Gt(1e-4)));
}

TEST_F(CheckTest, PassesOverANodeThatNoOutputNeeds) {
  break_softmax();
  softmax("unused", x_);
  EXPECT_EQ(blamed({softmax("used", product("product", x_))}), "used");
}

TEST_F(CheckTest, FindsAFaultThatOnlyFusionHas) {
  break_fused_activations();
  const ValueId skip = product("first", x_);
  const ValueId wrong = unary("tanh", UnaryKind::kTanh, product("third", product("second", skip)));
  EXPECT_EQ(blamed({node("join", Binary{}, {product("fourth", wrong), skip})}), "tanh, fused");
}

TEST_F(CheckTest, HarmlessNoiseIsNoDisagreement) { EXPECT_EQ(blamed({node("join", Binary{}, {noise(), x_})}), ""); }

TEST_F(CheckTest, HarmlessNoiseIsNotBlamedForALaterFault) {
  break_softmax();
  const ValueId small = noise();
  EXPECT_EQ(blamed({node("join", Binary{}, {small, softmax("softmax", x_)})}), "softmax");
}

TEST_F(CheckTest, HarmlessNoiseIsNotBlamedForALaterFusedFault) {
  break_fused_activations();
  const ValueId small = noise();
  const ValueId wrong = unary("tanh", UnaryKind::kTanh, product("product", x_));
  EXPECT_EQ(blamed({node("join", Binary{}, {small, wrong})}), "tanh, fused");
}

TEST_F(CheckTest, NoiseThatReachesAnOutputIsBlamed) { EXPECT_EQ(blamed({product("last", noise())}), "cancel"); }

TEST_F(CheckTest, NanOnBothPathsAgrees) { EXPECT_EQ(blamed({unary("root", UnaryKind::kSqrt, x_)}), ""); }

TEST_F(CheckTest, NanOnOnePathIsInfinitelyWrong) {
  table_.softmax = [](const kernels::RowSoftmax& arguments) {
    kernels::best().softmax(arguments);
    arguments.output[0][0] = NAN;
  };
  EXPECT_EQ(blamed({product("last", softmax("softmax", x_))}), "softmax");
  EXPECT_THAT(verdict_.errors, testing::ElementsAre(INFINITY));
}

}  // namespace
}  // namespace sporeling
