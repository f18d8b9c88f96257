#include <algorithm>

#include "base/integers.h"
#include "ir/ops/spatial.h"
#include "runtime/lower/layer.h"
#include "runtime/lower/lower.h"
#include "runtime/split.h"

namespace sporeling {
namespace {

using kernels::Range;
using kernels::Winograd;

// Costs, in multiply-adds for each pair of an input and an output channel.
constexpr double kTileCost = 36;
constexpr double kWeightTransformCost = 150;
// The same for one channel of one tile.
constexpr double kInputTransformCost = 200;

int64_t count_tiles(const ImageSize& size) {
  return size.batch * ceil_div(size.height, Winograd::kTile) * ceil_div(size.width, Winograd::kTile);
}

/// As many as keep their transformed patches and sums in the second-level cache, but enough to repay transforming the
/// weights.
int64_t tiles_at_once(int64_t channels) {
  constexpr int64_t kCacheFloats = 200 << 10;
  return std::clamp<int64_t>(kCacheFloats / (36 * (channels + 64)), 16, 64);
}

}  // namespace

bool lower_winograd(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const std::optional<Packing> found = Packing::of_sized(lowering.kernels(), lowering.graph(), node);
  if (!found || found->use != Packing::Use::kWinograd) return false;
  const Packing& packing = *found;
  const ImageSize from(lowering.shape(node.operands[0]));
  const ImageSize to(node.type.shape);
  const Slides slides(node.op.as<Conv>()->window, lowering.shape(node.operands[0]));
  const Layout layout = pixels_by_channels(4);
  const Fusion fusion = Fusion(value, 1, layout).extend(lowering);
  const Matrix input(lowering.read(node.operands[0], layout));
  const Address weights = lowering.packed(node.operands[1], packing).address;
  const Matrix output(lowering.write(fusion.result(), layout));

  const int64_t most_tiles = std::min(tiles_at_once(from.channels), count_tiles(to));
  const kernels::Panels slices = packing.kernels->panels(to.channels);
  const Grid grid = {.extent = {count_tiles(to), slices.count()},
                     .work = lowering.flops(value) / 6,
                     .extra_rows = kWeightTransformCost / kTileCost,
                     .extra_columns = 2 * kInputTransformCost / kTileCost / static_cast<double>(slices.width),
                     .least_piece = {most_tiles * 3 / 4 + 1, 4}};
  StepNeeds needs = {concat("winograd ", from.channels, " to ", node.type.shape, packing.remark()),
                     {input.address, weights, output.address},
                     lowering.flops(value),
                     packing.kernels->winograd_scratch(most_tiles, from.channels, packing.narrow.bits != 0)};
  fusion.describe(needs);
  fusion.offer_residual(needs, output);
  lowering.emit(std::move(needs), [=](const Frame& frame) {
    split(frame.team, grid, [&](Range tiles, Range panels, int member) {
      const Range columns = slices.columns_of(panels);
      const int64_t blocks = ceil_div(tiles.size(), most_tiles);
      for (int64_t block = 0; block < blocks; ++block) {
        const Range share = share_of(tiles.size(), blocks, block);
        packing.kernels->winograd({.input = frame.read(input),
                                   .output = {frame.floats(output.address) + columns.begin, output.step},
                                   .input_size = {from.height, from.width},
                                   .output_size = {to.height, to.width},
                                   .pad_top = slides.y.pad_begin,
                                   .pad_left = slides.x.pad_begin,
                                   .channels = from.channels,
                                   .weights = frame.floats(weights) + columns.begin * packing.packed_rows(),
                                   .columns = columns.size(),
                                   .epilogue = fusion.in(frame).at(0, columns.begin),
                                   .tiles = {tiles.begin + share.begin, tiles.begin + share.end},
                                   .scratch = frame.scratch(member),
                                   .narrow = packing.narrow});
      }
    });
  });
  return true;
}

}  // namespace sporeling
