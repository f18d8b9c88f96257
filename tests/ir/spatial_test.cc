#include "ir/ops/spatial.h"

#include "harness.h"
#include "ir/ops/resize.h"

namespace sporeling {
namespace {

using enum DType;

Tensor ones(const Shape& shape) { return floats(shape, Numbers(element_count(shape), 1)); }

Tensor line(const Numbers& values, DType dtype = kF32) {
  return make_tensor(dtype, {1, 1, std::ssize(values)}, values);
}

TEST(Window, PutsTheOddPaddingAtEitherEnd) {
  const auto pads = [](Window::Padding padding, const WindowAxis& axis, int64_t input) {
    const Window window{{axis}, padding};
    const WindowAxis resolved = window.resolve(0, input);
    return concat(resolved.pad_begin, " ", resolved.pad_end, " ", window.output_extent(0, input));
  };
  EXPECT_EQ(pads(Window::Padding::kSameUpper, {.size = 3, .stride = 2}, 6), "0 1 3");
  EXPECT_EQ(pads(Window::Padding::kSameLower, {.size = 3, .stride = 2}, 6), "1 0 3");
  EXPECT_EQ(pads(Window::Padding::kSameUpper, {.size = 3, .dilation = 2}, 2), "2 2 2");
  EXPECT_EQ(pads(Window::Padding::kSameUpper, {.size = 1, .stride = 4}, 7), "0 0 2");
}

TEST(Window, RoundsUpUnlessTheLastWindowStartsPastTheInput) {
  EXPECT_EQ((Window{{{.size = 3, .stride = 2}}}).output_extent(0, 4), 1);
  EXPECT_EQ((Window{.axes = {{.size = 3, .stride = 2}}, .round_up = true}).output_extent(0, 4), 2);
  EXPECT_EQ((Window{.axes = {{.size = 1, .stride = 2}}, .round_up = true}).output_extent(0, 2), 1);
  EXPECT_EQ((Window{.axes = {{3, 3, 1, 1, 1}}, .round_up = true}).output_extent(0, 2), 1);
}

TEST(Conv, StridesPadsAndDilates) {
  const Window strided{{{3, 2, 1, 1, 1}, {3, 2, 1, 0, 0}}};
  EXPECT_TRUE(is(run(Conv{strided}, {counting({1, 1, 7, 5}), ones({1, 1, 3, 3})}), "float32[1, 1, 4, 2]",
                 {21, 33, 99, 117, 189, 207, 171, 183}));
  const Window dilated{{{.size = 2, .dilation = 2, .pad_begin = 1}}};
  for (DType dtype : {kF32, kF16}) {
    EXPECT_TRUE(is(run(Conv{dilated}, {line({1, 2, 3, 4}, dtype), line({10, 1}, dtype)}), concat(dtype, "[1, 1, 3]"),
                   {2, 13, 24}));
  }
  EXPECT_TRUE(is(run(Conv{{{{2}, {2}, {2}}}}, {counting({1, 1, 2, 2, 2}), counting({1, 1, 2, 2, 2})}),
                 "float32[1, 1, 1, 1, 1]", {140}));
}

TEST(Conv, KeepsGroupsAndImagesApart) {
  const Tensor weights = floats({4, 2, 1}, {1, 0, 0, 1, 1, 1, 1, -1});
  EXPECT_TRUE(
      is(run(Conv{{{{1}}}, 2}, {counting({2, 4, 1}), weights}), "float32[2, 4, 1]", {0, 1, 5, -1, 4, 5, 13, -1}));
  EXPECT_TRUE(is(run(Conv{{{{1}}}}, {counting({1, 0, 2}), counting({1, 0, 1})}), "float32[1, 1, 2]", {0, 0}));
}

TEST(Conv, HandlesHundredsOfChannels) {
  // Output channel c has the weights 300 c to 300 c + 299. The second pixel's last tap reads padding.
  Numbers sums;
  for (int c = 0; c < 260; ++c) sums.insert(sums.end(), {90000.0 * c + 44850, 60000.0 * c + 29800});
  const Conv conv{{{{.size = 3, .pad_end = 1}}}};
  EXPECT_TRUE(is(run(conv, {ones({1, 100, 3}), counting({260, 100, 3})}), "float32[1, 260, 2]", sums));
}

TEST(Conv, InfersDynamicShapesAndRefusesWrongOperands) {
  const Window window{{{3}}};
  const Given x = f32({1, 4, 5});
  EXPECT_EQ(inferred(Conv{window}, {f32({kDynamic, kDynamic, kDynamic}), f32({8, 4, 3})}), "float32[?, 8, ?]");
  EXPECT_TRUE(refuses(Conv{window}, {x, f32({8, 2, 3})}, "has 4 channels, but the weights [8, 2, 3] take 2"));
  EXPECT_TRUE(refuses(Conv{window, 2}, {x, f32({7, 2, 3})}, "do not divide into 2 groups"));
  EXPECT_TRUE(refuses(Conv{window, 0}, {x, f32({8, 4, 3})}, "groups must be positive"));
  EXPECT_TRUE(refuses(Conv{window, kHighest}, {x, f32({0, 4, 3})}, "overflows"));
  EXPECT_TRUE(refuses(Conv{window}, {x, f32({8, 4, 2})}, "window's size of 3"));
  EXPECT_TRUE(refuses(Conv{window}, {x, f32({8, 4})}, "differ in rank"));
  EXPECT_TRUE(refuses(Conv{window}, {f32({1, 4, 2}), f32({8, 4, 3})}, "spans 3 does not fit"));
  EXPECT_TRUE(refuses(Conv{window}, {{DType::kBool, {1, 4, 5}}, {DType::kBool, {8, 4, 3}}}, "expected numbers"));
}

TEST(Pool, TakesTheLargest) {
  const Pool square{Pool::Kind::kMax, {{{2, 2}, {2, 1}}}};
  EXPECT_TRUE(is(run(square, {counting({1, 2, 2, 3}, kU8)}), "uint8[1, 2, 1, 2]", {4, 5, 10, 11}));
  const Pool padded{Pool::Kind::kMax, {{{.size = 2, .pad_begin = 2}}}};
  EXPECT_TRUE(is(run(padded, {line({-kInf, kNan, 1})}), "float32[1, 1, 4]", {-0x1.fffffep127, -kInf, kNan, kNan}));
  EXPECT_TRUE(is(run(padded, {line({-1}, kF16)}), "float16[1, 1, 2]", {-65504, -1}));
  EXPECT_TRUE(is(run(padded, {line({-1}, kI8)}), "int8[1, 1, 2]", {-128, -1}));
  const Pool dilated{Pool::Kind::kMax, {{{2, 1, 2, 1, 1}}}};
  EXPECT_TRUE(is(run(dilated, {line({-1, -5, -2})}), "float32[1, 1, 3]", {-5, -1, -5}));
}

TEST(Pool, CountsPaddingButNotOverhang) {
  const Window window{.axes = {{3, 2, 1, 1, 1}}, .round_up = true};
  const Tensor x = line({3, 6, 9, 12});
  EXPECT_TRUE(is(run(Pool{Pool::Kind::kMean, window}, {x}), "float32[1, 1, 3]", {4.5, 9, 12}));
  EXPECT_TRUE(is(run(Pool{Pool::Kind::kMeanWithPadding, window}, {x}), "float32[1, 1, 3]", {3, 9, 6}));
  EXPECT_TRUE(is(run(Pool{Pool::Kind::kMean, {{{.pad_end = 1}}}}, {line({7})}), "float32[1, 1, 2]", {7, 0}));
}

TEST(Pool, SkipsTheTapsOfAVastWindowThatLieInPadding) {
  const WindowAxis vast{.size = 2147483647};
  const Pool pool{Pool::Kind::kMean, {{vast, vast, vast}, Window::Padding::kSameUpper}};
  EXPECT_TRUE(is(run(pool, {floats({1, 1, 1, 1, 2}, {1, 3})}), "float32[1, 1, 1, 1, 2]", {2, 2}));
}

TEST(Pool, RefusesWrongWindows) {
  const auto pool = [](const WindowAxis& axis) { return Pool{Pool::Kind::kMean, {{axis}}}; };
  const Given x = f32({1, 1, 4});
  EXPECT_TRUE(refuses(pool({.size = 0}), {x}, "size must be at least 1"));
  EXPECT_TRUE(refuses(pool({.stride = 0}), {x}, "stride must be at least 1"));
  EXPECT_TRUE(refuses(pool({.dilation = int64_t{1} << 31}), {x}, "below 2^31, not 2147483648"));
  EXPECT_TRUE(refuses(pool({.pad_end = -1}), {x}, "padding must be at least 0"));
  EXPECT_TRUE(refuses(pool({}), {f32({1, 1, 4, 4})}, "does not suit float32[1, 1, 4, 4]"));
  EXPECT_TRUE(refuses(Pool{}, {f32({1, 1})}, "does not suit"));
  EXPECT_TRUE(refuses(pool({}), {i64({1, 1, 4})}, "expected floats"));
}

TEST(Resize, RoundsToTheNearestNeighbour) {
  const auto nearest = [](Resize::Rounding rounding) {
    const Resize resize{.coordinates = Resize::Coordinates::kAsymmetric, .rounding = rounding};
    return values_of(run(resize, {counting({2}), integers({8})}));
  };
  EXPECT_EQ(nearest(Resize::Rounding::kHalfDown), (Numbers{0, 0, 0, 1, 1, 1, 1, 1}));
  EXPECT_EQ(nearest(Resize::Rounding::kHalfUp), (Numbers{0, 0, 1, 1, 1, 1, 1, 1}));
  EXPECT_EQ(nearest(Resize::Rounding::kFloor), (Numbers{0, 0, 0, 0, 1, 1, 1, 1}));
  EXPECT_EQ(nearest(Resize::Rounding::kCeil), (Numbers{0, 1, 1, 1, 1, 1, 1, 1}));
  EXPECT_EQ(load_all<int64_t>(run(Resize{}, {integers({kHighest - 1}), integers({2})})), Integers(2, kHighest - 1));
}

TEST(Resize, SeesTiesThroughRoundingError) {
  // The middle output lies at 15.5 * 14 / 31 - 0.5 = 6.5, which float32 overshoots.
  for (auto coordinates : {Resize::Coordinates::kHalfPixel, Resize::Coordinates::kHalfPixelSymmetric}) {
    EXPECT_EQ(values_of(run(Resize{.coordinates = coordinates}, {counting({14}), integers({31})}))[15], 6);
  }
  // Output 4 lies at 4.5 * 20 / 6 - 0.5 = 14.5, which float32 undershoots.
  const Resize half_up{.rounding = Resize::Rounding::kHalfUp};
  EXPECT_EQ(values_of(run(half_up, {counting({20}), integers({6})})), (Numbers{1, 5, 8, 11, 15, 18}));
}

TEST(Resize, PlacesOutputsByEachRule) {
  // Linear interpolation of 0, 1, 2, 3 shows the coordinates themselves.
  const auto places = [](Resize::Coordinates coordinates, double scale) {
    return run(Resize{Resize::Filter::kLinear, coordinates}, {counting({4}), floats({1}, {scale})});
  };
  using enum Resize::Coordinates;
  EXPECT_TRUE(is(places(kHalfPixel, 0.625), "float32[2]", {0.3, 1.9}));
  EXPECT_TRUE(is(places(kHalfPixelSymmetric, 0.625), "float32[2]", {0.7, 2.3}));
  EXPECT_TRUE(is(places(kPytorchHalfPixel, 0.625), "float32[2]", {0.3, 1.9}));
  EXPECT_TRUE(is(places(kAsymmetric, 0.625), "float32[2]", {0, 1.6}));
  EXPECT_TRUE(is(places(kAlignCorners, 0.75), "float32[3]", {0, 1.5, 3}));
  EXPECT_TRUE(is(places(kHalfPixel, 0.25), "float32[1]", {1.5}));
  EXPECT_TRUE(is(places(kPytorchHalfPixel, 0.25), "float32[1]", {0}));
  EXPECT_TRUE(is(places(kAlignCorners, 0.25), "float32[1]", {0}));
}

TEST(Resize, InterpolatesEveryAxisAndRoundsOnce) {
  const Resize linear{Resize::Filter::kLinear};
  EXPECT_TRUE(is(run(linear, {counting({2, 2}), integers({4, 1})}), "float32[4, 1]", {0.5, 1, 2, 2.5}));
  EXPECT_TRUE(is(run(linear, {make_tensor(kU8, {2, 2}, {0, 1, 5, 6}), integers({4, 1})}), "uint8[4, 1]", {0, 2, 4, 6}));
}

TEST(Resize, WeighsFourTapsForACubic) {
  // Halfway between two inputs, the weights are a / 8, 1 / 2 - a / 8, and those two mirrored.
  Resize cubic{Resize::Filter::kCubic};
  const std::vector operands{floats({4}, {32, 0, 0, 0}), integers({2})};
  EXPECT_TRUE(is(run(cubic, operands), "float32[2]", {16, 0}));
  const Resize::Taps taps = cubic.taps(0, {4}, 2, std::span(operands).last(1));
  EXPECT_EQ(taps.indices, (CountedVector<int64_t>{0, 0, 1, 2, 1, 2, 3, 3}));
  EXPECT_EQ(taps.weights,
            (CountedVector<double>{-3 / 32., 19 / 32., 19 / 32., -3 / 32., -3 / 32., 19 / 32., 19 / 32., -3 / 32.}));
  EXPECT_EQ(cubic.taps(0, {2}, 2, std::span(operands).last(1)).count, 1);
  cubic.cubic_coefficient = -0.5;
  cubic.exclude_outside = true;
  EXPECT_TRUE(is(run(cubic, operands), "float32[2]", {32 * 9 / 17., 0}));
}

TEST(Resize, InfersShapesAndRefusesWrongTargets) {
  EXPECT_EQ(inferred(Resize{}, {f32({kDynamic, 10, 5, 16777217}), floats({4}, {2, 0.7, 1.5, 1})}),
            "float32[?, 7, 7, 16777217]");
  EXPECT_EQ(inferred(Resize{}, {f32({kDynamic, 0}), integers({3, 0})}), "float32[3, 0]");
  EXPECT_EQ(inferred(Resize{}, {f32({2, 2}), i64({2})}), "float32[?, ?]");
  for (double scale : {0.0, -1.0, kNan, kInf}) {
    EXPECT_TRUE(refuses(Resize{}, {f32({2}), floats({1}, {scale})}, "positive and finite"));
  }
  EXPECT_TRUE(refuses(Resize{}, {f32({2}), floats({1}, {1e30})}, "overflows"));
  EXPECT_TRUE(refuses(Resize{}, {f32({2}), integers({-1})}, "extent of -1"));
  EXPECT_TRUE(refuses(Resize{}, {f32({0}), integers({1})}, "cannot resize axis 0 of float32[0]"));
  EXPECT_TRUE(refuses(Resize{}, {f32({2, 2}), integers({1})}, "for each axis, not int64[1]"));
}

}  // namespace
}  // namespace sporeling
