#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/harness.h"

namespace sporeling::kernels {
namespace {

/// One axis of a stencil.
struct Axis {
  Slide slide;
  int64_t input = 0;
  int64_t output = 0;

  int64_t index_of(int64_t place, int64_t tap) const {
    return place * slide.stride - slide.pad_begin + tap * slide.dilation;
  }
  int64_t count_taps(int64_t place, int64_t begin, int64_t end) const {
    int64_t count = 0;
    for (int64_t tap = 0; tap < slide.size; ++tap) count += index_of(place, tap) >= begin && index_of(place, tap) < end;
    return count;
  }
};

/// Grows the input until the window fits. Rounding up lets a last window run past the padding.
Axis make_axis(const Slide& slide, int64_t input, bool round_up = false) {
  const int64_t span = (slide.size - 1) * slide.dilation + 1;
  input = std::max(input, span - slide.pad_begin - slide.pad_end);
  const int64_t slack = input + slide.pad_begin + slide.pad_end - span;
  return {slide, input, (slack + (round_up ? slide.stride - 1 : 0)) / slide.stride + 1};
}

/// Its padding may be wider than its window.
Axis random_axis(Random& random, int64_t longest) {
  const Slide slide = {random.between(1, 5), random.between(1, 3), random.pick({1, 1, 2, 3}),
                       random.pick({0, 0, 1, 2, 7}), random.pick({0, 0, 1, 2, 7})};
  const int64_t input = random.between(1, longest);
  return make_axis(slide, input, random.one_in(3));
}

/// Some rows of a stencil, whose input and output may be rings, and may have unused pixels after each row.
class Case {
 public:
  Case(Random& random, const Axis& down, const Axis& across, int64_t channel_count)
      : y(down),
        x(across),
        channels(channel_count),
        rows_(random_rows(random, y.output)),
        input_size_{random.one_in(2) ? y.input : std::min(y.input, y.slide.reach(rows_.size())),
                    x.input + random.below(2)},
        output_size_{random.one_in(2) ? y.output : rows_.size(), x.output + random.below(2)},
        input(TestRows::input(random, {(input_size_.rows - 1) * input_size_.columns + x.input, channels})),
        output(TestRows::output(random, {(output_size_.rows - 1) * output_size_.columns + x.output, channels})) {}

  Stencil stencil() const {
    return {{input[0], y.input, x.input, input.step(), input_size_.columns * input.step(), input_size_.rows},
            {output[0], y.output, x.output, output.step(), output_size_.columns * output.step(), output_size_.rows},
            y.slide,
            x.slide,
            rows_,
            channels};
  }

  struct Tap {
    int64_t number;
    const float* pixel;
  };
  struct Window {
    std::vector<Tap> inside;
    int64_t taps_with_padding = 0;
  };

  testing::AssertionResult matches(const std::function<Expected(const Window&, int64_t channel)>& expected) const {
    std::vector<std::optional<Window>> windows(output_size_.rows * output_size_.columns);
    for (int64_t row = rows_.begin; row < rows_.end; ++row) {
      for (int64_t column = 0; column < x.output; ++column) {
        windows[row % output_size_.rows * output_size_.columns + column] = window_at(row, column);
      }
    }
    return output.match([&](int64_t pixel, int64_t channel) {
      return windows[pixel] ? std::optional(expected(*windows[pixel], channel)) : std::nullopt;
    });
  }

  const Axis y;
  const Axis x;
  const int64_t channels;

 private:
  static Range random_rows(Random& random, int64_t height) {
    const int64_t begin = random.below(height);
    return {begin, random.between(begin + 1, std::min(height, begin + 3))};
  }

  Window window_at(int64_t row, int64_t column) const {
    Window window;
    for (int64_t tap = 0; tap < y.slide.size * x.slide.size; ++tap) {
      const int64_t i = y.index_of(row, tap / x.slide.size);
      const int64_t j = x.index_of(column, tap % x.slide.size);
      if (i < y.input + y.slide.pad_end && j < x.input + x.slide.pad_end) ++window.taps_with_padding;
      if (i < 0 || i >= y.input || j < 0 || j >= x.input) continue;
      window.inside.push_back({tap, input[i % input_size_.rows * input_size_.columns + j]});
    }
    return window;
  }

  Range rows_;
  Extent input_size_;  ///< The rows kept, and the pixels from one to the next.
  Extent output_size_;

