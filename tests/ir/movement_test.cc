#include "ir/ops/movement.h"

#include "harness.h"
#include "ir/ops/gather.h"
#include "ir/ops/shapes.h"

namespace sporeling {
namespace {

using enum DType;

TEST(Transpose, MovesElementsOfEverySize) {
  for (DType dtype : {kU8, kF16, kF32, kI64}) {
    const Tensor x = counting({2, 3, 2}, dtype);
    EXPECT_TRUE(is(run(Transpose{{2, 0, 1}}, {x}), concat(dtype, "[2, 2, 3]"), {0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 11}));
    EXPECT_TRUE(is(run(Transpose{{1, 0, 2}}, {x}), concat(dtype, "[3, 2, 2]"), {0, 1, 6, 7, 2, 3, 8, 9, 4, 5, 10, 11}));
  }
  EXPECT_TRUE(is(run(Transpose{}, {floats({}, {5})}), "float32[]", {5}));
  EXPECT_EQ(inferred(Transpose{{1, 0}}, {f32({kDynamic, 3})}), "float32[3, ?]");
}

TEST(Transpose, RefusesWhatIsNoPermutation) {
  EXPECT_TRUE(refuses(Transpose{{0}}, {f32({2, 3})}, "does not suit float32[2, 3]"));
  EXPECT_TRUE(refuses(Transpose{{1, 1}}, {f32({2, 3})}, "axis 1 is named twice"));
  EXPECT_TRUE(refuses(Transpose{{0, -1}}, {f32({2, 3})}, "[2, 3] has no axis -1"));
}

Numbers slice_five(int64_t start, int64_t end, int64_t step) {
  return values_of(run(Slice{{0}}, {counting({5}), integers({start}), integers({end}), integers({step})}));
}

TEST(Slice, ClampsItsBounds) {
  EXPECT_EQ(slice_five(1, -1, 1), (Numbers{1, 2, 3}));
  EXPECT_EQ(slice_five(kLowest, kHighest, 2), (Numbers{0, 2, 4}));
  EXPECT_EQ(slice_five(kHighest, kLowest, -2), (Numbers{4, 2, 0}));
  EXPECT_EQ(slice_five(3, 0, -1), (Numbers{3, 2, 1}));
  EXPECT_EQ(slice_five(1, kHighest, kHighest), Numbers{1});
  EXPECT_EQ(slice_five(-1, kLowest, kLowest), Numbers{4});
  EXPECT_EQ(slice_five(kLowest, kLowest, -1), Numbers{0});
  EXPECT_EQ(slice_five(1000, 1000, 1), Numbers{});
  EXPECT_EQ(slice_five(1, 3, -1), Numbers{});
}

TEST(Slice, TakesSeveralAxesInAnyOrder) {
  const std::vector operands{counting({2, 2, 3}), integers({-1, 1}), integers({kLowest, 2}), integers({-2, kHighest})};
  EXPECT_TRUE(is(run(Slice{{2, 0}}, operands), "float32[1, 2, 2]", {8, 6, 11, 9}));
  const Slice::Region region = Slice{{2, 0}}.region({2, 2, 3}, Tensors(operands).subspan(1));
  EXPECT_EQ(concat(region.starts, region.steps, region.shape), "[1, 0, 2][1, 1, -2][1, 2, 2]");
}

TEST(Slice, InfersWhatItCan) {
  const Tensor one = integers({1});
  EXPECT_EQ(inferred(Slice{{1}}, {f32({2, 9}), one, i64({1}), one}), "float32[2, ?]");
  EXPECT_EQ(inferred(Slice{{0}}, {f32({kDynamic, 9}), one, integers({3}), one}), "float32[?, 9]");
  EXPECT_EQ(inferred(Slice{{0}}, {f32({0}), one, integers({kLowest}), integers({-1})}), "float32[0]");
  EXPECT_TRUE(refuses(Slice{{0}}, {f32({2}), one, one, integers({0})}, "step of zero"));
  EXPECT_TRUE(refuses(Slice{{0}}, {f32({2}), one, integers({1, 1}), one}, "ends must be int64[1], not int64[2]"));
  EXPECT_TRUE(refuses(Slice{{1}}, {f32({2}), one, one, one}, "has no axis 1"));
}

TEST(Broadcast, RepeatsBothWays) {
  EXPECT_TRUE(
      is(run(Broadcast{}, {counting({2, 1}), integers({2, 1, 2})}), "float32[2, 2, 2]", {0, 0, 1, 1, 0, 0, 1, 1}));
  EXPECT_EQ(inferred(Broadcast{}, {f32({3, 1}), i64({3})}), "float32[?, 3, ?]");
  EXPECT_EQ(inferred(Broadcast{}, {f32({1}), integers({0})}), "float32[0]");
  EXPECT_TRUE(refuses(Broadcast{}, {f32({1}), integers({-1})}, "extent of -1"));
  EXPECT_TRUE(refuses(Broadcast{}, {f32({2}), integers({3})}, "do not broadcast"));
  EXPECT_TRUE(refuses(Broadcast{}, {f32({2}), i64({kDynamic})}, "rank", Fault::kUnsupported));
  EXPECT_TRUE(refuses(Broadcast{}, {f32({2}), i64({int64_t{1} << 32})}, "'rank' of 12", Fault::kPastLimit));
}

TEST(Concat, JoinsAlongAnyAxis) {
  EXPECT_TRUE(is(run(Concat{1}, {counting({2, 2}), counting({2, 0}), floats({2, 1}, {8, 9})}), "float32[2, 3]",
                 {0, 1, 8, 2, 3, 9}));
  EXPECT_TRUE(is(run(Concat{0}, {floats({1, 2}, {8, 9}), counting({2, 2})}), "float32[3, 2]", {8, 9, 0, 1, 2, 3}));
  EXPECT_EQ(inferred(Concat{0}, {f32({2, kDynamic}), f32({kDynamic, 3}), f32({1, kDynamic})}), "float32[?, 3]");
}

TEST(Concat, RefusesPartsThatDoNotFit) {
  EXPECT_TRUE(refuses(Concat{0}, {}, "nothing to join"));
  EXPECT_TRUE(refuses(Concat{0}, {f32({2, 3}), f32({2, 4})}, "cannot join [2, 3] and [2, 4] along axis 0"));
  EXPECT_TRUE(refuses(Concat{0}, {f32({2}), f32({2, 1})}, "cannot join"));
  EXPECT_TRUE(refuses(Concat{0}, {f32({2}), i64({2})}, "differ in type"));
  EXPECT_TRUE(refuses(Concat{0}, {f32({kHighest}), f32({1})}, "overflows"));
}

Numbers pad_three(Pad::Mode mode, int64_t before, int64_t after) {
  return values_of(run(Pad{mode}, {floats({3}, {1, 2, 3}), integers({before, after}), floats({}, {9})}));
}

TEST(Pad, ExtendsFartherThanTheInputIsLong) {
  EXPECT_EQ(pad_three(Pad::Mode::kConstant, 4, 1), (Numbers{9, 9, 9, 9, 1, 2, 3, 9}));
  EXPECT_EQ(pad_three(Pad::Mode::kEdge, 4, 1), (Numbers{1, 1, 1, 1, 1, 2, 3, 3}));
  EXPECT_EQ(pad_three(Pad::Mode::kReflect, 4, 3), (Numbers{1, 2, 3, 2, 1, 2, 3, 2, 1, 2}));
  EXPECT_EQ(pad_three(Pad::Mode::kWrap, 4, 1), (Numbers{3, 1, 2, 3, 1, 2, 3, 1}));
}

TEST(Pad, CropsBeforeItPads) {
  EXPECT_EQ(pad_three(Pad::Mode::kConstant, -1, 1), (Numbers{2, 3, 9}));
  EXPECT_EQ(pad_three(Pad::Mode::kConstant, -5, 4), (Numbers{9, 9}));
  EXPECT_EQ(pad_three(Pad::Mode::kConstant, 4, -5), (Numbers{9, 9}));
  EXPECT_EQ(pad_three(Pad::Mode::kWrap, 2, -1), (Numbers{1, 2, 1, 2}));
  EXPECT_EQ(pad_three(Pad::Mode::kReflect, -2, 2), (Numbers{3, 3, 3}));
}

TEST(Pad, PadsEveryAxis) {
  const std::vector operands{counting({2, 2}), integers({1, 0, 0, 1}), floats({1}, {9})};
  EXPECT_TRUE(is(run(Pad{}, operands), "float32[3, 3]", {9, 9, 9, 0, 1, 9, 2, 3, 9}));
  EXPECT_TRUE(is(run(Pad{Pad::Mode::kReflect}, operands), "float32[3, 3]", {2, 3, 2, 0, 1, 0, 2, 3, 2}));
  EXPECT_TRUE(is(run(Pad{}, {counting({0, 1}), operands[1], operands[2]}), "float32[1, 2]", {9, 9}));
  EXPECT_TRUE(is(run(Pad{}, {floats({}, {4}), integers({}), operands[2]}), "float32[]", {4}));
  EXPECT_EQ(inferred(Pad{}, {f32({kDynamic, 2}), operands[1], f32({})}), "float32[?, 3]");
  EXPECT_EQ(inferred(Pad{}, {f32({2, 2}), i64({4}), f32({})}), "float32[?, ?]");
}

TEST(Pad, RefusesWrongAmounts) {
  EXPECT_TRUE(refuses(Pad{}, {f32({3}), integers({1}), f32({})}, "must be int64[2]"));
  EXPECT_TRUE(refuses(Pad{}, {f32({3}), integers({-2, -2}), f32({})}, "crops more"));
  EXPECT_TRUE(refuses(Pad{}, {f32({3}), integers({kLowest, kHighest}), f32({})}, "overflows"));
  EXPECT_TRUE(refuses(Pad{}, {f32({3}), integers({1, 1}), f32({0})}, "fill must be one element"));
  EXPECT_TRUE(refuses(Pad{}, {f32({3}), integers({1, 1}), i64({})}, "differ in type"));
  EXPECT_TRUE(refuses(Pad{Pad::Mode::kEdge}, {f32({0}), integers({1, 1}), f32({})}, "no element to repeat"));
}

TEST(Gather, ReplacesAnAxisByThoseOfTheIndices) {
  const Tensor x = counting({2, 3});
  EXPECT_TRUE(is(run(Gather{1}, {x, make_tensor(kI32, {1, 2}, {-1, 0})}), "float32[2, 1, 2]", {2, 0, 5, 3}));
  EXPECT_TRUE(is(run(Gather{0}, {x, make_tensor(kI64, {}, {1})}), "float32[3]", {3, 4, 5}));
  EXPECT_EQ(inferred(Gather{0}, {f32({9, 4}), i64({kDynamic, 2})}), "float32[?, 2, 4]");
  EXPECT_TRUE(refuses(Gather{0}, {x, f32({1})}, "int32 or int64, not float32[1]"));
  EXPECT_TRUE(refuses(Gather{2}, {x, i64({1})}, "has no axis 2"));
}

TEST(GatherElements, ChoosesEachElement) {
  const Tensor x = counting({3, 3});
  EXPECT_TRUE(is(run(GatherElements{0}, {x, make_tensor(kI64, {2, 2}, {1, -1, 2, 0})}), "float32[2, 2]", {3, 7, 6, 1}));
  EXPECT_TRUE(is(run(GatherElements{1}, {x, make_tensor(kI32, {2, 2}, {1, -1, 2, 0})}), "float32[2, 2]", {1, 2, 5, 3}));
  EXPECT_EQ(inferred(GatherElements{1}, {f32({kDynamic, 2}), i64({4, 7})}), "float32[4, 7]");
  EXPECT_TRUE(refuses(GatherElements{0}, {x, i64({1, 4})}, "reach past the data [3, 3] along axis 1"));
  EXPECT_TRUE(refuses(GatherElements{0}, {x, i64({1})}, "differ in rank"));
}

TEST(Gather, BlamesTheInputForAnIndexOutOfRange) {
  for (const Op& op : {Op(Gather{0}), Op(GatherElements{0})}) {
    for (int64_t index : Integers{3, -4, kLowest}) {
      EXPECT_TRUE(fails([&] { run(op, {counting({3}), integers({index})}); }, Fault::kInvalidInput, concat(index)));
    }
    EXPECT_TRUE(fails([&] { run(op, {counting({0}), integers({0})}); }, Fault::kInvalidInput, "extent 0"));
  }
}

TEST(ShapeOf, ReadsNoElement) {
  EXPECT_TRUE(is(run(ShapeOf{}, {Tensor::borrow({kF32, {2, 7}}, nullptr)}), "int64[2]", {2, 7}));
  EXPECT_EQ(inferred(ShapeOf{}, {f32({})}), "int64[0]");
}

TEST(Reshape, WorksOutWhatIsLeft) {
  EXPECT_TRUE(is(run(Reshape{}, {counting({2, 2}), integers({-1, 1})}), "float32[4, 1]", {0, 1, 2, 3}));
  EXPECT_EQ(inferred(Reshape{}, {f32({1, 1}), integers({})}), "float32[]");
  EXPECT_EQ(inferred(Reshape{}, {f32({3, 0}), integers({0, 7})}), "float32[0, 7]");
  EXPECT_EQ(inferred(Reshape{}, {f32({3, 0}), integers({-1, 7})}), "float32[0, 7]");
  EXPECT_EQ(inferred(Reshape{}, {f32({kDynamic, 6}), integers({-1, 3})}), "float32[?, 3]");
  EXPECT_EQ(inferred(Reshape{}, {f32({2, 6}), i64({3})}), "float32[?, ?, ?]");
  for (int64_t batch : Integers{2, 0, kDynamic}) {
    EXPECT_EQ(inferred(Reshape{true}, {f32({batch, 4, 6}), integers({0, -1})}), concat("float32", Shape{batch, 24}));
  }
}

TEST(Reshape, RefusesAnotherCount) {
  const Given x = f32({2, 3});
  EXPECT_TRUE(refuses(Reshape{}, {x, integers({7})}, "cannot reshape float32[2, 3] to [7]"));
  EXPECT_TRUE(refuses(Reshape{}, {x, integers({4, -1})}, "cannot reshape"));
  EXPECT_TRUE(refuses(Reshape{}, {x, integers({0, -1})}, "cannot reshape"));
  EXPECT_TRUE(refuses(Reshape{}, {x, integers({-1, -1})}, "more than one"));
  EXPECT_TRUE(refuses(Reshape{}, {x, integers({-2, -3})}, "extent of -2"));
  EXPECT_TRUE(refuses(Reshape{}, {x, integers({kHighest, 2})}, "overflows"));
  EXPECT_TRUE(refuses(Reshape{true}, {x, integers({2, 3, 0})}, "has no axis 2"));
  EXPECT_TRUE(refuses(Reshape{}, {x, f32({1})}, "must be int64"));
}

TEST(Squeeze, AndUnsqueezeTakeAxesInAnyOrder) {
  EXPECT_TRUE(is(run(Squeeze{{2, 0}}, {counting({1, 2, 1, 1})}), "float32[2, 1]", {0, 1}));
  EXPECT_TRUE(is(run(Unsqueeze{{3, 0}}, {counting({2, 1})}), "float32[1, 2, 1, 1]", {0, 1}));
  EXPECT_EQ(inferred(Squeeze{{0}}, {f32({kDynamic, kDynamic})}), "float32[?]");
  EXPECT_TRUE(refuses(Squeeze{{0}}, {f32({2})}, "cannot remove axis 0 of float32[2]"));
  EXPECT_TRUE(refuses(Unsqueeze{{2}}, {f32({2})}, "cannot add axis 2"));
  EXPECT_TRUE(refuses(Unsqueeze{{1, 1}}, {f32({2})}, "named twice"));
}

TEST(Range, StopsShortOfTheLimit) {
  const auto range = [](DType dtype, double start, double limit, double step) {
    return run(Range{},
               {make_tensor(dtype, {}, {start}), make_tensor(dtype, {}, {limit}), make_tensor(dtype, {}, {step})});
  };
  EXPECT_TRUE(is(range(kI32, 3, 9, 3), "int32[2]", {3, 6}));
  EXPECT_TRUE(is(range(kI16, 10, 3, -2), "int16[4]", {10, 8, 6, 4}));
  EXPECT_TRUE(is(range(kF32, 1, 2.1, 0.5), "float32[3]", {1, 1.5, 2}));
  EXPECT_TRUE(is(range(kF32, 1, 0, 1), "float32[0]", {}));
  EXPECT_TRUE(is(range(kU64, 1, 0, 1), "uint64[0]", {}));
  EXPECT_EQ(load_all<int64_t>(range(kI64, -kInf, kInf, kInf)), (Integers{kLowest, -1, kHighest - 1}));
  EXPECT_EQ(load_all<int64_t>(range(kI64, kInf, -kInf, -kInf)), (Integers{kHighest, -1}));
  EXPECT_EQ(inferred(Range{}, {integers({0}), i64({}), integers({1})}), "int64[?]");

  EXPECT_TRUE(fails([&] { range(kI64, 0, 1, 0); }, Fault::kInvalidModel, "step of zero"));
  EXPECT_TRUE(fails([&] { range(kI64, -kInf, kInf, 1); }, Fault::kInvalidModel, "overflows"));
  EXPECT_TRUE(fails([&] { range(kF32, 0, kInf, 1); }, Fault::kInvalidModel, "overflows"));
  EXPECT_TRUE(fails([&] { range(kF32, 0, kNan, 1); }, Fault::kInvalidModel, "no range"));
  EXPECT_TRUE(refuses(Range{}, {i64({}), i64({0}), i64({})}, "must be one element"));
}

TEST(Scatter, ReplacesThePartsThatTheIndicesPick) {
  const Tensor x = counting({3, 2});
  const Tensor rows = make_tensor(DType::kI64, {3, 1}, {-1, 0, 2});
  EXPECT_TRUE(
      is(run(Scatter{}, {x, rows, floats({3, 2}, {10, 11, 20, 21, 30, 31})}), "float32[3, 2]", {20, 21, 2, 3, 30, 31}));
  EXPECT_TRUE(is(run(Scatter{}, {x, integers({1, 1}), floats({}, {9})}), "float32[3, 2]", {0, 1, 2, 9, 4, 5}));
  EXPECT_THROW(run(Scatter{}, {x, integers({1, 2}), floats({}, {9})}), Error);
  EXPECT_TRUE(refuses(Scatter{}, {x, rows, f32({3, 3})}, "the updates are [3, 3], not [3, 2]"));
  EXPECT_TRUE(refuses(Scatter{}, {x, i64({3}), f32({})}, "do not pick parts of"));
}

}  // namespace
}  // namespace sporeling
