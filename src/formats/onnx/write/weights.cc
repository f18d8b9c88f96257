#include "formats/onnx/write/weights.h"

#include <algorithm>

#include "ir/quantized_constant.h"

namespace sporeling::onnx {

std::optional<QuantizedWeights> quantized_weights(const Constant& constant) {
  const QuantizedForm* form = constant.quantized();
  if (form == nullptr || constant.type().dtype != DType::kF32) return std::nullopt;
  const DType dtype = form->zero_points.dtype();
  const int bits = bits_of(dtype);
  if (dtype == DType::kI32 ? std::ranges::count(form->zero_points.elements<int32_t>(), 0) != form->zero_points.count()
                           : bits < 4 || bits > 16)
    return std::nullopt;

  const Shape& shape = constant.type().shape;
  const Shape& shared = form->scales.shape();
  const Dims axes = scaled_axes(*form);
  QuantizedWeights weights = {form->scales, form->zero_points, {}, bits == 4 || bits == 16};
  if (axes.empty() || (axes.rank() == 1 && shared[axes[0]] == shape[axes[0]])) {
    for (Tensor* each : {&weights.scales, &weights.zero_points}) *each = each->reshaped(shared.permuted(axes));
    if (!axes.empty()) weights.options.set("axis", {static_cast<double>(axes[0])});
    return weights;
  }
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shared[axis] == shape[axis]) continue;
    if (weights.options.has("axis")) return std::nullopt;
    const int64_t block = shape[axis] / shared[axis];
    weights.options = {{"axis", {static_cast<double>(axis)}}, {"block_size", {static_cast<double>(block)}}};
  }
  weights.needs_later_opset = true;
  return weights.options.has("axis") ? std::optional(weights) : std::nullopt;
}

}  // namespace sporeling::onnx
