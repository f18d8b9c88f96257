#include "passes/harness.h"

namespace sporeling {
namespace {

using X = const Symbol&;

const Shape kImage = {1, 2, 5, 6};

/// A Pad and then a Conv. A test changes one part.
struct Spelling {
  Dims amounts = {0, 0, 1, 0, 0, 0, 2, 1};
  Pad::Mode mode = Pad::Mode::kConstant;
  Formula fill = [](X x) { return x.sketch->number(0); };
  Window window = {{{3, 2}, {2, 1, 2, 1, 0}}};

  Symbol operator()(X x) const {
    Sketch& sketch = *x.sketch;
    const Symbol padded = sketch.add(Pad{mode}, {x, sketch.integers(amounts), fill(x)});
    Shape filters = {3, padded.shape[1]};
    for (const WindowAxis& axis : window.axes) filters.push_back(axis.size);
    return sketch.add(Conv{window}, {padded, sketch.weights(filters)});
  }
};

TEST(FoldPadding, AddsEachAmountToItsSideOfTheWindow) {
  EXPECT_EQ(rewritten(Spelling(), kImage), "Conv");
  EXPECT_EQ(rewritten(Spelling{.amounts = {0, 0, 0, 2, 0, 0, 1, 0}}, kImage), "Conv");
  EXPECT_EQ(rewritten(Spelling{.amounts = {0, 0, 2, 0, 0, 0}, .window = {{{3}}}}, {2, 3, 7}), "Conv");
}

TEST(FoldPadding, LeavesOtherPadding) {
  EXPECT_TRUE(is_left_alone(Spelling{.amounts = {0, 1, 1, 1, 0, 0, 1, 1}}, kImage));
  EXPECT_TRUE(is_left_alone(Spelling{.amounts = {0, 0, 1, 1, 1, 0, 1, 1}}, kImage));
  EXPECT_TRUE(is_left_alone(Spelling{.amounts = {0, 0, 1, 1, 0, 0, 1, -1}}, kImage));
  EXPECT_TRUE(is_left_alone(Spelling{.amounts = {0, 0, 4, 0, 0, 0, 0, 0}}, kImage));
  EXPECT_TRUE(is_left_alone(Spelling{.mode = Pad::Mode::kReflect}, kImage));
  EXPECT_TRUE(is_left_alone(Spelling{.fill = [](X x) { return x.sketch->number(1); }}, kImage));
  EXPECT_TRUE(is_left_alone(Spelling{.fill = [](X x) { return x.sketch->input({}); }}, kImage));
  EXPECT_TRUE(is_left_alone(Spelling(), {1, 2, 0, 6}));
}

TEST(FoldPadding, LeavesWindowsWhosePlacesDependOnWhereTheInputEnds) {
  EXPECT_TRUE(is_left_alone(Spelling{.window = {{{3, 2}, {3, 2}}, Window::Padding::kSameUpper}}, kImage));
  // Rounding up keeps a last window that starts in the zeros, but not one that starts in the window's own padding.
  const Spelling rounding_up = {.amounts = {0, 0, 0, 0, 0, 2}, .window = {.axes = {{2, 2}}, .round_up = true}};
  EXPECT_TRUE(is_left_alone(rounding_up, {1, 2, 4}));
}

TEST(FoldPadding, LeavesPools) {
  const auto formula = [](X x) {
    const Symbol padded = x.sketch->add(Pad{}, {x, x.sketch->integers({0, 0, 1, 0, 0, 1}), x.sketch->number(0)});
    return apply(Pool{Pool::Kind::kMax, {{{2}}}}, padded);
  };
  EXPECT_TRUE(is_left_alone(formula));
}

}  // namespace
}  // namespace sporeling
