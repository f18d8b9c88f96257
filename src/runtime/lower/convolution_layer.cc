#include <algorithm>

#include "base/integers.h"
#include "ir/ops/spatial.h"
#include "runtime/lower/layer.h"
#include "runtime/lower/product.h"
#include "runtime/lower/staging.h"
#include "runtime/quantized_packing.h"
#include "runtime/split.h"

namespace sporeling {

namespace {

using kernels::Range;

struct FloatConvolution {
  using Element = float;

  void run_depthwise(const Frame& frame, const Band& band) const {
    packing.kernels->depthwise(
        {band.input.as<float>(), band.output.as<float>(), slides.y, slides.x, band.rows, band.channels.size()},
        {frame.floats(weights) + band.channels.begin, packing.panels.padded_columns()},
        fusion.in(frame).at(0, band.channels.begin));
  }

  /// Makes some columns of one group.
  void multiply(const Frame& frame, const Band& band, Range rows, Range columns,
                const kernels::Patches& windows) const {
    packing.multiply(
        {.a = windows,
         .c = {band.output.as<float>().row(rows.begin) + columns.begin - band.channels.begin, band.output.pixel_step},
         .extent = {rows.size() * band.output.width, columns.size()},
         .epilogue = fusion.in(frame).at(band.first_pixel(rows.begin), columns.begin)},
        frame.floats(weights), columns.begin / packing.panels.columns, columns.begin % packing.panels.columns,
        band.scratch);
  }

  static float padding(const Frame& /*frame*/) { return 0; }

  Slides slides;
  Packing packing;
  Address weights;
  Fusion fusion;
};

struct ByteConvolution {
  using Element = uint8_t;

  void run_depthwise(const Frame& frame, const Band& band) const {
    packing.kernels->dot->depthwise({band.input.as<uint8_t>(), band.destination(band.rows.begin, band.channels.begin),
                                     band.output.width, slides.y, slides.x, band.rows, band.channels.size()},
                                    lists.in(frame.floats(weights), 0, band.channels.begin), fusion.in(frame),
                                    band.scratch);
  }

  void multiply(const Frame& frame, const Band& band, Range rows, Range columns,
                const kernels::PatchesOf<uint8_t>& windows) const {
    const int64_t each = packing.panels.columns;
    packing.kernels->dot->multiply({windows,
                                    lists.in(frame.floats(weights), columns.begin / each, columns.begin % each),
                                    band.destination(rows.begin, columns.begin),
                                    {rows.size() * band.output.width, columns.size()}},
                                   fusion.in(frame), band.scratch);
  }

  uint8_t padding(const Frame& frame) const { return fusion.in(frame).data.zero_point; }

