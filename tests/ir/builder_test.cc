#include "ir/builder.h"

#include <cstring>

#include "harness.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/movement.h"
#include "ir/ops/probe.h"
#include "ir/ops/products.h"
#include "ir/ops/shapes.h"
#include "ir/ops/spatial.h"

namespace sporeling {
namespace {

using enum DType;

TEST(Builder, FoldsConstants) {
  Builder builder;
  const ValueId sum = builder.add(Binary{}, {builder.constant(counting({2})), builder.scalar(kF32, 5)});
  ASSERT_TRUE(builder[sum].is_constant());
  EXPECT_FALSE(builder[sum].op);
  EXPECT_TRUE(is(builder[sum].value->tensor(), "float32[2]", {5, 6}));
  EXPECT_EQ(builder[builder.add(Binary{}, {sum, builder.input("x", {kF32, {2}})})].stage, Stage::kData);
  EXPECT_EQ(builder[builder.add(Probe{}, {sum})].stage, Stage::kData);
}

TEST(Builder, KeepsShapeArithmeticUntilSizesAreFinal) {
  for (const auto sizes : {Builder::Sizes::kDeclared, Builder::Sizes::kFinal}) {
    Builder builder(sizes);
    const ValueId shape = builder.add(ShapeOf{}, {builder.input("x", {kF32, {2, 3}})});
    const ValueId doubled = builder.add(Binary{}, {shape, shape});
    EXPECT_EQ(builder[doubled].stage, sizes == Builder::Sizes::kFinal ? Stage::kConstant : Stage::kShape);
    EXPECT_EQ(concat(builder.type(builder.add(Broadcast{}, {builder.scalar(kF32, 1), doubled}))), "float32[4, 6]");
  }
}

TEST(Builder, KnowsOnlyTheRankOfWhatDynamicSizesDecide) {
  Builder builder;
  const ValueId x = builder.input("x", {kF32, {kDynamic, 3}});
  const ValueId shape = builder.add(ShapeOf{}, {x});
  EXPECT_FALSE(builder[shape].value);
  EXPECT_EQ(concat(builder.type(builder.add(Reshape{}, {x, shape}))), "float32[?, ?]");
}

TEST(Builder, LeavesALargeExpansionUnfoldedButWidensAWeight) {
  Builder builder;
  const ValueId vast =
      builder.add(Broadcast{}, {builder.scalar(kF32, 1), builder.integers(Integers{1 << 20, 1 << 20})});
  EXPECT_EQ(builder[vast].stage, Stage::kShape);
  EXPECT_FALSE(builder[vast].value);

  const Tensor weight({kI8, {(1 << 20) + 1}});
  std::memset(weight.bytes(), 1, weight.count());
  EXPECT_TRUE(builder[builder.add(Cast{kF32}, {builder.constant(weight)})].is_constant());
}

TEST(Builder, RefusesWhatIsPastItsLimitsAndAddsNothing) {
  Builder builder;
  const ValueId x = builder.input("x", {kF32, {1}});
  const ValueId extents = builder.input("extents", {kI64, {kDynamic}});
  const ValueId vast = builder.integers(Integers{1 << 25, 1 << 25});
  EXPECT_TRUE(fails([&] { builder.add(Reshape{}, {x, extents}); }, Fault::kUnsupported, "only a run can tell"));
  EXPECT_TRUE(fails([&] { builder.add(Broadcast{}, {x, vast}); }, Fault::kPastLimit, "'tensor_bytes'"));
  EXPECT_TRUE(fails([&] { builder.add(Binary{}, {x, vast}); }, Fault::kInvalidModel, "differ in type"));
  EXPECT_TRUE(fails([&] { builder.input("y", {kF32, {0, 1 << 25, 1 << 25}}); }, Fault::kPastLimit, "'tensor_bytes'"));
  EXPECT_TRUE(fails([&] { builder.input("y", {kF32, {-2}}); }, Fault::kInvalidModel, "negative extent"));
  EXPECT_EQ(builder.graph().nodes.size(), 3U);
}

TEST(Builder, LeavesALongComputationToTheRun) {
  Builder builder;
  const auto ones = [&](int64_t length) {
    return builder.add(Broadcast{}, {builder.scalar(kF32, 1), builder.integers(Integers{1, 1, length})});
  };
  EXPECT_TRUE(builder[builder.add(Conv{{{{4}}}}, {ones(8), ones(4)})].is_constant());
  // A megabyte of each makes 2^37 multiplies and adds.
  EXPECT_FALSE(builder[builder.add(Conv{{{{1 << 18}}}}, {ones(1 << 19), ones(1 << 18)})].is_constant());
}

TEST(Graph, CountsUsesAndFlops) {
  Builder builder;
  const ValueId x = builder.input("x", {kF32, {1, 4, 4}});
  const ValueId weights = builder.input("weights", {kF32, {6, 2, 3}});
  builder.set_origin(7);
  const ValueId conv = builder.add(Conv{{{{3}}}, 2}, {x, weights});
  builder.add(MatMul{true}, {conv, conv});
  builder.output("y", builder.add(Attention{}, {x, x, x, builder.scalar(kF32, 1)}));
  const Graph graph = std::move(builder).finish();
  EXPECT_EQ(graph[x].origin, kNoOrigin);
  EXPECT_EQ(graph[conv].origin, 7);
  EXPECT_EQ(count_uses(graph), (std::vector{4, 1, 2, 0, 1, 1}));
  EXPECT_EQ(count_flops(graph), 2 * (6 * 2 * 2 * 3 + 6 * 6 * 2 + 2 * 4 * 4 * 4));
}

class Loan : public testing::Test {
 protected:
  const std::byte* first_byte_read() const {
    const std::byte* first = nullptr;
    constant.read([&](const std::byte* bytes) { first = bytes; });
    return first;
  }

  /// Two int16 at an odd address, whichever the byte order.
  std::vector<uint8_t> buffer{0, 1, 1, 2, 2};
  std::shared_ptr<const FileBytes> file = std::make_shared<const FileBytes>(std::as_bytes(std::span(buffer)));
  Constant constant{{kI16, {2}}, file->bytes().subspan(1), file};
};

TEST_F(Loan, IsReadInPlaceUntilItEnds) {
  EXPECT_EQ(first_byte_read(), &file->bytes()[1]);
  EXPECT_EQ(file.use_count(), 2);
  constant.end_loan();
  EXPECT_EQ(file.use_count(), 1);
  buffer[1] = 9;
  EXPECT_TRUE(is(constant.tensor(), "int16[2]", {257, 514}));
  EXPECT_EQ(first_byte_read(), constant.tensor().bytes());
}

TEST_F(Loan, EndsWhenTheTensorIsAskedFor) {
  EXPECT_TRUE(is(constant.tensor(), "int16[2]", {257, 514}));
  EXPECT_EQ(file.use_count(), 1);
}

TEST_F(Loan, EndsWhenTheElementsAreReplaced) {
  constant.replace([] { return list_of(kI16, {3, 4}); });
  EXPECT_EQ(file.use_count(), 1);
  EXPECT_TRUE(is(constant.tensor(), "int16[2]", {3, 4}));
}

TEST_F(Loan, MustBeOfTheTypesSize) {
  EXPECT_TRUE(fails([&] { Constant({kI16, {2}}, file->bytes(), file); }, Fault::kInvalidModel, "5 bytes, not 4"));
}

}  // namespace
}  // namespace sporeling
