#include <algorithm>

#include "ir/ops/spatial.h"
#include "runtime/lower/layer.h"
#include "runtime/lower/staging.h"

namespace sporeling {
namespace {

using kernels::Range;

struct Convolution {
  Slides slides;
  Packing packing;
  Address weights;
  Fusion fusion;

  void run_depthwise(const Frame& frame, const Band& band) const {
    packing.kernels->depthwise({band.input, band.output, slides.y, slides.x, band.rows, band.channels.size()},
                               {frame.floats(weights) + band.channels.begin, packing.panels.padded_columns()},
                               fusion.in(frame).at(0, band.channels.begin));
  }

  /// Makes some of a band's rows from their windows, which start at the first group's channels.
  void multiply(const Frame& frame, const Band& band, Range rows, const kernels::Patches& windows) const {
    const int64_t group_columns = packing.panels.columns;
    const int64_t first_pixel = (band.image * band.output.height + rows.begin) * band.output.width;
    for (int64_t column = band.channels.begin; column < band.channels.end;) {
      const int64_t group = column / group_columns;
      const int64_t end = std::min(band.channels.end, (group + 1) * group_columns);
      kernels::Product product = {
          .a = windows,
          .c = {band.output.row(rows.begin) + column - band.channels.begin, band.output.pixel_step},
          .extent = {rows.size() * band.output.width, end - column},
          .epilogue = fusion.in(frame).at(first_pixel, column)};
      product.a.data += group * packing.channels;
      packing.multiply(product, frame.floats(weights), group, column % group_columns, band.scratch);
      column = end;
    }
  }

  /// For a window of one pixel, which is read where it lies.
  void run_in_place(const Frame& frame, const Band& band) const {
    const kernels::Image& input = band.input;
    const int64_t stride = slides.y.stride;
    for (int64_t y = band.rows.begin; y < band.rows.end;) {
      const int64_t before_wrap = (input.rows_kept - y * stride % input.rows_kept + stride - 1) / stride;
      const int64_t end = std::min(band.rows.end, y + before_wrap);
      multiply(frame, band, {y, end},
               {.data = input.row(y * stride),
                .step = slides.x.stride * input.pixel_step,
                .run_length = packing.channels,
                .rows_per_line = band.output.width,
                .line_step = stride * input.row_step});
      y = end;
    }
  }
};

/// Whether padding, strides or dilations would make the staging out of all proportion to the job.
bool is_too_sparse(const Slides& slides, const ImageSize& input, const ImageSize& output) {
  const auto reached =
      static_cast<double>(slides.y.reach(output.height)) * static_cast<double>(slides.x.reach(output.width));
  return reached > 16.0 * static_cast<double>(input.pixels() + output.pixels()) + 16384;
}

}  // namespace

std::optional<Layer> convolution_layer(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const auto* conv = node.op.as<Conv>();
  if (conv == nullptr || !lowering.is_ready(node.operands[1])) return std::nullopt;
  const std::optional<Packing> packing = Packing::of_sized(lowering.kernels(), lowering.graph(), node);
  if (!packing || packing->use == Packing::Use::kWinograd) return std::nullopt;
  const bool is_depthwise = packing->use == Packing::Use::kDepthwise;
  const ValueId input = node.operands[0];
  const Slides slides(conv->window, lowering.shape(input));
  const ImageSize size(node.type.shape);
  if (is_depthwise ? slides.y.size > kernels::kMaxStencilHeight
                   : is_too_sparse(slides, ImageSize(lowering.shape(input)), size)) {
    return std::nullopt;
  }

  const std::optional<Layout> residual_layout =
      is_depthwise ? std::nullopt : std::optional(pixels_by_channels(node.type.shape.rank()));
  const PackedWeights weights = lowering.packed(node.operands[1], *packing);
  const Convolution convolution = {slides, weights.packing, weights.address,
                                   Fusion(value, 1, residual_layout).extend(lowering)};
  Layer layer = {.input = input,
                 .result = convolution.fusion.result(),
                 .y = slides.y,
                 .is_channelwise = is_depthwise,
                 .slices = packing->groups > 1 ? kernels::Panels{size.channels, 1, packing->panels.columns}
                                               : packing->kernels->panels(size.channels),
                 .weight_floats = packing->floats(),
                 .work = lowering.flops(value) / 2,
                 .needs = {concat(is_depthwise ? "depthwise " : "conv ", slides.y.size, "x", slides.x.size, "/",
                                  slides.x.stride, " ", node.type.shape),
                           {convolution.weights},
                           lowering.flops(value),
                           weights.packing.scratch_floats()}};
  convolution.fusion.describe(layer.needs);

  const int64_t channel_step =
      lowering.is_ready(input) && lowering.shape(input)[1] > 1 ? lowering.view(input).strides[1] : 1;
  if (is_depthwise) {
    layer.run = [convolution](const Frame& frame, const Band& band) { convolution.run_depthwise(frame, band); };
  } else if (slides.is_one_pixel()) {
    layer.run = [convolution](const Frame& frame, const Band& band) { convolution.run_in_place(frame, band); };
    layer.is_pixelwise = slides.y.stride == 1 && slides.x.stride == 1;
    if (layer.is_pixelwise && packing->groups == 1) layer.pointwise = {value, weights, convolution.fusion};
  } else {
    const Staging staging(slides, *packing, ImageSize(lowering.shape(input)), size.width, channel_step);
    layer.reads_any_layout = true;
    layer.scratch_per_input_row = staging.row_floats();
    layer.run = [convolution, staging](const Frame& frame, const Band& band) {
      float* memory = band.scratch + convolution.packing.scratch_floats();
      for (int64_t y = band.rows.begin; y < band.rows.end;) {
        const Range rows = staging.rows_alike({y, band.rows.end});
        convolution.multiply(frame, band, rows, staging.fill(band.input, rows, memory));
        y = rows.end;
      }
    };
  }
  return layer;
}

}  // namespace sporeling
