#include <algorithm>

#include "ir/ops/elementwise.h"
#include "ir/ops/spatial.h"
#include "runtime/lower/byte_fusion.h"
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

std::optional<Layer> byte_pool_layer(Lowering& lowering, ValueId value, const Slides& slides) {
  const Node& node = lowering[value];
  const kernels::PoolKind kind = kernel_kind(node.op.as<Pool>()->kind);
  const int64_t taps = slides.y.size * slides.x.size;
  const std::optional<ByteSource> source = byte_source(lowering.graph(), node.operands[0]);
  const bool averages = source && kind != kernels::PoolKind::kMax && taps <= kernels::ByteStencil::kMaxMeanTaps &&
                        lowering[source->zero_point].type.dtype == DType::kU8;
  if (!averages && node.type.dtype != DType::kU8) return std::nullopt;
  const RunScale scale = averages ? RunScale(lowering, source->scale, source->zero_point) : RunScale();
  Layer layer = channelwise_layer(lowering, averages ? source->bytes : node.operands[0], value, "int8 pool", taps);
  layer.y = slides.y;
  scale.describe(layer.needs);
  layer.run = [slides, kind, scale, &kernels = lowering.kernels()](const Frame& frame, const Band& band) {
    kernels.pool_bytes({band.input.as<uint8_t>(), band.destination(band.rows.begin, band.channels.begin),
                        band.output.width, slides.y, slides.x, band.rows, band.channels.size()},
                       kind, scale.in(frame));
  };
  return layer;
}

/// Calls `body(y, pixels)` for each run of a band's pixels that are evenly spaced in its input.
template <typename Body>
void for_each_run(const Band& band, const Body& body) {
  const int64_t width = band.output.width;
  if (band.input.row_step == width * band.input.pixel_step)
    return band.for_each_stretch(1, [&](kernels::Range rows) { body(rows.begin, rows.size() * width); });
  for (int64_t y = band.rows.begin; y < band.rows.end; ++y) body(y, width);
}

Layer byte_scaling_layer(Lowering& lowering, ValueId value, const ByteSource& source, const Matrix& scales) {
  const ByteFusion fusion(lowering, value, source, 1, pixels_by_channels(lowering.shape(value).rank()));
  Layer layer = channelwise_layer(lowering, source.bytes, fusion.result(), "int8 scale", 1);
  layer.is_pixelwise = true;
  fusion.describe(layer.needs);
  layer.needs.touched.push_back(scales.address);
  layer.run = [fusion, scales, &kernels = lowering.kernels()](const Frame& frame, const Band& band) {
    const kernels::Requantization requantization = fusion.in(frame);
    for_each_run(band, [&](int64_t y, int64_t pixels) {
      kernels.scale_bytes({band.input.as<uint8_t>().row(y), band.input.pixel_step},
                          band.destination(y, band.channels.begin), {pixels, band.channels.size()},
                          frame.read(scales)[band.image], requantization);
    });
  };
  return layer;
}

}  // namespace

std::optional<Layer> pool_layer(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const auto* pool = node.op.as<Pool>();
  if (pool == nullptr || !is_image(node.type.shape)) return std::nullopt;
  const Slides slides(pool->window, lowering.shape(node.operands[0]));
  if (std::optional<Layer> layer = byte_pool_layer(lowering, value, slides)) return layer;
  if (node.type.dtype != DType::kF32 || slides.y.size > kernels::kMaxStencilHeight) return std::nullopt;
  Layer layer = channelwise_layer(lowering, node.operands[0], value, "pool", slides.y.size * slides.x.size);
  layer.y = slides.y;
  layer.run = [slides, kind = kernel_kind(pool->kind), &kernels = lowering.kernels()](const Frame&, const Band& band) {
    kernels.pool({band.input.as<float>(), band.output.as<float>(), slides.y, slides.x, band.rows, band.channels.size()},
                 kind);
  };
  return layer;
}

std::optional<Layer> scaling_layer(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const Shape& shape = node.type.shape;
  const auto* binary = node.op.as<Binary>();
  if (binary == nullptr || binary->kind != BinaryKind::kMul || !is_image(shape) || node.type.dtype != DType::kF32)
    return std::nullopt;
  const ValueId input = node.operands[lowering.shape(node.operands[0]) == shape ? 0 : 1];
  if (lowering.shape(input) != shape || shape[1] < kernels::kLineFloats) return std::nullopt;
  const std::optional<ByteSource> source = byte_source(lowering.graph(), input);
  const ValueId stored = source ? source->bytes : input;
  if (lowering.is_ready(stored) && lowering.view(stored).strides[1] != 1) return std::nullopt;
  const std::optional<Matrix> scales = per_channel(lowering, other_operand(node, input), shape);
  if (!scales) return std::nullopt;
  if (source) return byte_scaling_layer(lowering, value, *source, *scales);

  const Fusion fusion = Fusion(value, 1, pixels_by_channels(shape.rank())).after_scale().extend(lowering);
  Layer layer = channelwise_layer(lowering, input, fusion.result(), "scale", 1);
  layer.is_pixelwise = true;
  fusion.describe(layer.needs);
  layer.needs.touched.push_back(scales->address);
  layer.run = [fusion, scales = *scales, &kernels = lowering.kernels()](const Frame& frame, const Band& band) {
    kernels::Epilogue epilogue = fusion.in(frame);
    epilogue.scale = frame.read(scales)[band.image];
    for_each_run(band, [&](int64_t y, int64_t pixels) {
      kernels.finish({band.input.as<float>().row(y), band.input.pixel_step},
                     {band.output.as<float>().row(y), band.output.pixel_step}, {pixels, band.channels.size()},
                     epilogue.at(band.first_pixel(y), band.channels.begin));
    });
  };
  return layer;
}

}  // namespace sporeling
