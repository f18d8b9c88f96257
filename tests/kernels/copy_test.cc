#include "kernels/copy.h"

#include <gtest/gtest.h>

#include <cstring>
#include <vector>

#include "base/text.h"
#include "support/guarded_bytes.h"
#include "support/random.h"

namespace sporeling::kernels {
namespace {

/// Where a tensor's elements lie in memory that it spans exactly.
struct Placement {
  Dims strides;
  int64_t first = 0;
  int64_t span = 1;
};

Placement place(const Shape& shape, const Dims& strides) {
  Placement placement = {strides};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const int64_t reach = (shape[axis] - 1) * strides[axis];
    placement.span += std::abs(reach);
    if (reach < 0) placement.first -= reach;
  }
  return placement;
}

Placement random_placement(Random& random, const Shape& shape, bool is_source) {
  Dims strides = shape;
  int64_t stride = 1;
  for (int64_t axis : random.permutation(shape.rank())) {
    if (random.one_in(6)) stride += random.between(1, 3);
    strides[axis] = is_source && random.one_in(5) ? random.pick<int64_t>({0, -stride}) : stride;
    stride *= shape[axis];
  }
  return place(shape, strides);
}

void check_copy(Random& random, size_t size, const Shape& shape, const Placement& from, const Placement& to) {
  SCOPED_TRACE(concat(size, " bytes, ", shape, " from ", from.strides, " to ", to.strides));
  const auto guard = random.pick({GuardedBytes::Guard::kBefore, GuardedBytes::Guard::kAfter});
  const size_t misalignment = random.one_in(4) ? 1 : 0;
  const GuardedBytes source(from.span * size + misalignment, guard);
  const GuardedBytes target(to.span * size + misalignment, guard);
  for (size_t i = 0; i < source.size(); ++i) source.data()[i] = static_cast<std::byte>(random.below(255));
  const size_t skipped = guard == GuardedBytes::Guard::kBefore ? misalignment : 0;
  const std::byte* source_start = source.data() + skipped + from.first * size;

  std::vector<std::byte> expected(target.size(), GuardedBytes::kBlank);
  for (int64_t i = 0, count = element_count(shape); i < count; ++i) {
    std::memcpy(&expected[skipped + offset_at(i, shape, to.strides) * size],
                source_start + offset_at(i, shape, from.strides) * static_cast<int64_t>(size), size);
  }

  // Threads take parts, so two parts may not write one byte: what is undone after one must stay undone.
  const StridedCopy copy(size, shape, from.strides, to.strides);
  const int64_t cut = random.between(0, copy.parts());
  std::vector<std::byte> gathered(target.size(), GuardedBytes::kBlank);
  for (const Range parts : {Range{cut, copy.parts()}, Range{0, cut}}) {
    copy.run(source_start, target.data() + skipped, parts);
    std::byte* written = target.data();
    std::byte* so_far = gathered.data();
    for (size_t i = 0, count = target.size(); i < count; ++i) {
      if (written[i] == GuardedBytes::kBlank) continue;
      if (so_far[i] != GuardedBytes::kBlank) FAIL() << "two parts wrote byte " << i;
      so_far[i] = written[i];
      written[i] = GuardedBytes::kBlank;
    }
  }
  EXPECT_EQ(std::memcmp(gathered.data(), expected.data(), expected.size()), 0);
  EXPECT_TRUE(target.is_blank_outside());
}

TEST(StridedCopy, MovesElementsBetweenAnyTwoLayouts) {
  for_each_seed(1500, [](Random& random) {
    Shape shape = Dims::filled(static_cast<int>(random.between(0, 5)), 1);
    for (int64_t& extent : shape) extent = random.between(1, shape.rank() <= 2 ? 21 : 5);
    const Placement from = random_placement(random, shape, true);
    const Placement to = random_placement(random, shape, false);
    check_copy(random, random.pick<size_t>({1, 2, 4, 4, 4, 8}), shape, from, to);
  });
}

TEST(StridedCopy, TransposesFloatMatricesOfEverySmallSize) {
  Random random(0);
  for (int64_t rows = 1; rows <= 19; ++rows) {
    for (int64_t columns = 1; columns <= 19; ++columns) {
      const Shape shape = {rows, columns};
      check_copy(random, sizeof(float), shape, place(shape, {1, rows}), place(shape, {columns, 1}));
    }
  }
}

TEST(StridedCopy, TakesTheGreatestRank) {
  for_each_seed(3, [](Random& random) {
    const Shape shape = Dims::filled(kMaxRank, 2);
    const Placement from = random_placement(random, shape, true);
    check_copy(random, 1, shape, from, place(shape, dense_strides(shape)));
  });
}

TEST(StridedCopy, TouchesNothingForAnEmptyShape) {
  const StridedCopy copy(sizeof(float), {3, 0, 2}, {0, 2, 1}, {0, 2, 1});
  EXPECT_EQ(copy.parts(), 0);
  copy.run(nullptr, nullptr);
}

}  // namespace
}  // namespace sporeling::kernels
