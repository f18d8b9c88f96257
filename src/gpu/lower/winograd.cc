#include <algorithm>

#include "base/integers.h"
#include "gpu/lower/formula.h"
#include "gpu/lower/image.h"
#include "gpu/lower/product.h"
#include "gpu/lower/rules.h"
#include "gpu_sources.h"

namespace sporeling::gpu {
namespace {

constexpr int64_t kPlanes = 36;
constexpr int64_t kLeastChannels = 16;
/// With fewer, reading weights that are four times the size takes longer than the multiplies that are saved.
constexpr int64_t kLeastTiles = 9;

std::array<double, 6> spread(double a, double b, double c) {
  return {a / 4, -(a + b + c) / 6, -(a - b + c) / 6, a / 24 + b / 12 + c / 6, a / 24 - b / 12 + c / 6, c};
}

/// From [columns, depth, 3, 3] to [columns, depth, 36].
Tensor transformed(const Tensor& weights) {
  Tensor result({DType::kF32, {weights.shape()[0], weights.shape()[1], kPlanes}});
  float* to = result.elements<float>().data();
  const std::span<const float> all = weights.elements<const float>();
  for (const float* g = all.data(); g != all.data() + all.size(); g += 9) {
    const std::array columns = {spread(g[0], g[3], g[6]), spread(g[1], g[4], g[7]), spread(g[2], g[5], g[8])};
    for (size_t i = 0; i < 6; ++i) to = std::ranges::copy(spread(columns[0][i], columns[1][i], columns[2][i]), to).out;
  }
  return result;
}

}  // namespace

bool lower_winograd(DeviceLowering& lowering, ValueId value, const Sliding& sliding) {
  const Node& node = lowering[value];
  const Node& weights = lowering[node.operands[1]];
  const int64_t depth = weights.type.shape[1];
  const int64_t columns = weights.type.shape[0];
  const int64_t down = ceil_div(sliding.output[0], 4);
  const int64_t across = ceil_div(sliding.output[1], 4);
  const int64_t tiles = node.type.shape[0] * down * across;
  const auto is_plain = [](const WindowAxis& axis) { return axis.size == 3 && axis.stride == 1 && axis.dilation == 1; };
  // The transforms magnify rounding, so the planes and the weights are never halves.
  const double largest =
      static_cast<double>(kPlanes * std::max(depth, columns)) * std::max(tiles, std::min(depth, columns));
  if (!std::ranges::all_of(sliding.axes, is_plain) || std::min(depth, columns) < kLeastChannels ||
      tiles < kLeastTiles || largest > std::min(kMostElements, lowering.device().largest_buffer / 16))
    return false;

  const auto over_tiles = [&](const char* source, int64_t channels) {
    Call call(source, lowering.width_for(channels));
    call.number("channels", channels).number("tiles", tiles).number("tiles_down", down).number("tiles_across", across);
    return call.over(ceil_div(channels, call.width()), tiles);
  };
  const View planes = lowering.allocate_exact({DType::kF32, {kPlanes, tiles, depth}}, Dims::iota(3));
  Call first = over_tiles(source::winograd_input, depth);
  sliding.describe(first, with_channels_last(lowering, node.operands[0]));
  lowering.launch(first.table("y", planes, true), concat("winograd input ", planes.shape));

  const View sums = lowering.allocate_exact({DType::kF32, {kPlanes, tiles, columns}}, Dims::iota(3));
  Product product(lowering, kPlanes, tiles, depth, columns);
  product.pack_right(weights.value, {1, 0, kPlanes, depth * kPlanes}, false,
                     [&] { return transformed(weights.value->tensor()); });
  lowering.launch(product.take_left(planes).store_to(sums), "winograd " + product.name(), lowering.flops(value));

  Call last = over_tiles(source::winograd_output, columns);
  last.table("x", sums).number("out_height", sliding.output[0]).number("out_width", sliding.output[1]);
  Formula::after(lowering, value).launch(last, pixel_axes(4), concat("winograd output ", node.type.shape));
  return true;
}

}  // namespace sporeling::gpu
