#include "runtime/quantized_packing.h"

#include <algorithm>
#include <vector>

#include "base/integers.h"
#include "ir/elements.h"
#include "ir/ops/products.h"
#include "ir/ops/quantization.h"
#include "ir/ops/spatial.h"
#include "ir/quantized_constant.h"
#include "passes/term.h"
#include "runtime/byte_source.h"

namespace sporeling {

namespace {

using Use = Packing::Use;

/// Fewer weights are faster as floats, and take next to no memory.
constexpr int64_t kLeastNarrow = 4096;
constexpr int64_t kNowhere = -1;

/// With the strides of the integers, if they are at most bytes and the taps can be walked as one axis.
std::optional<Packing> of_form(Packing packing, const Graph& graph, const Node& node) {
  const Shape& shape = graph[Packing::weights_of(node)].type.shape;
  const QuantizedForm& form = *graph[Packing::weights_of(node)].value->quantized();
  const int last = shape.rank() - 1;
  if (form.bits > 8 || size_of(form.elements->type().dtype) != 1) return std::nullopt;
  if (const auto* product = node.op.as<MatMul>()) {
    packing.column_axis = product->transpose_b ? last - 1 : last;
    packing.channel_stride = form.strides[product->transpose_b ? last : last - 1];
  } else if (node.op.as<Conv>() == nullptr) {
    packing.channel_stride = form.strides[1];
  } else {
    const bool has_both = last == 3 && shape[2] > 1 && shape[3] > 1;
    if (has_both && form.strides[2] != shape[3] * form.strides[3]) return std::nullopt;
    packing.channels = shape[1];
    packing.taps = element_count(shape.slice(2, shape.rank()));
    packing.channel_stride = form.strides[1];
    packing.tap_stride = form.strides[shape[last] > 1 ? last : 2];
  }
  packing.column_stride = form.strides[packing.column_axis];
  return packing;
}

/// The scales that each column has.
int64_t count_blocks(const Packing& packing, const QuantizedForm& form) {
  return form.scales.count() / form.scales.shape()[packing.column_axis];
}

/// What is added to an element to make its field. Narrow fields have no sign, and bytes have one.
int32_t shift_of(const Packing& packing, DType dtype) {
  if (packing.takes_bytes()) return dtype == DType::kU8 ? -128 : 0;
  return is_signed_integer(dtype) ? 1 << (packing.narrow.bits - 1) : 0;
}

/// For each field of a column, where its element is from the column's first.
std::vector<int64_t> places_of(const Packing& packing) {
  const auto place = [&](int64_t tap, int64_t channel) {
    return tap * packing.tap_stride + channel * packing.channel_stride;
  };
  const int64_t fields =
      packing.takes_bytes() ? 4 * byte_words(packing) : packing.narrow.word_rows() * 32 / packing.narrow.bits;
  std::vector<int64_t> places(fields, kNowhere);
  const int64_t width = packing.taps_per_run;
  for (int64_t tap = 0; tap < packing.taps; ++tap) {
    for (int64_t channel = 0; channel < packing.channels; ++channel) {
      const int64_t y = tap / width;
      const int64_t x = tap % width;
      int64_t field = tap * packing.channels + channel;
      if (packing.use == Use::kWinograd) field = channel * packing.taps + tap;
      if (packing.use == Use::kByteProduct)
        field = y * round_up(width * packing.channels, 4) + x * packing.channels + channel;
      if (packing.use == Use::kByteDepthwise) field = (y / 4 * width + x) * 4 + y % 4;
      places[field] = place(tap, channel);
    }
  }
  return places;
}

/// Some columns whose words lie side by side.
struct Sheet {
  int64_t start;  ///< Of the words.
  int64_t pitch;
  kernels::Range columns;  ///< Among those of all groups.
};

std::vector<Sheet> sheets_of(const Packing& packing) {
  kernels::Panels panels = packing.panels;
  if (!packing.takes_bytes()) panels.width = panels.lanes;
  std::vector<Sheet> sheets;
  for (int64_t group = 0; group < packing.groups; ++group) {
    for (int64_t panel = 0; panel < panels.count(); ++panel) {
      const auto [begin, end] = panels.columns_of({panel, panel + 1});
      const int64_t first = group * panels.columns;
      sheets.push_back({group * packing.group_floats() + begin * packing.packed_rows(),
                        panels.pitch(panel),
                        {first + begin, first + end}});
    }
  }
  return sheets;
}

template <int kBits>
void pack_fields(const Packing& packing, const uint8_t* elements, uint8_t shift, uint32_t* packed) {
  constexpr int kFields = 32 / kBits;
  const std::vector<int64_t> places = places_of(packing);
  const int64_t step = packing.column_stride;
  for (const auto& [start, pitch, columns] : sheets_of(packing)) {
    uint32_t* row = packed + start;
    for (size_t first = 0; first < places.size(); first += kFields, row += pitch) {
      for (int field = 0; field < kFields; ++field) {
        if (places[first + field] == kNowhere) continue;
        const uint8_t* from = elements + columns.begin * step + places[first + field];
        for (int64_t i = 0, count = columns.size(); i < count; ++i)
          row[i] |= uint32_t{static_cast<uint8_t>(from[i * step] + shift)} << field * kBits;
      }
    }
  }
}

/// The scale and the zero point of each column's blocks.
class Scales {
 public:
  Scales(const Packing& packing, const Constant& weights)
      : form_(*weights.quantized()),
        shift_(shift_of(packing, form_.zero_points.dtype())),
        sharing_(weights.type().shape[packing.column_axis] / form_.scales.shape()[packing.column_axis]),
        is_column_last_(packing.column_axis == form_.strides.rank() - 1),
        blocks_(count_blocks(packing, form_)),
        lists_(form_.scales.count() / blocks_) {}

