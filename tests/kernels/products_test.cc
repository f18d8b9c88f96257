#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "base/integers.h"
#include "kernels/harness.h"

namespace sporeling::kernels {
namespace {

constexpr TestEpilogue::Contract kWholeVectors = {.spare_floats = kLineFloats};

/// The right side of a product, as a plain matrix and in panels.
struct RightSide {
  RightSide(const Panels& cut, Random& random, int64_t depth)
      : panels(cut),
        by_column(TestRows::dense(random, {panels.columns, depth})),
        packed(TestRows::dense(random, {1, depth * panels.padded_columns()})) {
    float* to = packed[0];
    for (int64_t panel = 0; panel < panels.count(); ++panel) {
      const int64_t first = panel * panels.width;
      const int64_t end = first + panels.pitch(panel);
      for (int64_t k = 0; k < depth; ++k) {
        for (int64_t column = first; column < end; ++column) *to++ = column < panels.columns ? by_column[column][k] : 0;
      }
    }
  }

  Panels panels;
  TestRows by_column;
  TestRows packed;
};

int64_t start_of(const Patches& a, int64_t row) {
  return row / a.rows_per_line * a.line_step + row % a.rows_per_line * a.step;
}

/// To the nearest, and a tie to the even one.
float round_to_bfloat16(float x) {
  const auto bits = std::bit_cast<uint32_t>(x);
  return std::bit_cast<float>((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000);
}

/// Multiplies as a set that has reduced kernels does, given the usual panels.
void multiply_reduced(const ReducedKernels& reduced, const Panels& panels, Product product) {
  const int64_t depth = product.a.runs * product.a.run_length;
  const int64_t pairs = ceil_div(depth, 2);
  const GuardedBytes paired(pairs * panels.padded_columns() * sizeof(float), GuardedBytes::Guard::kAfter);
  const GuardedBytes scratch(reduced.scratch(depth) * sizeof(float), GuardedBytes::Guard::kAfter);
  auto* b = reinterpret_cast<float*>(paired.data());
  for (int64_t panel = 0; panel < panels.count(); ++panel) {
    const int64_t column = panel * panels.width;
    reduced.pair_rows(product.b + column * depth, depth, panels.pitch(panel), b + column * pairs);
  }
  product.b = b;
  reduced.multiply(product, reinterpret_cast<float*>(scratch.data()));
  EXPECT_TRUE(paired.is_blank_outside() && scratch.is_blank_outside());
}

/// For each set, and then for the one with reduced kernels if this CPU has it.
void for_each_precision(int seeds, const std::function<void(const Kernels&, Random&)>& body) {
  for_each_case(seeds, body);
  if (best_reduced().reduced == nullptr) return;
  SCOPED_TRACE(best_reduced().name);
  for_each_seed(seeds, [&](Random& random) { body(best_reduced(), random); });
}

/// `a` lacks only its data, which gets no more memory than it names.
void check_product(const Kernels& kernels, Random& random, Patches a, Extent extent) {
  SCOPED_TRACE(testing::Message() << a.runs << " runs of " << a.run_length << ", " << a.rows_per_line << " a line");
  std::vector<int64_t> offsets(a.runs);
  if (a.run_offsets != nullptr) offsets.assign(a.run_offsets, a.run_offsets + a.runs);
  Range starts;
  for (int64_t row = 0; row < extent.rows; ++row) {
    starts = {std::min(starts.begin, start_of(a, row)), std::max(starts.end, start_of(a, row))};
  }
  const int64_t reach = *std::max_element(offsets.begin(), offsets.end()) + a.run_length;
  const TestRows left = TestRows::dense(random, {1, starts.size() + reach});
  a.data = left[0] - starts.begin;
  const RightSide b(kernels.panels(extent.columns), random, a.runs * a.run_length);
  const TestEpilogue epilogue(random, extent, kWholeVectors);
  const TestRows c = TestRows::output(random, extent);

  const bool replaces_residual = a.runs == 1 && a.run_length <= Product::kUnbrokenDepth && random.one_in(2);
  const Product product = {a, b.packed[0], c, extent, replaces_residual ? epilogue.in_place_of(c) : epilogue.get()};

  if (kernels.reduced == nullptr) {
    kernels.multiply(product);
  } else {
    multiply_reduced(*kernels.reduced, b.panels, product);
    for (const TestRows* side : {&left, &b.by_column}) {
      side->fill([&](int64_t row, int64_t column) { return round_to_bfloat16((*side)[row][column]); });
    }
  }

  EXPECT_TRUE(c.match([&](int64_t row, int64_t column) {
    Sum sum;
    const float* weight = b.by_column[column];
    for (int64_t i = 0; i < a.runs; ++i, weight += a.run_length) {
      if (a.is_zero(i)) continue;
      const float* run = a.data + start_of(a, row) + offsets[i];
      for (int64_t k = 0; k < a.run_length; ++k) sum.add(double{run[k]} * weight[k]);
    }
    return epilogue.apply(sum.expected(), row, column);
  }));
}

Patches plain_rows(Random& random, int64_t depth) {
  return {.step = random.pick<int64_t>({depth, depth, depth + 3, 0, -depth}), .run_length = depth};
}

TEST(Panels, CoverTheColumnsInWholeVectorsWithNoLoneLastOne) {
  for_each_set([](const Kernels& kernels) {
    for (int64_t columns = 1; columns <= 4 * kernels.panel_width; ++columns) {
      const Panels panels = kernels.panels(columns);
      int64_t covered = 0;
      for (int64_t panel = 0; panel < panels.count(); ++panel) {
        const Range range = panels.columns_of({panel, panel + 1});
        ASSERT_EQ(range.begin, covered);
        ASSERT_EQ(panels.pitch(panel), round_up(range.size(), kernels.lanes));
        ASSERT_LE(range.size(), kernels.panel_width + kernels.lanes);
        ASSERT_TRUE(panel == 0 || range.size() > kernels.lanes);
        // A kernel that is handed the panels from here on must cut them in the same places.
        ASSERT_EQ(kernels.panels(columns - covered).count(), panels.count() - panel);
        ASSERT_EQ(kernels.panels(range.end).count(), panel + 1);
        covered = range.end;
      }
      ASSERT_EQ(covered, columns);
    }
  });
}

TEST(Kernels, HandANarrowerSetOnlyTheProductsThatWouldWasteTheirLanes) {
  const Kernels narrow = {.lanes = 8, .panel_width = 16};
  Kernels wide = {.lanes = 16, .panel_width = 64, .narrower = &narrow, .narrower_cost = 2};
  EXPECT_EQ(&narrow.for_columns(1), &narrow);
  EXPECT_EQ(&wide.for_columns(8), &narrow);
  EXPECT_EQ(&wide.for_columns(24), &wide);
  wide.narrower_cost = 1.25F;
  EXPECT_EQ(&wide.for_columns(24), &narrow);
  EXPECT_EQ(&wide.for_columns(32), &wide);
}

TEST(Multiply, TakesEveryShapeOfTile) {
  for_each_precision(1, [](const Kernels& kernels, Random& random) {
    for (int64_t whole = kernels.lanes; whole <= kernels.panel_width + 2 * kernels.lanes; whole += kernels.lanes) {
      for (int64_t rows = 1; rows <= 17; ++rows) {
        for (const int64_t columns : {whole, whole - random.below(kernels.lanes)}) {
          check_product(kernels, random, plain_rows(random, random.between(1, 5)), {rows, columns});
        }
      }
    }
  });
}

TEST(Multiply, ResumesSumsThatAreDeeperThanABlock) {
  for_each_precision(12, [](const Kernels& kernels, Random& random) {
    const Patches a = plain_rows(random, random.pick({255, 256, 257, 384, 385, 513, 769, 1025, 2100}));
    check_product(kernels, random, a, {random.between(1, 9), random_length(kernels, random, 7)});
  });
}

TEST(Multiply, MayReplaceItsResidualAtTheGreatestUnbrokenDepth) {
  for_each_precision(16, [](const Kernels& kernels, Random& random) {
    const Patches a = plain_rows(random, Product::kUnbrokenDepth);
    check_product(kernels, random, a, {random.between(1, 9), random_length(kernels, random, 7)});
  });
}

TEST(Multiply, ReadsWindowsAsLinesOfRuns) {
  for_each_precision(60, [](const Kernels& kernels, Random& random) {
    const bool is_tall = random.one_in(4);
    const bool is_deep = !is_tall && random.one_in(3);
    Patches a = {.step = random.between(0, 9),
                 .run_length = is_deep ? random.pick({40, 130, 400}) : random.between(1, 6),
                 .runs = random.between(1, is_deep ? 11 : 4),
                 .rows_per_line = random.between(1, 13),
                 .line_step = random.between(-40, 200)};
    std::vector<int64_t> offsets(a.runs);
    for (int64_t& offset : offsets) offset = random.below(100);
    offsets[random.below(a.runs)] = 0;
    a.run_offsets = offsets.data();
    const int64_t rows = is_tall ? random.between(250, 600) : random.between(1, is_deep ? 8 : 40);
    check_product(kernels, random, a, {rows, random_length(kernels, random, is_tall ? 2 : 6)});
  });
}

TEST(Multiply, ReadsNothingOfTheRunsThatCountAsZeros) {
  for_each_precision(30, [](const Kernels& kernels, Random& random) {
    const int64_t runs = random.pick({2, 3, 9, 64});
    Patches a = {.step = 3, .run_length = runs < 9 && random.one_in(2) ? 400 : random.between(1, 5), .runs = runs};
    std::vector<int64_t> offsets(runs);
    const int64_t kept = random.below(runs);
    for (int64_t run = 0; run < runs; ++run) {
      if (run == kept || random.one_in(2)) continue;
      a.zero_runs |= uint64_t{1} << run;
      offsets[run] = -(int64_t{1} << 40);
    }
    a.run_offsets = offsets.data();
    check_product(kernels, random, a, {random.between(1, 9), random_length(kernels, random, 6)});
  });
}

TEST(Multiply, ResumesInEachBlockOfRowsAndEachPanel) {
  for_each_precision(1, [](const Kernels& kernels, Random& random) {
    check_product(kernels, random, plain_rows(random, 520), {270, kernels.panel_width + kernels.lanes + 1});
  });
}

TEST(Multiply, GivesTheSameBitsHoweverTheWorkIsSplit) {
  for_each_case(20, [](const Kernels& kernels, Random& random) {
    const Extent extent = {random.between(2, 30), random_length(kernels, random, 14)};
    const int64_t depth = random.pick({3, 50, 500});
    const TestRows a = TestRows::input(random, {extent.rows, depth});
    const RightSide b(kernels.panels(extent.columns), random, depth);
    const TestEpilogue epilogue(random, extent, kWholeVectors);
    const auto multiply = [&](const TestRows& c, Range rows, Range panels) {
      const Range columns = b.panels.columns_of(panels);
      kernels.multiply({{a[rows.begin], a.step(), depth},
                        b.packed[0] + columns.begin * depth,
                        {c[rows.begin] + columns.begin, c.step()},
                        {rows.size(), columns.size()},
                        epilogue.get().at(rows.begin, columns.begin)});
    };
    const TestRows whole = TestRows::output(random, extent);
    const TestRows in_parts = TestRows::output(random, extent);
    multiply(whole, {0, extent.rows}, {0, b.panels.count()});
    for (int64_t panel = 0; panel < b.panels.count(); ++panel) {
      const int64_t cut = random.between(1, extent.rows - 1);
      multiply(in_parts, {cut, extent.rows}, {panel, panel + 1});
      multiply(in_parts, {0, cut}, {panel, panel + 1});
    }
    EXPECT_TRUE(in_parts.have_bits_of(whole));
  });
}

TEST(Multiply, KeepsANanInItsRowThroughAClamp) {
  for_each_case(5, [](const Kernels& kernels, Random& random) {
    const Extent extent = {9, random_length(kernels, random, 6)};
    const TestRows a = TestRows::dense(random, {extent.rows, 1});
    a[4][0] = kNan;
    const RightSide b(kernels.panels(extent.columns), random, 1);
    const TestRows c = TestRows::output(random, extent);
    const UnaryFunction relu6 = {UnaryKind::kClamp, 0, 6};
    kernels.multiply({{a[0], 1, 1}, b.packed[0], c, extent, {.activation = &relu6}});
    EXPECT_TRUE(c.match([&](int64_t row, int64_t column) {
      return Expected{evaluate(relu6, double{a[row][0]} * b.by_column[column][0])};
    }));
  });
}

/// The input, weights and epilogue of a Winograd convolution.
class Filtering {
 public:
  Filtering(const Kernels& kernels, Random& random, int64_t channels, int64_t columns, int64_t longest_side)
      : kernels_(kernels),
        batch_(random.between(1, 2)),
        arguments_{.input_size = {random.between(1, longest_side), random.between(1, longest_side)},
                   .output_size = {random.between(1, longest_side), random.between(1, longest_side)},
                   .pad_top = random.pick({0, 1, 1, 2, 5}),
                   .pad_left = random.pick({0, 1, 1, 2, 5}),
                   .channels = channels,
                   .columns = columns},
        input_(
            TestRows::input(random, {batch_ * arguments_.input_size.rows * arguments_.input_size.columns, channels})),
        weights_({columns, kernels.lanes, kernels.lanes}, random, 9 * channels),
        epilogue_(random, extent(), kWholeVectors) {}

  Extent extent() const {
    return {batch_ * arguments_.output_size.rows * arguments_.output_size.columns, arguments_.columns};
  }
  int64_t tiles() const { return tile_of(extent().rows - 1) + 1; }

  void run(const TestRows& output, Range tiles, bool replaces_residual = false) const {
    const GuardedBytes scratch(kernels_.winograd_scratch(tiles.size(), arguments_.channels, false) * sizeof(float),
                               GuardedBytes::Guard::kAfter);
    Winograd arguments = arguments_;
    arguments.input = input_;
    arguments.output = output;
    arguments.weights = weights_.packed[0];
    arguments.epilogue = replaces_residual ? epilogue_.in_place_of(output) : epilogue_.get();
    arguments.tiles = tiles;
    arguments.scratch = reinterpret_cast<float*>(scratch.data());
    kernels_.winograd(arguments);
    EXPECT_TRUE(scratch.is_blank_outside());
  }

  std::optional<Expected> expected(Range tiles, int64_t pixel, int64_t column) const {
    if (tile_of(pixel) < tiles.begin || tile_of(pixel) >= tiles.end) return std::nullopt;
    const auto [height, width] = arguments_.input_size;
    const Extent to = arguments_.output_size;
    double sum = 0;
    for (int64_t tap = 0; tap < 9; ++tap) {
      const int64_t y = pixel / to.columns % to.rows + tap / 3 - arguments_.pad_top;
      const int64_t x = pixel % to.columns + tap % 3 - arguments_.pad_left;
      if (y < 0 || y >= height || x < 0 || x >= width) continue;
      const float* from = input_[(pixel / to.columns / to.rows * height + y) * width + x];
      const float* weights = weights_.by_column[column] + tap;
      for (int64_t c = 0; c < arguments_.channels; ++c) sum += double{from[c]} * weights[9 * c];
    }
    // The transforms magnify rounding errors some hundredfold. The root is the standard deviation of a whole sum.
    return epilogue_.apply({sum, 500 * kUlp * std::sqrt(arguments_.channels)}, pixel, column);
  }

 private:
  int64_t tile_of(int64_t pixel) const {
    const auto [height, width] = arguments_.output_size;
    const int64_t row =
        pixel / width / height * ceil_div(height, Winograd::kTile) + pixel / width % height / Winograd::kTile;
    return row * ceil_div(width, Winograd::kTile) + pixel % width / Winograd::kTile;
  }

  const Kernels& kernels_;
  int64_t batch_;
  Winograd arguments_;
  TestRows input_;
  RightSide weights_;
  TestEpilogue epilogue_;
};

TEST(Winograd, ConvolvesTheTilesAskedForAndNoOthers) {
  for_each_case(40, [](const Kernels& kernels, Random& random) {
    const bool is_deep = random.one_in(3);
    const int64_t channels = is_deep ? random.pick({63, 64, 65, 130}) : random.between(1, 34);
    const Filtering filtering(kernels, random, channels, random_length(kernels, random, 7), is_deep ? 6 : 13);
    Range tiles = {0, filtering.tiles()};
    if (random.one_in(2)) {
      tiles.begin = random.below(tiles.end);
      tiles.end = random.between(tiles.begin + 1, tiles.end);
    }
    const TestRows output = TestRows::output(random, filtering.extent());
    filtering.run(output, tiles);
    EXPECT_TRUE(output.match([&](int64_t pixel, int64_t column) { return filtering.expected(tiles, pixel, column); }));
  });
}

TEST(Winograd, GivesTheSameBitsForAnyNumberOfTilesAtOnceAndInPlaceOfTheResidual) {
  for_each_case(12, [](const Kernels& kernels, Random& random) {
    const Filtering filtering(kernels, random, random.pick({17, 70}), random_length(kernels, random, 6), 22);
    const TestRows whole = TestRows::output(random, filtering.extent());
    const TestRows in_parts = TestRows::output(random, filtering.extent());
    filtering.run(whole, {0, filtering.tiles()}, true);
    for (Range tiles; tiles.end < filtering.tiles();) {
      tiles = {tiles.end, std::min(tiles.end + random.between(1, 9), filtering.tiles())};
      filtering.run(in_parts, tiles);
    }
    EXPECT_TRUE(in_parts.have_bits_of(whole));
  });
}

TEST(Winograd, NeedsNoMoreScratchForFewerTiles) {
  for_each_set([](const Kernels& kernels) {
    for (const int64_t channels : {16, 17, 64, 100}) {
      for (int64_t tiles = 1; tiles < 130; ++tiles) {
        ASSERT_LE(kernels.winograd_scratch(tiles, channels, false),
                  kernels.winograd_scratch(tiles + 1, channels, false));
      }
    }
  });
}

}  // namespace
}  // namespace sporeling::kernels
