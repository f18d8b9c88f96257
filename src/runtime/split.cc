#include "runtime/split.h"

#include <algorithm>
#include <limits>

#include "base/integers.h"

namespace sporeling {

int64_t useful_members(const Team& team, double work) {
  constexpr double kLeastWork = 25'000;  // About half a microsecond.
  return static_cast<int64_t>(std::clamp<double>(work / kLeastWork, 1, team.size()));
}

kernels::Extent Grid::cut(const Team& team) const {
  const int64_t members = useful_members(team, work);
  kernels::Extent best = {1, 1};
  if (members == 1) return best;
  double least = std::numeric_limits<double>::infinity();
  for (int64_t across = 1; across <= std::min(members, extent.columns); ++across) {
    const int64_t down = std::min(members / across, extent.rows);
    const double cost = (static_cast<double>(ceil_div(extent.rows, down)) + extra_rows) *
                        (static_cast<double>(ceil_div(extent.columns, across)) + extra_columns);
    if (cost < least) {
      least = cost;
      best = {down, across};
    }
  }
  return best;
}

}  // namespace sporeling
