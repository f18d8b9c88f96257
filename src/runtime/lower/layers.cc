#include <utility>
#include <vector>

#include "ir/ops/spatial.h"
#include "runtime/lower/chain.h"
#include "runtime/lower/lower.h"
#include "runtime/lower/product.h"
#include "runtime/lower/rounding.h"

namespace sporeling {
namespace {

std::optional<Layer> layer_at(Lowering& lowering, ValueId value) {
  if (auto layer = convolution_layer(lowering, value)) return layer;
  if (auto layer = pool_layer(lowering, value)) return layer;
  return scaling_layer(lowering, value);
}

/// The node that alone reads `value`, or the real numbers that it stands for.
ValueId sole_reader(const Lowering& lowering, ValueId value) {
  const ValueId user = lowering.sole_user(value);
  const std::optional<ByteSource> source = user != kNoValue ? byte_source(lowering.graph(), user) : std::nullopt;
  if (!source) return user;
  const ValueId reader = lowering.sole_user(user);
  if (reader == kNoValue || !lowering[source->scale].is_constant() ||
      lowering[source->zero_point].type.dtype != DType::kU8 || !lowering[source->zero_point].is_constant() ||
      lowering[reader].operands[0] != user) {
    return kNoValue;
  }
  // Only an integer kernel can read the bytes where they lie.
  const std::optional<Packing> packing = Packing::of_sized(lowering.kernels(), lowering.graph(), lowering[reader]);
  return packing && packing->takes_bytes() ? reader : kNoValue;
}

/// Whether `next`, which alone reads the result of `layers`, is better run with them than after them.
bool should_join(const Lowering& lowering, const std::vector<Layer>& layers, ValueId next) {
  const Node& node = lowering[next];
  const auto* conv = node.op.as<Conv>();
  if (conv == nullptr && node.op.as<Pool>() == nullptr) return false;
  const bool reads_last =
      node.operands[0] == layers.back().result || node.operands[0] == lowering.sole_user(layers.back().result);
  if (layers.size() == Chain::kMaxLayers || !reads_last || node.type.shape.contains(0)) {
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

bool lower_byte_layers(Lowering& lowering, ValueId value) {
  return !is_of_floats(lowering, value) && lower_layers(lowering, value);
}

bool lower_layers(Lowering& lowering, ValueId value) {
  std::vector<Layer> layers;
  for (ValueId next = value; next != kNoValue && (layers.empty() || should_join(lowering, layers, next));) {
    std::optional<Layer> layer = layer_at(lowering, next);
    if (!layer) break;
    layers.empty() ? lowering.absorb(next) : absorb_through(lowering, layers.back().result, next);
    next = sole_reader(lowering, layer->result);
    layers.push_back(std::move(*layer));
  }
  if (layers.empty()) return false;

  const Layer& first = layers[0];
  const Layout layout = pixels_by_channels(lowering.shape(value).rank());
  if (layers.size() == 1 && first.emit_as_product) {
    first.emit_as_product(lowering, lowering.read(first.input, layout), layout);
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
