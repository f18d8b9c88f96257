#include "runtime/packing.h"

#include <algorithm>
#include <tuple>

#include "base/integers.h"
#include "ir/ops/products.h"
#include "ir/ops/recur.h"
#include "ir/ops/spatial.h"
#include "kernels/copy.h"

namespace sporeling {
namespace {

/// Calls `body(shape, source offset, source strides, packed offset, packed strides)` for blocks that cover the weights.
template <typename Body>
void for_each_block(const Packing& packing, const Body& body) {
  const kernels::Panels& panels = packing.panels;
  // A convolution's filters are long streams, and the prefetcher follows only so many at once.
  const int64_t block_width = packing.taps > 1 && packing.channels > 1 ? kernels::kLineFloats : panels.columns;
  for (int64_t group = 0; group < packing.groups; ++group) {
    for (int64_t panel = 0; panel < panels.count(); ++panel) {
      const kernels::Range columns = panels.columns_of({panel, panel + 1});
      const int64_t pitch = panels.pitch(panel);
      const int64_t start = group * packing.group_floats() + columns.begin * packing.depth();
      for (int64_t column = columns.begin; column < columns.end; column += block_width) {
        body(Shape{packing.taps, packing.channels, std::min(block_width, columns.end - column)},
             (group * panels.columns + column) * packing.column_stride,
             Dims{1, packing.channel_stride, packing.column_stride}, start + column - columns.begin,
             Dims{packing.channels * pitch, pitch, 1});
      }
    }
  }
}

bool is_cheaper_by_winograd(const Conv& conv, const Shape& filters) {
  const auto is_plain = [](const WindowAxis& axis) { return axis.size == 3 && axis.stride == 1 && axis.dilation == 1; };
  const std::vector<WindowAxis>& axes = conv.window.axes;
  if (conv.groups != 1 || axes.size() != 2 || !std::all_of(axes.begin(), axes.end(), is_plain)) return false;
  // In multiply-adds, for a tile of 16 pixels. A transform is for one channel, and a narrow result wastes lanes.
  constexpr double kTransform = 500;
  const auto inputs = static_cast<double>(filters[1]);
  const auto outputs = static_cast<double>(std::max(filters[0], kernels::kLineFloats));
  return 36 * inputs * outputs + kTransform * (inputs + outputs) < 16 * 9 * inputs * outputs;
}

std::optional<Packing> of_filters(const kernels::Kernels& kernels, const Conv& conv, const Shape& shape,
                                  bool may_use_winograd) {
  if (shape.rank() != 3 && shape.rank() != 4) return std::nullopt;
  const int64_t taps = element_count(shape.slice(2, shape.rank()));
  if (may_use_winograd && is_cheaper_by_winograd(conv, shape)) {
    Packing packing = Packing::of_matrix(kernels, shape[1] * taps, shape[0], 1, shape[1] * taps);
    packing.kernels = &kernels;
    packing.panels = {shape[0], kernels.lanes, kernels.lanes};
    packing.use = Packing::Use::kWinograd;
    return packing;
  }
  const bool is_depthwise = shape[1] == 1 && shape[0] == conv.groups && conv.groups > 1;
  const int64_t groups = is_depthwise ? 1 : conv.groups;
  Packing packing = Packing::of_matrix(kernels, shape[1], shape[0] / groups, taps, shape[1] * taps);
  packing.groups = groups;
  packing.taps = taps;
  if (is_depthwise) {
    packing.kernels = shape[0] < kernels.lanes ? packing.kernels : &kernels;
    packing.panels = {shape[0], packing.kernels->lanes, round_up(shape[0], packing.kernels->lanes)};
    packing.use = Packing::Use::kDepthwise;
  }
  return packing;
}

}  // namespace

Packing Packing::of_matrix(const kernels::Kernels& kernels, int64_t depth, int64_t columns, int64_t depth_stride,
                           int64_t column_stride) {
  const kernels::Kernels& chosen = kernels.for_columns(columns);
  return {.kernels = &chosen,
          .panels = chosen.panels(columns),
          .channels = depth,
          .channel_stride = depth_stride,
          .column_stride = column_stride};
}

std::optional<Packing> Packing::of_weights(const kernels::Kernels& kernels, const Graph& graph, const Node& node) {
  const auto* conv = node.op.as<Conv>();
  const auto* product = node.op.as<MatMul>();
  if ((conv == nullptr && product == nullptr && node.op.as<Recur>() == nullptr) || node.type.dtype != DType::kF32)
    return std::nullopt;
  const Shape& shape = graph[node.operands[1]].type.shape;
  if (shape.contains(0)) return std::nullopt;
  if (conv != nullptr) return of_filters(kernels, *conv, shape, true);

  const int64_t rows = shape[shape.rank() - 2];
  const int64_t columns = shape.back();
  if (element_count(shape) != rows * columns) return std::nullopt;
  return product == nullptr || product->transpose_b ? of_matrix(kernels, columns, rows, 1, columns)
                                                    : of_matrix(kernels, rows, columns, columns, 1);
}

std::optional<Packing> Packing::of_sized(const kernels::Kernels& kernels, const Graph& graph, const Node& node) {
  constexpr int64_t kFewPixels = 32;
  constexpr int64_t kSmallFilters = 256 << 10;
  const std::optional<Packing> usual = of_weights(kernels, graph, node);
  if (!usual || usual->use != Use::kWinograd || usual->floats() > kSmallFilters ||
      element_count(node.type.shape) / node.type.shape[1] > kFewPixels) {
    return usual;
  }
  return of_filters(kernels, *node.op.as<Conv>(), graph[node.operands[1]].type.shape, false);
}

void Packing::pack(const void* source, float* packed) const {
  if (panels.padded_columns() != panels.columns) {
    const int64_t last_panel_floats = panels.pitch(panels.count() - 1) * depth();
    for (int64_t group = 1; group <= groups; ++group) {
      std::fill_n(packed + group * group_floats() - last_panel_floats, last_panel_floats, 0.0F);
    }
  }
  for_each_block(
      *this, [&](const Shape& shape, int64_t from, const Dims& from_strides, int64_t to, const Dims& to_strides) {
        const auto* start = static_cast<const std::byte*>(source) + from * static_cast<int64_t>(sizeof(float));
        kernels::StridedCopy(sizeof(float), shape, from_strides, to_strides).run(start, packed + to);
      });
}

void Packing::unpack(const float* packed, void* source) const {
  for_each_block(*this,
                 [&](const Shape& shape, int64_t to, const Dims& to_strides, int64_t from, const Dims& from_strides) {
                   kernels::StridedCopy(sizeof(float), shape, from_strides, to_strides)
                       .run(packed + from, static_cast<float*>(source) + to);
                 });
}

std::optional<Packing> Packing::reduced() const {
  constexpr int64_t kLeastSize = 32;  // Below this, rounding the other side costs what the multiplies save.
  if (kernels->reduced == nullptr || use != Use::kProduct || std::min(depth(), panels.columns) < kLeastSize) {
    return std::nullopt;
  }
  Packing result = *this;
  result.is_reduced = true;
  return result;
}

void Packing::pack_reduced(const void* source, float* packed) const {
  Packing whole = *this;
  whole.is_reduced = false;
  const Tensor floats({DType::kF32, {whole.floats()}});
  whole.pack(source, floats.elements<float>().data());
  const float* from = floats.elements<float>().data();
  for (int64_t i = 0; i < groups * panels.count(); ++i) {
    const int64_t pitch = panels.pitch(i % panels.count());
    kernels->reduced->pair_rows(from, depth(), pitch, packed);
    from += depth() * pitch;
    packed += packed_rows() * pitch;
  }
}

void Packing::multiply(kernels::Product product, const float* packed, int64_t group, int64_t column,
                       float* scratch) const {
  product.b = packed + group * group_floats() + column * packed_rows();
  is_reduced ? kernels->reduced->multiply(product, scratch) : kernels->multiply(product);
}

bool Packing::is_like(const Packing& other) const {
  const auto fields = [](const Packing& p) {
    return std::tuple(p.kernels, p.panels.columns, p.panels.width, p.groups, p.taps, p.channels, p.channel_stride,
                      p.column_stride);
  };
  return fields(*this) == fields(other);
}

}  // namespace sporeling
