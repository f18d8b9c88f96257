#include "gpu/lower/formula.h"
#include "gpu/lower/image.h"
#include "gpu/lower/product.h"
#include "gpu/lower/rules.h"
#include "ir/ops/spatial.h"

namespace sporeling::gpu {
namespace {

/// Weights that a run computes, as [groups, taps and depth, columns].
View arranged_weights(DeviceLowering& lowering, ValueId weights, const Shape& grouped) {
  const View dense = lowering.read(weights, Layout::dense(lowering.shape(weights).rank()));
  return lowering.read(reshape(dense, grouped).value(), {{0}, {3, 2}, {1}});
}

void lower_convolution(DeviceLowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const Conv& conv = *node.op.as<Conv>();
  const Node& weights = lowering[node.operands[1]];
  const Sliding sliding(conv.window, lowering.shape(node.operands[0]), node.type.shape);
  const int64_t depth = weights.type.shape[1];
  const int64_t columns = node.type.shape[1] / conv.groups;
  const int64_t taps = sliding.axes[0].size * sliding.axes[1].size;
  if (weights.is_constant() && depth == 1 && columns == 1) return lower_depthwise(lowering, value, sliding);
  if (weights.is_constant() && conv.groups == 1 && lower_winograd(lowering, value, sliding)) return;

  Product product(lowering, conv.groups, element_count(node.type.shape) / node.type.shape[1], depth, columns, taps);
  if (weights.is_constant()) {
    product.pack_right(weights.value, {columns * depth * taps, 1, taps, depth * taps}, true,
                       [&] { return weights.value->tensor(); });
  } else {
    product.take_right(arranged_weights(lowering, node.operands[1], {conv.groups, columns, depth, taps}),
                       {conv.groups});
  }
  View image = lowering.view(node.operands[0]);
  const Axes axes = pixel_axes(image.rank());
  const bool is_padded = sliding.is_padded() || conv.window.round_up;
  if (taps == 1 && conv.groups == 1 && !is_padded) {
    for (int axis = 2; axis < image.rank(); ++axis) {
      image.shape[axis] = node.type.shape[axis];
      image.strides[axis] *= conv.window.axes[axis - 2].stride;
    }
    product.take_left(lowering.table(image, axes));
  } else {
    sliding.describe(product.call(), image);
    product.with_window(image.strides[1]).define("PADDED", is_padded ? 1 : 0);
  }
  Formula::after(lowering, value)
      .launch(product.call(), axes, concat("conv ", sliding.name(), " ", node.type.shape), product.flops());
}

bool is_convolution(const Graph& /*graph*/, const Node& node) {
  const auto* conv = node.op.as<Conv>();
  return conv != nullptr && Sliding::suits(conv->window, node);
}

}  // namespace

const Rule kConvolution = {is_convolution, lower_convolution, true};

}  // namespace sporeling::gpu
