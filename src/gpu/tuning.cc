#include "gpu/tuning.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>

#include "base/text.h"

namespace sporeling::gpu {
namespace {

constexpr Sides kForGpus[] = {{16, 8, 1}, {8, 8, 1}, {32, 8, 1}, {4, 16, 1}, {64, 2, 1}, {8, 32, 1}, {8, 4, 1}};
/// A driver for a CPU compiles a kernel again for each size.
constexpr Sides kForOthers[] = {{1, 1, 1}, {8, 1, 1}};

/// Less work than this is over before a timer could tell two sizes apart.
constexpr double kLeastTunedWork = 4e6;
constexpr int kTrials = 3;

Sides within_limits(Sides group, const Description& device, const Launch& launch) {
  // What a short first axis cannot use goes to the second.
  while (device.is_gpu && group[0] > 1 && group[0] / 2 >= launch.items[0]) {
    group[0] /= 2;
    group[1] *= 2;
  }
  auto room = static_cast<size_t>(launch.compiled->largest_group);
  for (size_t axis = 0; axis < group.size(); ++axis) {
    const size_t useful = device.is_gpu ? std::bit_ceil(launch.items[axis]) : group[axis];
    const auto side = static_cast<size_t>(device.largest_group_sides[axis]);
    group[axis] = std::bit_floor(std::max<size_t>(std::min({group[axis], useful, side, room}), 1));
    room /= group[axis];
  }
  return group;
}

}  // namespace

void propose_groups(const Description& device, Launch& launch, int64_t team, double work) {
  if (team > 0) {
    const int64_t most = std::min({team, launch.compiled->largest_group, device.largest_group_sides[0]});
    launch.items[0] = std::bit_floor(static_cast<size_t>(most));
    launch.groups = {{launch.items[0], 1, 1}};
    return;
  }
  for (const Sides& wanted : device.is_gpu ? std::span<const Sides>(kForGpus) : kForOthers) {
    const Sides group = within_limits(wanted, device, launch);
    if (std::ranges::find(launch.groups, group) == launch.groups.end()) launch.groups.push_back(group);
    if (work < kLeastTunedWork) break;
  }
  launch.magnitude = std::ilogb(work + 1);
}

int choose_group(const DiskCache& cache, const Launch& launch, const std::function<void(const Sides&)>& run_and_wait) {
  if (launch.groups.size() == 1) return 0;
  const auto spelled = [](const Sides& sides) { return concat(sides[0], "x", sides[1], "x", sides[2]); };
  // Sizes within a factor of two share an entry, so that a decoder does not tune for each token.
  std::string key = concat("group ", launch.compiled->fingerprint, " ", launch.magnitude);
  for (const size_t items : launch.items) key += concat(" ", std::bit_ceil(items));
  const std::optional<std::string> known = cache.find(key);
  const auto found = std::ranges::find(launch.groups, known.value_or(""), spelled);
  if (found != launch.groups.end()) return static_cast<int>(found - launch.groups.begin());

  size_t best = 0;
  auto least = std::chrono::steady_clock::duration::max();
  for (size_t index = 0; index < launch.groups.size(); ++index) {
    for (int trial = 0; trial < kTrials; ++trial) {
      const auto start = std::chrono::steady_clock::now();
      run_and_wait(launch.groups[index]);
      const auto taken = std::chrono::steady_clock::now() - start;
      if (taken >= least) continue;
      least = taken;
      best = index;
    }
  }
  cache.store(key, spelled(launch.groups[best]));
  return static_cast<int>(best);
}

}  // namespace sporeling::gpu
