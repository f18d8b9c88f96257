#include "gpu/tuning.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <thread>

#include "base/text.h"

namespace sporeling::gpu {
namespace {

void prepare(Launch& launch, const Sides& items, int64_t largest_group) {
  launch.compiled = std::make_shared<const Compiled>(Compiled{.largest_group = largest_group});
  launch.items = items;
}

TEST(Tuning, GroupsKeepToTheLimitsOfTheDeviceAndTheKernel) {
  const Description device = {.is_gpu = true, .largest_group = 256, .largest_group_sides = {256, 4, 1}};
  for (const int64_t team : {0, 256}) {
    Launch launch;
    prepare(launch, {1000, 1000, 7}, 48);
    propose_groups(device, launch, team, 1e9);
    EXPECT_THAT(launch.groups, testing::Not(testing::IsEmpty()));
    for (const Sides& group : launch.groups) {
      EXPECT_LE(group[0] * group[1] * group[2], 48);
      EXPECT_THAT(group, testing::ElementsAre(testing::Ge(1), testing::AnyOf(1, 2, 4), 1));
    }
  }
}

TEST(Tuning, AChoiceIsMadeOnceForEachDriver) {
  const std::string folder = concat(testing::TempDir(), "tuning-", getpid());
  Launch launch;
  prepare(launch, {1000, 1000, 1}, 256);
  propose_groups({.is_gpu = true, .largest_group = 256, .largest_group_sides = {256, 256, 1}}, launch, 0, 1e9);
  int trials = 0;
  const auto choose = [&](const char* driver) {
    trials = 0;
    return choose_group(DiskCache(folder, driver), launch, [&](const Sides& group) {
      ++trials;
      if (group != launch.groups[2]) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    });
  };
  const int first = choose("one");
  EXPECT_GE(trials, launch.groups.size());
  EXPECT_EQ(choose("one"), first);
  EXPECT_EQ(trials, 0);
  choose("another");
  EXPECT_GT(trials, 0);
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace sporeling::gpu
