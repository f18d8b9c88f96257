#include "quantize/layers.h"

#include <algorithm>
#include <numeric>

#include "formats/writing/patterns.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/gather.h"
#include "ir/ops/overlap.h"
#include "ir/ops/products.h"
#include "ir/ops/recur.h"
#include "ir/ops/spatial.h"
#include "ir/quantized_constant.h"

namespace sporeling::quantize {

namespace {

/// With fewer weights to a channel, its scale costs what they save. That only pays if the layer then runs in integers.
constexpr int64_t kLeastDepth = 16;

/// A writer rebuilds the weights of a transposed convolution or a recurrent layer from their floats.
bool belongs_to_larger_layer(const Graph& graph, const Patterns& patterns, ValueId value) {
  constexpr int kFarthest = 4;
  for (int steps = 0; steps < kFarthest && (value = patterns.sole_user(value)) != kNoValue; ++steps) {
    const Op& op = graph[value].op;
    if (op.as<Overlap>() != nullptr || op.as<Recur>() != nullptr) return true;
    if (op.as<Conv>() != nullptr || op.as<MatMul>() != nullptr) break;
  }
  return false;
}

std::optional<Layer> layer_at(const Graph& graph, const Patterns& patterns, ValueId value) {
  const Node& node = graph[value];
  const auto* product = node.op.as<MatMul>();
  const auto* gather = node.op.as<Gather>();
  if (node.op.as<Conv>() == nullptr && product == nullptr && (gather == nullptr || gather->axis != 0))
    return std::nullopt;
  const Node& weights = graph[node.operands[gather != nullptr ? 0 : 1]];
  if (!weights.is_constant() || weights.type.dtype != DType::kF32 || weights.value->quantized() != nullptr ||
      weights.type.shape.contains(0) || ((product != nullptr || gather != nullptr) && weights.type.shape.rank() != 2) ||
      (gather == nullptr && belongs_to_larger_layer(graph, patterns, value))) {
    return std::nullopt;
  }
  Layer layer = {.value = value, .last = value, .source = weights.value, .rows = weights.value};
  if (gather != nullptr) {
    layer.kind = Layer::Kind::kTable;
  } else if (product != nullptr) {
    const int rank = node.type.shape.rank();
    layer.kind = Layer::Kind::kProduct;
    layer.bias = patterns.take_constant(layer.last, BinaryKind::kAdd, rank - 1, rank);
    layer.is_transposed = !product->transpose_b;
    if (layer.is_transposed) layer.rows = transposed(*layer.rows, {1, 0});
  } else {
    const Patterns::Filters filters = patterns.take_filters(layer.last);
    layer.rows = filters.weights;
    layer.bias = filters.bias;
  }
  return layer;
}

void take_out_mean_row(Layer& layer) {
  constexpr int64_t kLeastRows = 256;
  constexpr double kLeastShare = 0.1;  // Of the sum of the squares.
  const Tensor rows = layer.rows->tensor();
  const int64_t count = rows.shape()[0];
  if (count < kLeastRows) return;
  const std::span<const float> weights = rows.elements<const float>();
  std::vector<double> sums(rows.shape()[1]);
  double squares = 0;
  for (const float* weight = weights.data(); weight != weights.data() + weights.size();) {
    for (double& sum : sums) {
      sum += *weight;
      squares += double{*weight} * *weight;
      ++weight;
    }
  }
  if (std::inner_product(sums.begin(), sums.end(), sums.begin(), 0.0) <=
      kLeastShare * squares * static_cast<double>(count))
    return;
  const Tensor mean({DType::kF32, {std::ssize(sums)}});
  std::ranges::transform(sums, mean.elements<float>().begin(),
                         [&](double sum) { return sum / static_cast<double>(count); });
  // A row that is far smaller than the mean would get coarser steps.
  const auto norm_of = [](std::span<const float> row) {
    return std::inner_product(row.begin(), row.end(), row.begin(), 0.0);
  };
  const double least_norm = norm_of(mean.elements<const float>()) / 4;
  int64_t small_rows = 0;
  for (int64_t row = 0; row < count; ++row)
    small_rows += norm_of(weights.subspan(row * sums.size(), sums.size())) < least_norm ? 1 : 0;
  if (small_rows > count / 100) return;
  layer.mean_row = std::make_shared<Constant>(mean);
  layer.rows = std::make_shared<Constant>(result_of(Binary{BinaryKind::kSub}, std::array{rows, mean}));
}

/// Once their mean is gone, the columns that meet the largest activations may be far smaller than a step.
void even_out_columns(Layer& layer) {
  const Tensor rows = layer.rows->tensor();
  const Tensor scales({DType::kF32, {rows.shape()[1]}});
  std::ranges::fill(scales.elements<float>(), 1e-20F);
  const std::span<const float> weights = rows.elements<const float>();
  for (const float* weight = weights.data(); weight != weights.data() + weights.size();) {
    for (float& scale : scales.elements<float>()) scale = std::max(scale, std::abs(*weight++));
  }
  layer.column_scales = std::make_shared<Constant>(scales);
  layer.rows = std::make_shared<Constant>(result_of(Binary{BinaryKind::kDiv}, std::array{rows, scales}));
}

/// A node that has no name goes by that of its result.
std::string name_of(const Origin& origin) {
  return origin.name.empty() && !origin.outputs.empty() ? origin.outputs[0].name : origin.name;
}

bool is_worthwhile(const Layer& layer, const Settings& settings) {
  const Tensor rows = layer.rows->tensor();
  const int64_t channels = rows.shape()[0];
  const bool gains_speed = settings.mode == Mode::kFull && layer.kind != Layer::Kind::kTable;
  return rows.count() >= settings.least_weights &&
         (layer.kind != Layer::Kind::kConvolution || channels >= settings.least_channels) &&
         (gains_speed || rows.count() / channels >= kLeastDepth) &&
         std::ranges::all_of(rows.elements<float>(), [](float x) { return std::abs(x) < 1e30F; });
}

}  // namespace

std::vector<Layer> find_layers(const Graph& graph, const Settings& settings) {
  for (const std::string& name : settings.skipped) {
    if (std::ranges::count(*graph.origins, name, name_of) == 0)
      fail(Fault::kInvalidArgument, "the model has no node named '", name, "'");
  }
  const Patterns patterns(graph);
  std::vector<Layer> layers;
  for (ValueId value = 0; value < std::ssize(graph.nodes); ++value) {
    std::optional<Layer> layer = layer_at(graph, patterns, value);
    if (!layer || !is_worthwhile(*layer, settings)) continue;
    if (graph[value].origin != kNoOrigin) layer->name = name_of((*graph.origins)[graph[value].origin]);
    if (std::ranges::count(settings.skipped, layer->name) > 0) continue;
    if (layer->kind != Layer::Kind::kConvolution && settings.mode != Mode::kFull) take_out_mean_row(*layer);
    if (layer->mean_row && settings.mode == Mode::kWeight) even_out_columns(*layer);
    layers.push_back(std::move(*layer));
  }
  return layers;
}

}  // namespace sporeling::quantize
