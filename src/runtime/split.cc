#include "runtime/split.h"

#include <algorithm>
#include <limits>

#include "base/integers.h"

namespace sporeling {

int64_t useful_members(const Team& team, double work) {
  constexpr double kLeastWork = 25'000;  // About half a microsecond.
  return static_cast<int64_t>(std::clamp<double>(work / kLeastWork, 1, team.size()));
}

Grid::Cut Grid::cut(const Team& team) const {
  const int64_t members = useful_members(team, work);
  kernels::Extent best = {1, 1};
  if (members == 1) return {};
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
  constexpr double kLeastPieceWork = 500'000;
  constexpr double kMostPieces = 12;
  const auto pieces =
      static_cast<int64_t>(std::clamp(work / static_cast<double>(members) / kLeastPieceWork, 1.0, kMostPieces));
  const int64_t down = std::clamp<int64_t>(extent.rows / best.rows / least_piece.rows, 1, pieces);
  return {best, {down, std::clamp<int64_t>(extent.columns / best.columns / least_piece.columns, 1, pieces / down)}};
}

}  // namespace sporeling
