#pragma once

#include <cstdint>

#include "base/thread_pool.h"
#include "kernels/arguments.h"

// How a step shares its work among a team. `work` is in multiply-adds, or what would take as long.

namespace sporeling {

/// What it costs to bring one element through a core once.
inline constexpr double kWorkPerElement = 8;

inline constexpr double kWorkPerByteProduct = 1.0 / 3;
/// What a part pays, beyond its share, when a product is cut: fetching weights costs as much as so many more rows, and
/// reading inputs that another core made as much as so many more columns.
inline constexpr double kRowsPerWeightFetch = 8;
inline constexpr double kColumnsPerInputFetch = 40;

/// Part `index` of `parts` nearly equal ones.
inline kernels::Range share_of(int64_t total, int64_t parts, int64_t index) {
  return {total * index / parts, total * (index + 1) / parts};
}

/// How many members can be given enough to repay the hand-off.
int64_t useful_members(const Team& team, double work);

/// Calls `body(range, member)` for ranges that cover `count` items.
template <typename Body>
void split(Team& team, double work, int64_t count, const Body& body) {
  const int64_t members = useful_members(team, work);
  const int64_t parts = members < count ? members : count;
  team.run(parts, [&](int64_t part, int member) { body(share_of(count, parts, part), member); });
}

/// Work that can be cut both ways, and what each part pays beyond its share.
struct Grid {
  kernels::Extent extent;
  double work = 0;
  double extra_rows = 0;     ///< For bringing in its columns' weights, and for any halo.
  double extra_columns = 0;  ///< For bringing in its rows' inputs.

  /// A part is done in pieces no smaller than this, at next to no cost, so that a member that is ahead can take some.
  kernels::Extent least_piece = {INT64_MAX, INT64_MAX};

  struct Cut {
    kernels::Extent parts = {1, 1};
    kernels::Extent pieces = {1, 1};  ///< Of each part.
  };
  /// The one whose largest part is cheapest.
  Cut cut(const Team& team) const;
};

/// Calls `body(rows, columns, member)` for pieces that cover the grid.
template <typename Body>
void split(Team& team, const Grid& grid, const Body& body) {
  const Grid::Cut cut = grid.cut(team);
  const int64_t pieces = cut.pieces.rows * cut.pieces.columns;
  team.run(cut.parts.rows * cut.parts.columns * pieces, [&](int64_t task, int member) {
    const int64_t part = task / pieces;
    const int64_t piece = task % pieces;
    const int64_t row = part / cut.parts.columns * cut.pieces.rows + piece / cut.pieces.columns;
    const int64_t column = part % cut.parts.columns * cut.pieces.columns + piece % cut.pieces.columns;
    body(share_of(grid.extent.rows, cut.parts.rows * cut.pieces.rows, row),
         share_of(grid.extent.columns, cut.parts.columns * cut.pieces.columns, column), member);
  });
}

}  // namespace sporeling
