// Windows that slide over each channel alone.

#include <algorithm>

#include "base/integers.h"
#include "gpu/lower/formula.h"
#include "gpu/lower/image.h"
#include "gpu/lower/rules.h"
#include "gpu_sources.h"
#include "ir/elements.h"
#include "ir/ops/overlap.h"
#include "ir/ops/spatial.h"
#include "kernels/copy.h"

namespace sporeling::gpu {
namespace {

Call window_call(DeviceLowering& lowering, const Node& node, const Sliding& sliding, const char* kind) {
  const int64_t channels = node.type.shape[1];
  const int64_t lines = node.type.shape[0] * sliding.output[0];
  const int64_t pixels = lowering.device().is_gpu ? 2 : 7;
  Call call(source::window, lowering.width_for(channels));
  sliding.describe(call, with_channels_last(lowering, node.operands[0]));
  call.define("KIND", kind).define("PIXELS", pixels).number("channels", channels).number("lines", lines);
  return call.over(ceil_div(channels, call.width()), lines * ceil_div(sliding.output[1], pixels));
}

void lower_pool(DeviceLowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const Pool& pool = *node.op.as<Pool>();
  const Sliding sliding(pool.window, lowering.shape(node.operands[0]), node.type.shape);
  const char* mean = pool.kind == Pool::Kind::kMean ? "MEAN" : "MEAN_WITH_PADDING";
  Call call = window_call(lowering, node, sliding, pool.kind == Pool::Kind::kMax ? "MAXIMUM" : mean);
  Formula::after(lowering, value).launch(call, pixel_axes(node.type.shape.rank()), concat("pool ", node.type.shape));
}

bool is_pool(const Graph& /*graph*/, const Node& node) {
  const auto* pool = node.op.as<Pool>();
  return pool != nullptr && Sliding::suits(pool->window, node);
}

std::vector<int64_t> crops_of(const Graph& graph, const Node& node) {
  return load_all<int64_t>(graph[node.operands[2]].value->tensor());
}

void lower_overlap(DeviceLowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const View x = lowering.view(node.operands[0]);
  const Sliding sliding(node.op.as<Overlap>()->window, x.shape, node.type.shape);
  const std::vector<int64_t> crops = crops_of(lowering.graph(), node);
  const int64_t channels = node.type.shape[1];
  const int64_t rows = element_count(node.type.shape) / channels;
  Axes by_taps = {Dims::iota(x.rank()), {2}};
  by_taps.rows.erase(2);

  Call call(source::overlap, lowering.width_for(channels));
  sliding.describe(call);
  call.table("x", lowering.table(x, by_taps)).number("rows", rows).number("channels", channels);
  call.number("crop_y", crops.size() == 2 ? crops[0] : 0).number("crop_x", crops.back());
  call.over(ceil_div(channels, call.width()), rows);
  Formula::after(lowering, value).launch(call, pixel_axes(x.rank() - 1), concat("overlap ", node.type.shape));
}

bool is_overlap(const Graph& graph, const Node& node) {
  const auto* overlap = node.op.as<Overlap>();
  const auto is_near = [](int64_t crop) { return crop > -kMostElements / 2 && crop < kMostElements / 2; };
  return overlap != nullptr && node.operands.size() == 3 && Sliding::suits(overlap->window, node) &&
         std::ranges::all_of(crops_of(graph, node), is_near);
}

}  // namespace

const Rule kPool = {is_pool, lower_pool};
const Rule kOverlap = {is_overlap, lower_overlap};

void lower_depthwise(DeviceLowering& lowering, ValueId value, const Sliding& sliding) {
  const Node& node = lowering[value];
  const std::shared_ptr<Constant>& weights = lowering[node.operands[1]].value;
  const int64_t channels = node.type.shape[1];
  const int64_t taps = sliding.axes[0].size * sliding.axes[1].size;
  Call call = window_call(lowering, node, sliding, "WEIGHTED");
  const Shape shape = {taps, round_up(channels, call.width())};
  const View packed = lowering.resident(weights, concat("depthwise", shape), shape, true, [&] {
    Tensor padded = Tensor::zeros({DType::kF32, shape});
    kernels::StridedCopy(sizeof(float), {taps, channels}, {1, taps}, {shape[1], 1})
        .run(weights->tensor().bytes(), padded.bytes());
    return padded;
  });
  call.pointer("weights", packed).number("tap_step", shape[1]);
  Formula::after(lowering, value)
      .launch(call, pixel_axes(node.type.shape.rank()), concat("depthwise ", sliding.name(), " ", node.type.shape),
              lowering.flops(value));
}

}  // namespace sporeling::gpu
