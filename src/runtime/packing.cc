#include "runtime/packing.h"

#include <algorithm>
#include <tuple>

#include "base/integers.h"
#include "ir/ops/gather.h"
#include "ir/ops/products.h"
#include "ir/ops/recur.h"
#include "ir/ops/spatial.h"
#include "kernels/copy.h"
#include "runtime/quantized_packing.h"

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

void pack_reduced(const Packing& packing, const void* source, float* packed) {
  Packing whole = packing;
  whole.is_reduced = false;
  const Tensor floats({DType::kF32, {whole.floats()}});
  whole.pack(source, floats.elements<float>().data());
  const float* from = floats.elements<float>().data();
  const kernels::Panels& panels = packing.panels;
  for (int64_t i = 0; i < packing.groups * panels.count(); ++i) {
    const int64_t pitch = panels.pitch(i % panels.count());
    packing.kernels->reduced->pair_rows(from, packing.depth(), pitch, packed);
    from += packing.depth() * pitch;
    packed += packing.packed_rows() * pitch;
  }
}

std::optional<Packing> of_floats(const kernels::Kernels& kernels, const Shape& shape, const Op& op,
                                 bool may_use_winograd) {
  if (const auto* conv = op.as<Conv>()) return of_filters(kernels, *conv, shape, may_use_winograd);
  const int64_t rows = shape[shape.rank() - 2];
  const int64_t columns = shape.back();
  if (element_count(shape) != rows * columns) return std::nullopt;
  return op.as<MatMul>() == nullptr || op.as<MatMul>()->transpose_b
             ? Packing::of_matrix(kernels, columns, rows, 1, columns)
             : Packing::of_matrix(kernels, rows, columns, columns, 1);
}

std::optional<Packing> of_node(const kernels::Kernels& kernels, const Graph& graph, const Node& node,
                               bool may_use_winograd) {
  if (const auto* gather = node.op.as<Gather>()) {
    const Node& table = graph[node.operands[0]];
    const Shape& shape = table.type.shape;
    if (gather->axis != 0 || !table.is_constant() || table.value->quantized() == nullptr ||
        table.type.dtype != DType::kF32 || shape.rank() != 2)
      return std::nullopt;
    return narrowed(Packing::of_matrix(kernels, shape[1], shape[0], 1, shape[1]), graph, node);
  }
  const bool recurs = node.op.as<Recur>() != nullptr;
  if (node.op.as<Conv>() == nullptr && node.op.as<MatMul>() == nullptr && !recurs) return std::nullopt;
  const Node& weights = graph[node.operands[1]];
  if (weights.type.shape.contains(0)) return std::nullopt;
  const bool is_quantized = weights.is_constant() && weights.value->quantized() != nullptr && !recurs;
  if (is_quantized) {
    const std::optional<Packing> plain = of_floats(kernels, weights.type.shape, node.op, false);
    if (const auto packing = plain ? for_bytes(*plain, kernels, graph, node) : std::nullopt) return packing;
  }
  if (node.type.dtype != DType::kF32) return std::nullopt;
  const std::optional<Packing> packing = of_floats(kernels, weights.type.shape, node.op, may_use_winograd);
  return packing && is_quantized ? narrowed(*packing, graph, node).value_or(*packing) : packing;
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

ValueId Packing::weights_of(const Node& node) {
  return node.operands.size() < 2 ? kNoValue : node.operands[node.op.as<Gather>() != nullptr ? 0 : 1];
}

std::optional<Packing> Packing::of_weights(const kernels::Kernels& kernels, const Graph& graph, const Node& node) {
  return of_node(kernels, graph, node, true);
}

std::optional<Packing> Packing::of_sized(const kernels::Kernels& kernels, const Graph& graph, const Node& node) {
  constexpr int64_t kFewPixels = 32;
  constexpr int64_t kSmallFilters = 256 << 10;
  const std::optional<Packing> usual = of_weights(kernels, graph, node);
  if (!usual || usual->use != Use::kWinograd || usual->depth() * usual->panels.padded_columns() > kSmallFilters ||
      element_count(node.type.shape) / node.type.shape[1] > kFewPixels) {
    return usual;
  }
  return of_node(kernels, graph, node, false);
}

int64_t Packing::packed_rows() const {
  if (takes_bytes()) return byte_words(*this);
  return narrow.bits != 0 ? narrow.words() : is_reduced ? (depth() + 1) / 2 : depth();
}

int64_t Packing::floats() const { return takes_bytes() ? ByteLayout(*this).size : groups * group_floats(); }

int64_t Packing::scratch_floats() const {
  if (use == Use::kByteProduct) return kernels->dot->scratch(4 * packed_rows());
  return narrow.bits != 0 ? kernels::kNarrowScratch : is_reduced ? kernels->reduced->scratch(depth()) : 0;
}

void Packing::pack(const Constant& weights, float* packed) const {
  if (is_quantized()) return pack_quantized(*this, weights, packed);
  weights.read(
      [&](const std::byte* elements) { is_reduced ? pack_reduced(*this, elements, packed) : pack(elements, packed); });
}

void Packing::stand_behind(Constant& weights, const std::shared_ptr<const float>& packed) const {
  if (is_reduced) return;
  weights.replace([type = weights.type(), packing = *this, packed] {
    Tensor tensor(type);
    packing.is_quantized() ? unpack_quantized(packing, packed.get(), tensor)
                           : packing.unpack(packed.get(), tensor.bytes());
    return tensor;
  });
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
  if (kernels->reduced == nullptr || is_quantized() || use != Use::kProduct ||
      std::min(depth(), panels.columns) < kLeastSize) {
    return std::nullopt;
  }
  Packing result = *this;
  result.is_reduced = true;
  return result;
}

void Packing::multiply(kernels::Product product, const float* packed, int64_t group, int64_t column,
                       float* scratch) const {
  product.b = packed + group * group_floats() + column * packed_rows();
  if (narrow.bits != 0) return kernels->multiply_narrow(product, narrow, scratch);
  is_reduced ? kernels->reduced->multiply(product, scratch) : kernels->multiply(product);
}

bool Packing::is_like(const Packing& other) const {
  const auto fields = [](const Packing& p) {
    return std::tuple(p.kernels, p.panels.columns, p.panels.width, p.groups, p.taps, p.channels, p.channel_stride,
                      p.column_stride, p.use, p.narrow.bits, p.taps_per_run);
  };
  return fields(*this) == fields(other);
}

}  // namespace sporeling
