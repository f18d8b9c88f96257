#include <algorithm>

#include "ir/ops/elementwise.h"
#include "ir/ops/spatial.h"
#include "runtime/lower/layer.h"
#include "runtime/split.h"

namespace sporeling {
namespace {

bool is_image(const Shape& shape) { return shape.rank() == 3 || shape.rank() == 4; }

Layer channelwise_layer(const Lowering& lowering, ValueId input, ValueId result, std::string_view name, int64_t taps) {
  const Shape& shape = lowering.shape(result);
  return {.input = input,
          .result = result,
          .is_channelwise = true,
          .slices = lowering.kernels().panels(shape[1]),
          .work = (kWorkPerElement + static_cast<double>(taps)) * static_cast<double>(element_count(shape)),
          .needs = {concat(name, " ", shape)}};
}

kernels::PoolKind kernel_kind(Pool::Kind kind) {
  if (kind == Pool::Kind::kMax) return kernels::PoolKind::kMax;
  return kind == Pool::Kind::kMean ? kernels::PoolKind::kMean : kernels::PoolKind::kMeanWithPadding;
}

/// `operand` as a matrix of images by channels, if it is ready and the same for every pixel.
std::optional<Matrix> per_channel(Lowering& lowering, ValueId operand, const Shape& shape) {
  if (!lowering.is_ready(operand)) return std::nullopt;
  const View view = lowering.view(operand).broadcast_to(shape);
  for (int axis = 1; axis < shape.rank(); ++axis) {
    if (view.strides[axis] != (axis == 1 ? 1 : 0)) return std::nullopt;
  }
  return Matrix(view);
}

}  // namespace

std::optional<Layer> pool_layer(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const auto* pool = node.op.as<Pool>();
  if (pool == nullptr || !is_image(node.type.shape)) return std::nullopt;
  const Slides slides(pool->window, lowering.shape(node.operands[0]));
  if (slides.y.size > kernels::kMaxStencilHeight) return std::nullopt;
  Layer layer = channelwise_layer(lowering, node.operands[0], value, "pool", slides.y.size * slides.x.size);
  layer.y = slides.y;
  layer.run = [slides, kind = kernel_kind(pool->kind), &kernels = lowering.kernels()](const Frame&, const Band& band) {
    kernels.pool({band.input, band.output, slides.y, slides.x, band.rows, band.channels.size()}, kind);
  };
  return layer;
}

std::optional<Layer> scaling_layer(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const Shape& shape = node.type.shape;
  const auto* binary = node.op.as<Binary>();
  if (binary == nullptr || binary->kind != BinaryKind::kMul || !is_image(shape)) return std::nullopt;
  const ValueId input = node.operands[lowering.shape(node.operands[0]) == shape ? 0 : 1];
  if (lowering.shape(input) != shape || shape[1] < kernels::kLineFloats) return std::nullopt;
  if (lowering.is_ready(input) && lowering.view(input).strides[1] != 1) return std::nullopt;
  const std::optional<Matrix> scales = per_channel(lowering, other_operand(node, input), shape);
  if (!scales) return std::nullopt;

  const Fusion fusion = Fusion(value, 1, pixels_by_channels(shape.rank())).after_scale().extend(lowering);
  Layer layer = channelwise_layer(lowering, input, fusion.result(), "scale", 1);
  layer.is_pixelwise = true;
  fusion.describe(layer.needs);
  layer.needs.touched.push_back(scales->address);
  layer.run = [fusion, scales = *scales, &kernels = lowering.kernels()](const Frame& frame, const Band& band) {
    kernels::Epilogue epilogue = fusion.in(frame);
    epilogue.scale = frame.read(scales)[band.image];
    const auto& [image, input, output, rows, channels, scratch] = band;
    for (int64_t y = rows.begin; y < rows.end;) {
      const bool is_linear = input.row_step == input.width * input.pixel_step;
      const int64_t count = is_linear ? std::min(rows.end - y, input.rows_kept - y % input.rows_kept) : 1;
      kernels.finish({input.row(y), input.pixel_step}, {output.row(y), output.pixel_step},
                     {count * output.width, channels.size()},
                     epilogue.at((image * output.height + y) * output.width, channels.begin));
      y += count;
    }
  };
  return layer;
}

}  // namespace sporeling