  float scale(int64_t column, int64_t block = 0) const {
    return static_cast<float>(load<double>(form_.scales, place(column, block)));
  }
  int32_t zero_point(int64_t column, int64_t block = 0) const {
    return static_cast<int32_t>(load<int64_t>(form_.zero_points, place(column, block))) + shift_;
  }

 private:
  int64_t place(int64_t column, int64_t block) const {
    return is_column_last_ ? block * lists_ + column / sharing_ : column / sharing_ * blocks_ + block;
  }

  const QuantizedForm& form_;
  int32_t shift_;
  int64_t sharing_;
  bool is_column_last_;
  int64_t blocks_;
  int64_t lists_;
};

void add_narrow_scales(const Packing& packing, const Scales& scales, float* packed) {
  const kernels::Narrow& narrow = packing.narrow;
  for (const auto& [start, pitch, columns] : sheets_of(packing)) {
    float* floats = packed + start + narrow.word_rows() * pitch;
    auto* bytes = reinterpret_cast<uint8_t*>(floats + narrow.blocks() * pitch);
    for (int64_t block = 0; block < narrow.blocks(); ++block) {
      for (int64_t i = 0; i < columns.size(); ++i) {
        floats[block * pitch + i] = scales.scale(columns.begin + i, block);
        bytes[block * pitch + i] = scales.zero_point(columns.begin + i, block);
      }
    }
  }
}

void add_byte_lists(const Packing& packing, const Scales& scales, float* packed) {
  const ByteLayout layout(packing);
  auto* words = reinterpret_cast<int32_t*>(packed);
  for (const auto& [start, pitch, columns] : sheets_of(packing)) {
    int32_t* totals = words + layout.totals + columns.begin;
    for (int64_t row = 0; row < layout.words; ++row) {
      const auto* bytes = reinterpret_cast<const int8_t*>(words + start + row * pitch);
      for (int64_t i = 0; i < columns.size(); ++i, bytes += 4) totals[i] += bytes[0] + bytes[1] + bytes[2] + bytes[3];
    }
    for (int64_t column = columns.begin; column < columns.end; ++column) {
      packed[layout.scales + column] = scales.scale(column);
      words[layout.totals + column] -= scales.zero_point(column) * static_cast<int32_t>(packing.depth());
      if (packing.has_zero_points) words[layout.zero_points + column] = scales.zero_point(column);
    }
  }
  const std::vector<int64_t> places = packing.has_zero_points ? places_of(packing) : std::vector<int64_t>();
  const int64_t lanes = packing.panels.lanes;
  for (int64_t i = 0; i < std::ssize(places) * lanes; ++i) {
    const int64_t field = i / lanes;
    words[layout.ones + field / 4 * lanes + i % lanes] |= (places[field] != kNowhere ? 1 : 0) << field % 4 * 8;
  }
}

}  // namespace

std::optional<Packing> for_bytes(Packing packing, const kernels::Kernels& kernels, const Graph& graph,
                                 const Node& node) {
  const std::optional<ByteSource> source = byte_source(graph, node.operands[0]);
  const std::optional<Packing> strided = source ? of_form(packing, graph, node) : std::nullopt;
  if (!source || !strided) return std::nullopt;
  packing = *strided;
  const QuantizedForm& form = *graph[Packing::weights_of(node)].value->quantized();
  const auto* conv = node.op.as<Conv>();
  const bool is_real = node.type.dtype == DType::kF32;
  if (count_blocks(packing, form) > 1 || packing.depth() > kernels::ByteProduct::kMaxDepth) return std::nullopt;
  if ((conv != nullptr || !is_real) && graph[source->zero_point].type.dtype != DType::kU8) return std::nullopt;
  if (!is_real && (Term(graph, source->scale).number() != 1 ||
                   std::ranges::count(form.scales.elements<int32_t>(), 1) != form.scales.count()))
    return std::nullopt;

  const bool is_depthwise = packing.use == Use::kDepthwise;
  packing.use = is_depthwise ? Use::kByteDepthwise : Use::kByteProduct;
  packing.kernels = &kernels;
  packing.panels = {packing.panels.columns, kernels.lanes, is_depthwise ? kernels.lanes : kernels.panel_width};
  if (conv != nullptr && (is_depthwise || (conv->groups == 1 && conv->window.axes.back().dilation == 1)))
    packing.taps_per_run = conv->window.axes.back().size;
  const auto centre = static_cast<uint8_t>(-shift_of(packing, form.zero_points.dtype()));
  packing.has_zero_points =
      std::ranges::count(form.zero_points.elements<uint8_t>(), centre) != form.zero_points.count();
  return packing;
}

std::optional<Packing> narrowed(Packing packing, const Graph& graph, const Node& node) {
  const std::optional<Packing> strided = of_form(packing, graph, node);
  const Constant& weights = *graph[Packing::weights_of(node)].value;
  if (!strided || packing.use == Use::kDepthwise || element_count(weights.type().shape) < kLeastNarrow)
    return std::nullopt;
  packing = *strided;
  const int64_t blocks = count_blocks(packing, *weights.quantized());
  packing.narrow = {weights.quantized()->bits <= 4 ? 4 : 8, packing.depth(), packing.depth() / blocks};
  if (blocks > 1 && (packing.taps > 1 || packing.narrow.block * packing.narrow.bits % 32 != 0)) return std::nullopt;
  return packing;
}

int64_t byte_words(const Packing& packing) {
  const int64_t runs = packing.taps / packing.taps_per_run;
  if (packing.use == Use::kByteDepthwise) return ceil_div(runs, 4) * packing.taps_per_run;
  return runs * ceil_div(packing.taps_per_run * packing.channels, 4);
}

ByteLayout::ByteLayout(const Packing& packing)
    : words(byte_words(packing)), group_size(packing.group_floats()), scales(packing.groups * group_size) {
  const int64_t list = round_up(packing.groups * packing.panels.columns, kernels::kLineFloats);
  totals = scales + list;
  zero_points = totals + list;
  ones = zero_points + (packing.has_zero_points ? list : 0);
  size = ones + (packing.has_zero_points ? words * packing.panels.lanes : 0);
}

kernels::ByteWeights ByteLayout::in(const float* packed, int64_t group, int64_t column) const {
  const auto* integers = reinterpret_cast<const int32_t*>(packed);
  return {integers + group * group_size + column * words, packed + scales, integers + totals,
          size > ones ? integers + zero_points : nullptr, size > ones ? integers + ones : nullptr};
}

void pack_quantized(const Packing& packing, const Constant& weights, float* packed) {
  const Constant& elements = *weights.quantized()->elements;
  std::fill_n(packed, packing.floats(), 0.0F);
  elements.read([&](const std::byte* bytes) {
    (packing.narrow.bits == 4 ? pack_fields<4> : pack_fields<8>)(packing, reinterpret_cast<const uint8_t*>(bytes),
                                                                 shift_of(packing, elements.type().dtype),
                                                                 reinterpret_cast<uint32_t*>(packed));
  });
  (packing.takes_bytes() ? add_byte_lists : add_narrow_scales)(packing, Scales(packing, weights), packed);
}

void expand_column(const Packing& packing, const float* packed, int64_t column, float* floats) {
  const kernels::Narrow& narrow = packing.narrow;
  const int64_t lanes = packing.panels.lanes;
  const int64_t lane = column % lanes;
  const float* first = packed + (column - lane) * narrow.words();
  const float* scales = first + narrow.word_rows() * lanes;
  const auto* zero_points = reinterpret_cast<const uint8_t*>(scales + narrow.blocks() * lanes);
  const uint32_t* words = reinterpret_cast<const uint32_t*>(first) + lane;
  const uint32_t mask = (1 << narrow.bits) - 1;
  size_t bit = 0;
  for (int64_t at = lane; at < narrow.blocks() * lanes; at += lanes) {
    for (int64_t i = 0; i < narrow.block; ++i, bit += narrow.bits)
      *floats++ =
          static_cast<float>(static_cast<int32_t>(words[bit / 32 * lanes] >> bit % 32 & mask) - zero_points[at]) *
          scales[at];
  }
}

void unpack_quantized(const Packing& packing, const float* packed, const Tensor& elements) {
  const int bits = packing.narrow.bits == 4 ? 4 : 8;
  const int32_t shift = shift_of(packing, elements.dtype());
  const std::vector<int64_t> places = places_of(packing);
  const std::span<uint8_t> bytes = elements.elements<uint8_t>();
  for (const auto& [start, pitch, columns] : sheets_of(packing)) {
    for (int64_t field = 0; field < std::ssize(places); ++field) {
      const uint32_t* row = reinterpret_cast<const uint32_t*>(packed) + start + field * bits / 32 * pitch;
      for (int64_t i = 0; i < columns.size() && places[field] != kNowhere; ++i)
        bytes[(columns.begin + i) * packing.column_stride + places[field]] =
            (row[i] >> field * bits % 32 & ((1 << bits) - 1)) - shift;
    }
  }
}

}  // namespace sporeling