 public:
  const TestRows input;
  const TestRows output;
};

void check_depthwise(const Kernels& kernels, Random& random, const Case& c) {
  const TestRows weights = TestRows::input(random, {c.y.slide.size * c.x.slide.size, c.channels});
  const TestEpilogue epilogue(random, {1, c.channels}, {.takes_residual = false, .spare_floats = kLineFloats});
  kernels.depthwise(c.stencil(), weights, epilogue.get());
  EXPECT_TRUE(c.matches([&](const Case::Window& window, int64_t channel) {
    Sum sum;
    for (const Case::Tap& tap : window.inside) sum.add(double{tap.pixel[channel]} * weights[tap.number][channel]);
    return epilogue.apply(sum.expected(), 0, channel);
  })) << "window "
      << c.y.slide.size << "x" << c.x.slide.size << ", stride " << c.x.slide.stride << ", width " << c.x.input;
}

void check_pool(const Kernels& kernels, const Case& c, PoolKind kind) {
  kernels.pool(c.stencil(), kind);
  EXPECT_TRUE(c.matches([&](const Case::Window& window, int64_t channel) -> Expected {
    if (window.inside.empty()) return {kind == PoolKind::kMax ? std::numeric_limits<float>::lowest() : 0};
    Sum sum;
    float largest = -kInfinity;
    for (const Case::Tap& tap : window.inside) {
      sum.add(tap.pixel[channel]);
      if (tap.pixel[channel] > largest || std::isnan(tap.pixel[channel])) largest = tap.pixel[channel];
    }
    if (kind == PoolKind::kMax) return {largest};
    return sum.expected(
        1.0 / static_cast<double>(kind == PoolKind::kMean ? std::ssize(window.inside) : window.taps_with_padding));
  })) << "kind "
      << static_cast<int>(kind);
}

TEST(Slide, NamesTheTapsInsideARange) {
  for_each_seed(300, [](Random& random) {
    const Axis axis = random_axis(random, 9);
    for (int64_t place = 0; place < axis.output; ++place) {
      const Range taps = axis.slide.taps(place, {0, axis.input});
      ASSERT_EQ(taps.size(), axis.count_taps(place, 0, axis.input));
      ASSERT_TRUE(taps.size() == 0 || taps.begin == axis.count_taps(place, INT64_MIN, 0));
    }
  });
}

TEST(Depthwise, TakesTheUsualWindowsAtEveryWidth) {
  for_each_case(1, [](const Kernels& kernels, Random& random) {
    for (const int64_t size : {3, 5, 7}) {
      for (const int64_t stride : {1, 2}) {
        for (int64_t width = 1; width <= 23; ++width) {
          const Slide slide = {size, stride, 1, size / 2, size / 2};
          const Axis y = make_axis(slide, random.between(1, 4));
          const Axis x = make_axis(slide, width * stride - random.below(stride));
          check_depthwise(kernels, random, {random, y, x, kernels.lanes + random.below(kernels.lanes + 1)});
        }
      }
    }
  });
}

TEST(Depthwise, TakesTheUsualWindowsWithUnusualPadding) {
  for_each_case(120, [](const Kernels& kernels, Random& random) {
    const int64_t size = random.pick({3, 5, 7});
    const Slide slide = {size, random.between(1, 2), 1, random.below(size / 2 + 2), random.below(size / 2 + 2)};
    const Axis y = random_axis(random, 6);
    const int64_t width = random.between(1, 20);
    const Axis x = make_axis(slide, width, random.one_in(4));
    check_depthwise(kernels, random, {random, y, x, random_length(kernels, random, 2)});
  });
}

TEST(Depthwise, TakesAnyWindow) {
  for_each_case(120, [](const Kernels& kernels, Random& random) {
    check_depthwise(kernels, random,
                    {random, random_axis(random, 12), random_axis(random, 9), random_length(kernels, random, 3)});
  });
}

TEST(Pool, TakesAnyWindow) {
  for_each_case(200, [](const Kernels& kernels, Random& random) {
    const Case c{random, random_axis(random, 12), random_axis(random, 8), random_length(kernels, random, 9)};
    check_pool(kernels, c, random.pick({PoolKind::kMax, PoolKind::kMean, PoolKind::kMeanWithPadding}));
  });
}

TEST(Pool, KeepsNanAndInfinitiesWhereverTheyLie) {
  for_each_case(40, [](const Kernels& kernels, Random& random) {
    const Case c{random, random_axis(random, 5), random_axis(random, 5), random_length(kernels, random, 6)};
    c.input.fill([&](int64_t, int64_t) {
      return random.pick({kNan, kInfinity, -kInfinity, -kInfinity, -1.0F, -2.0F});
    });
    check_pool(kernels, c, random.pick({PoolKind::kMax, PoolKind::kMax, PoolKind::kMean}));
  });
}

TEST(Stencil, MayBeAsTallAsTheLimit) {
  for_each_case(1, [](const Kernels& kernels, Random& random) {
    const Axis y = make_axis({kMaxStencilHeight}, kMaxStencilHeight + 1);
    const Axis x = make_axis({3, 1, 1, 1, 1}, 4);
    check_depthwise(kernels, random, {random, y, x, kernels.lanes + 1});
    check_pool(kernels, {random, y, x, kernels.lanes + 1}, PoolKind::kMean);
  });
}

}  // namespace
}  // namespace sporeling::kernels
