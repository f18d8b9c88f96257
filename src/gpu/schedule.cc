#include "gpu/schedule.h"

#include <algorithm>
#include <map>

#include "runtime/arena.h"

namespace sporeling::gpu {

void Schedule::plan_memory(std::span<Buffer> buffers, bool keeps_apart) {
  homes.resize(buffers.size());
  const auto arena = static_cast<int64_t>(plan_arena(buffers));
  if (!keeps_apart && arena <= device.description().largest_buffer) {
    for (size_t index = 0; index < buffers.size(); ++index) homes[index].offset = buffers[index].offset;
    if (arena > 0) slab_bytes = {arena};
    return;
  }

  std::multimap<int, size_t> by_first_step;
  for (size_t index = 0; index < buffers.size(); ++index) {
    if (!homes[index].constant && buffers[index].first_step >= 0)
      by_first_step.emplace(buffers[index].first_step, index);
  }
  std::multimap<int, size_t> busy;      // Slabs, by their last step.
  std::multimap<int64_t, size_t> idle;  // By their size.
  for (const auto& [step, index] : by_first_step) {
    for (; !keeps_apart && !busy.empty() && busy.begin()->first < step; busy.erase(busy.begin()))
      idle.emplace(slab_bytes[busy.begin()->second], busy.begin()->second);
    if (idle.empty()) {
      idle.emplace(0, slab_bytes.size());
      slab_bytes.push_back(0);
    }
    const auto size = static_cast<int64_t>(buffers[index].size);
    const auto fit = idle.lower_bound(std::min(size, idle.rbegin()->first));
    const size_t slab = homes[index].slab = fit->second;
    idle.erase(fit);
    slab_bytes[slab] = std::max(slab_bytes[slab], size);
    busy.emplace(buffers[index].last_step, slab);
  }
}

}  // namespace sporeling::gpu