  Slides slides;
  Packing packing;
  Address weights;
  ByteFusion fusion;
  ByteLayout lists{packing};
};

/// Makes some of a band's rows from their windows, which start at the first group's channels.
template <typename Convolution, typename Windows>
void multiply_groups(const Convolution& convolution, const Frame& frame, const Band& band, Range rows,
                     const Windows& windows) {
  const int64_t group_columns = convolution.packing.panels.columns;
  for (int64_t column = band.channels.begin; column < band.channels.end;) {
    const int64_t group = column / group_columns;
    const int64_t end = std::min(band.channels.end, (group + 1) * group_columns);
    Windows own = windows;
    own.data += group * convolution.packing.channels;
    convolution.multiply(frame, band, rows, {column, end}, own);
    column = end;
  }
}

/// For a window of one pixel, which is read where it lies.
template <typename Convolution>
void run_in_place(const Convolution& convolution, const Frame& frame, const Band& band) {
  using Element = typename Convolution::Element;
  const kernels::ImageOf<Element> input = band.input.as<Element>();
  const Slides& slides = convolution.slides;
  band.for_each_stretch(slides.y.stride, [&](Range rows) {
    multiply_groups(convolution, frame, band, rows,
                    kernels::PatchesOf<Element>{.data = input.row(rows.begin * slides.y.stride),
                                                .step = slides.x.stride * input.pixel_step,
                                                .run_length = convolution.packing.channels,
                                                .rows_per_line = band.output.width,
                                                .line_step = slides.y.stride * input.row_step});
  });
}

template <typename Convolution>
void run_staged(const Convolution& convolution, const Staging& staging, const Frame& frame, const Band& band) {
  using Element = typename Convolution::Element;
  auto* memory = reinterpret_cast<Element*>(band.scratch + convolution.packing.scratch_floats());
  for (int64_t y = band.rows.begin; y < band.rows.end;) {
    const Range rows = staging.rows_alike({y, band.rows.end});
    multiply_groups(convolution, frame, band, rows,
                    staging.fill(band.input.as<Element>(), rows, convolution.padding(frame), memory));
    y = rows.end;
  }
}

bool is_depthwise(const Packing& packing) {
  return packing.use == Packing::Use::kDepthwise || packing.use == Packing::Use::kByteDepthwise;
}

template <typename Convolution>
Layer layer_of(Lowering& lowering, ValueId value, ValueId input, const Convolution& convolution) {
  const Slides& slides = convolution.slides;
  const Packing& packing = convolution.packing;
  const ImageSize size(lowering.shape(value));
  const bool is_channelwise = is_depthwise(packing);
  const bool transforms_bytes = packing.use == Packing::Use::kByteProduct && packing.scratch_floats() > 0 &&
                                slides.y.size == 3 && slides.y.stride == 1;
  Layer layer = {
      .input = input,
      .result = convolution.fusion.result(),
      .y = slides.y,
      .is_channelwise = is_channelwise,
      .slices = packing.groups > 1 ? kernels::Panels{size.channels, 1, packing.panels.columns}
                                   : packing.kernels->panels(size.channels),
      // Narrow weights cost as much to expand or transform for each band as others do to fetch from afar.
      .weight_floats = packing.narrow.bits != 0 || transforms_bytes ? INT32_MAX : packing.floats(),
      .work = lowering.flops(value) / 2 * (packing.use == Packing::Use::kByteProduct ? kWorkPerByteProduct : 1),
      .needs = {concat(packing.takes_bytes() ? "int8 " : "", is_channelwise ? "depthwise " : "conv ", slides.y.size,
                       "x", slides.x.size, "/", slides.x.stride, " ", lowering.shape(value), packing.remark()),
                {convolution.weights},
                lowering.flops(value),
                packing.scratch_floats()}};
  convolution.fusion.describe(layer.needs);
  if (is_channelwise) {
    if (packing.takes_bytes()) {
      layer.needs.scratch_floats = kernels::byte_depthwise_scratch(slides.y, slides.x, size.width);
      layer.grain = packing.panels.lanes;
    }
    layer.run = [convolution](const Frame& frame, const Band& band) { convolution.run_depthwise(frame, band); };
  } else if (slides.is_one_pixel() && (!packing.takes_bytes() || packing.channels % 4 == 0)) {
    layer.run = [convolution](const Frame& frame, const Band& band) { run_in_place(convolution, frame, band); };
    layer.is_pixelwise = slides.y.stride == 1 && slides.x.stride == 1;
    if (!layer.is_pixelwise || packing.groups > 1) return layer;
    layer.emit_as_product = [convolution, value](Lowering& later, const View& rows, const Layout& layout) {
      emit_product(later, value, rows, {convolution.weights, convolution.packing}, convolution.fusion, layout);
    };
  } else {
    const int64_t channel_step =
        lowering.is_ready(input) && lowering.shape(input)[1] > 1 ? lowering.view(input).strides[1] : 1;
    const Staging staging(slides, packing, ImageSize(lowering.shape(input)), size.width, channel_step);
    layer.reads_any_layout = true;
    // A last run of bytes is read to the end of its word.
    layer.scratch_per_input_row = packing.takes_bytes() ? ceil_div(staging.row_length(), 4) + 1 : staging.row_length();
    layer.run = [convolution, staging](const Frame& frame, const Band& band) {
      run_staged(convolution, staging, frame, band);
    };
  }
  return layer;
}

}  // namespace

std::optional<Layer> convolution_layer(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const auto* conv = node.op.as<Conv>();
  if (conv == nullptr || !lowering.is_ready(node.operands[1])) return std::nullopt;
  const std::optional<Packing> packing = Packing::of_sized(lowering.kernels(), lowering.graph(), node);
  if (!packing || packing->use == Packing::Use::kWinograd) return std::nullopt;
  const ValueId input = node.operands[0];
  const Slides slides(conv->window, lowering.shape(input));
  if (packing->use == Packing::Use::kDepthwise
          ? slides.y.size > kernels::kMaxStencilHeight
          : is_too_sparse(slides, ImageSize(lowering.shape(input)), ImageSize(node.type.shape))) {
    return std::nullopt;
  }
  const Layout layout = pixels_by_channels(node.type.shape.rank());
  const auto [weights, packed] = lowering.packed(node.operands[1], *packing);
  if (const std::optional<ByteSource> source = byte_source(lowering.graph(), input); source && packed.takes_bytes()) {
    return layer_of(lowering, value, source->bytes,
                    ByteConvolution{slides, packed, weights, ByteFusion(lowering, value, *source, 1, layout)});
  }
  Fusion fusion(value, 1, is_depthwise(packed) ? std::nullopt : std::optional(layout));
  return layer_of(lowering, value, input, FloatConvolution{slides, packed, weights, fusion.extend(lowering)});
}

}  // namespace sporeling
