#include "passes/harness.h"

namespace sporeling {
namespace {

using X = const Value&;

const Shape kImage = {1, 2, 7, 6};

Value padded(X x, const Dims& amounts, double fill = 0, Pad::Mode mode = Pad::Mode::kConstant) {
  return x.sketch->add(Pad{mode}, {x, x.sketch->integers(amounts), x.sketch->number(fill)});
}

Value convolved(X x, Window::Padding padding = Window::Padding::kExplicit) {
  const Window window = {{{.size = 3, .stride = 2, .pad_begin = 1}, {.size = 3}}, padding};
  return x.sketch->add(Conv{window}, {x, x.sketch->weights({4, x.shape[1], 3, 3})});
}

TEST(FoldPadding, AddsZerosToTheConvolutionsOwnPadding) {
  EXPECT_EQ(rewritten([](X x) { return convolved(padded(x, {0, 0, 0, 0, 0, 0, 1, 1})); }, kImage), "Conv");
  EXPECT_EQ(rewritten([](X x) { return convolved(padded(x, {0, 0, 1, 2, 0, 0, 3, 0})); }, kImage), "Conv");
}

TEST(FoldPadding, LeavesAnyOtherPadding) {
  const Dims border = {0, 0, 1, 1, 0, 0, 1, 1};
  EXPECT_TRUE(is_left_alone([&](X x) { return convolved(padded(x, border, 0.5)); }, kImage));
  EXPECT_TRUE(is_left_alone([&](X x) { return convolved(padded(x, border, 0, Pad::Mode::kReflect)); }, kImage));
  EXPECT_TRUE(is_left_alone([&](X x) { return convolved(padded(x, border), Window::Padding::kSameUpper); }, kImage));
  EXPECT_TRUE(is_left_alone([](X x) { return convolved(padded(x, {0, 1, 1, 1, 0, 0, 1, 1})); }, kImage));
  EXPECT_TRUE(is_left_alone([](X x) { return convolved(padded(x, {0, 0, 1, 1, 1, 0, 1, 1})); }, kImage));
  EXPECT_TRUE(is_left_alone([](X x) { return convolved(padded(x, {0, 0, -1, 1, 0, 0, 1, 1})); }, kImage));
  EXPECT_TRUE(is_left_alone([](X x) { return convolved(padded(x, {0, 0, 9, 0, 0, 0, 0, 0})); }, kImage));
}

}  // namespace
}  // namespace sporeling
