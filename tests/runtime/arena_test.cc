#include "runtime/arena.h"

#include <gtest/gtest.h>

#include <vector>

#include "support/random.h"

namespace sporeling {
namespace {

Buffer live(size_t size, int64_t first_step, int64_t last_step) {
  return {.size = size, .first_step = static_cast<int>(first_step), .last_step = static_cast<int>(last_step)};
}

TEST(Arena, BuffersThatAreLiveTogetherNeverOverlapUnlessOneReplacesTheOther) {
  for_each_seed(300, [](Random& random) {
    std::vector<Buffer> buffers(random.between(1, 40));
    size_t total = 0;
    for (Buffer& buffer : buffers) {
      const int64_t first = random.below(20);
      const int64_t size = random.between(1, random.pick({64, 500, 100'000}));
      buffer = live(size, first, first + random.pick({0, 1, 1, 2, 12}));
      total += buffer.size + kAlignment;
    }
    // Some buffers get an heir, which may be of another size or begin too soon.
    for (size_t i = 0; i < buffers.size(); ++i) {
      const Buffer old = buffers[i];
      if (old.first_step == old.last_step || !random.one_in(3)) continue;
      const size_t size = old.size + random.pick({0, 0, 0, 100});
      const int64_t first = old.last_step - random.pick({0, 0, 0, 1});
      buffers.emplace_back(live(size, first, first + random.below(4))).may_replace = static_cast<int>(i);
      total += size + kAlignment;
    }
    const auto replaces = [&](const Buffer& heir, const Buffer& old) {
      return heir.may_replace == &old - buffers.data() && heir.first_step == old.last_step && heir.offset == old.offset;
    };

    const size_t arena = plan_arena(buffers);
    EXPECT_LE(arena, total);
    for (const Buffer& a : buffers) {
      ASSERT_TRUE(a.offset % kAlignment == 0 && a.offset + a.size <= arena);
      for (const Buffer& b : buffers) {
        if (&a == &b || a.last_step < b.first_step || b.last_step < a.first_step) continue;
        ASSERT_TRUE(a.offset + a.size <= b.offset || b.offset + b.size <= a.offset || replaces(a, b) || replaces(b, a));
      }
    }
  });
}

TEST(Arena, ALineOfStepsNeedsRoomForTwoBuffers) {
  std::vector<Buffer> buffers(30);
  for (int step = 0; step < 30; ++step) buffers[step] = live(1024, step, step + 1);
  EXPECT_EQ(plan_arena(buffers), 2048U);
}

TEST(Arena, ALineOfReplacementsNeedsRoomForOne) {
  std::vector<Buffer> buffers(30);
  for (int step = 0; step < 30; ++step) {
    buffers[step] = live(1024, step, step + 1);
    buffers[step].may_replace = step - 1;
  }
  EXPECT_EQ(plan_arena(buffers), 1024U);
}

TEST(Arena, NeighbouringGapsMergeAndALastOneGrows) {
  std::vector<Buffer> merging = {live(64, 0, 1), live(64, 0, 2), live(64, 0, 1), live(64, 0, 3), live(192, 3, 3)};
  EXPECT_EQ(plan_arena(merging), 256U);
  std::vector<Buffer> growing = {live(64, 0, 1), live(64, 0, 0), live(128, 1, 1)};
  EXPECT_EQ(plan_arena(growing), 192U);
}

TEST(Arena, GivesNoRoomToBuffersThatAreUnusedEmptyOrElsewhere) {
  std::vector<Buffer> buffers = {live(64, -1, -1), live(0, 0, 1), live(64, 0, 1), live(64, 0, 1)};
  buffers[2].kind = Buffer::Kind::kInput;
  buffers[3].kind = Buffer::Kind::kConstant;
  EXPECT_EQ(plan_arena(buffers), 0U);
}

}  // namespace
}  // namespace sporeling
