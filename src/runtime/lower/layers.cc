#include <utility>
#include <vector>

#include "ir/ops/spatial.h"
#include "runtime/lower/chain.h"
#include "runtime/lower/lower.h"
#include "runtime/lower/product.h"

namespace sporeling {
namespace {

std::optional<Layer> layer_at(Lowering& lowering, ValueId value) {
  if (auto layer = convolution_layer(lowering, value)) return layer;
  if (auto layer = pool_layer(lowering, value)) return layer;
  return scaling_layer(lowering, value);
}

/// Whether `next`, which alone reads the result of `layers`, is better run with them than after them.
bool should_join(const Lowering& lowering, const std::vector<Layer>& layers, ValueId next) {
  const Node& node = lowering[next];
  const auto* conv = node.op.as<Conv>();
  if (conv == nullptr && node.op.as<Pool>() == nullptr) return false;
  if (layers.size() == Chain::kMaxLayers || node.operands[0] != layers.back().result || node.type.shape.contains(0)) {
    return false;
  }
  const ImageSize between(lowering.shape(layers.back().result));
  const bool is_channelwise =
      conv == nullptr || (conv->groups == between.channels && node.type.shape[1] == between.channels);
  if (is_channelwise || (layers.size() == 1 && layers[0].is_channelwise && layers[0].is_pixelwise)) return true;
  // Joining costs a halo for each thread and a pass over the weights for each band, which a small tensor does not
  // repay.
  constexpr int64_t kLeastFloats = 64 << 10;
  constexpr int64_t kLeastPixels = 500;
  return between.pixels() * between.channels >= kLeastFloats && between.pixels() >= kLeastPixels;
}

/// The axes batch, channels, height and width.
View as_image(View view) {
  if (view.rank() == 3) {
    view.shape.insert(2, 1);
    view.strides.insert(2, 0);
  }
  return view;
}

}  // namespace

bool lower_layers(Lowering& lowering, ValueId value) {
  std::vector<Layer> layers;
  for (ValueId next = value; next != kNoValue && (layers.empty() || should_join(lowering, layers, next));) {
    std::optional<Layer> layer = layer_at(lowering, next);
    if (!layer) break;
    lowering.absorb(next);
    next = lowering.sole_user(layer->result);
    layers.push_back(std::move(*layer));
  }
  if (layers.empty()) return false;

  const Layer& first = layers[0];
  const Layout layout = pixels_by_channels(lowering.shape(value).rank());
  if (layers.size() == 1 && first.pointwise) {
    const auto& [conv, weights, fusion] = *first.pointwise;
    emit_product(lowering, conv, lowering.read(first.input, layout), weights, fusion, layout);
    return true;
  }

  View input = as_image(lowering.view(first.input));
  if (!first.reads_any_layout) input = lowering.read(input, Layout::loose({0, 2, 3, 1})).permuted({0, 3, 1, 2});
  const View output = lowering.write(layers.back().result, layout);
  StepNeeds needs = {.touched = {input.address, output.address}};
  for (const Layer& layer : layers) {
    needs.kernel += concat(needs.kernel.empty() ? "" : " > ", layer.needs.kernel);
    needs.touched.insert(needs.touched.end(), layer.needs.touched.begin(), layer.needs.touched.end());
    needs.flops += layer.needs.flops;
  }
  Chain chain(lowering, std::move(layers), input, output);
  needs.scratch_floats = chain.scratch_floats();
  lowering.emit(std::move(needs), std::move(chain));
  return true;
}

}  // namespace sporeling
