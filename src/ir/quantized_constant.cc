#include "ir/quantized_constant.h"

#include <algorithm>

#include "ir/ops/movement.h"
#include "ir/ops/quantization.h"
#include "ir/ops/runs.h"
#include "ir/ops/shapes.h"
#include "ir/ops/walk.h"

namespace sporeling {
namespace {

using Shared = std::shared_ptr<Constant>;

bool is_dense(const Shape& shape, const Dims& strides) {
  const Dims dense = dense_strides(shape);
  return std::ranges::all_of(Dims::iota(shape.rank()),
                             [&](int64_t i) { return shape[i] == 1 || strides[i] == dense[i]; });
}

/// Formats that have no 4-bit type store such weights as bytes.
bool fits_four_bits(const Constant& constant) {
  const uint8_t shift = is_signed_integer(constant.type().dtype) ? 8 : 0;
  bool fits = false;
  constant.read([&](const std::byte* bytes) {
    fits = std::all_of(bytes, bytes + byte_size(constant.type()), [&](std::byte each) {
      return static_cast<uint8_t>(std::to_integer<uint8_t>(each) + shift) < 16;
    });
  });
  return fits;
}

Tensor broadcast(const Tensor& tensor, const Shape& shape) {
  Tensor result({tensor.dtype(), shape});
  Broadcast().evaluate({&tensor, 1}, result);
  return result;
}

Shared fold_dequantize(std::span<const Shared> operands, const Shape& shape) {
  const TensorType& x = operands[0]->type();
  const DType real = operands[1]->type().dtype;
  if (x.shape != shape || !is_integer(x.dtype) || operands[2]->type().dtype != x.dtype ||
      (real != DType::kF32 && real != DType::kI32)) {
    return nullptr;
  }
  Shape shared = broadcast_shapes(operands[1]->type().shape, operands[2]->type().shape);
  shared = broadcast_shapes(shared, Shape::filled(shape.rank(), 1));
  const bool is_nibble =
      bits_of(x.dtype) <= 4 || (bits_of(x.dtype) == 8 && fits_four_bits(*operands[2]) && fits_four_bits(*operands[0]));
  return std::make_shared<Constant>(
      shape, QuantizedForm{operands[0], dense_strides(shape), broadcast(operands[1]->tensor(), shared),
                           broadcast(operands[2]->tensor(), shared), is_nibble ? 4 : bits_of(x.dtype)});
}

Shared fold_transpose(const Constant& constant, const Dims& order) {
  QuantizedForm form = *constant.quantized();
  form.strides = form.strides.permuted(order);
  for (Tensor* each : {&form.scales, &form.zero_points}) *each = result_of(Transpose{order}, {each, 1});
  return std::make_shared<Constant>(constant.type().shape.permuted(order), form);
}

/// Only for a reshape that adds or drops axes of one element.
Shared fold_reshape(const Constant& constant, const Shape& shape) {
  const Shape& own = constant.type().shape;
  QuantizedForm form = *constant.quantized();
  Dims strides;
  Shape shared;
  int axis = 0;
  for (const int64_t extent : shape) {
    while (extent != 1 && own[axis] == 1) ++axis;
    if (extent != 1 && extent != own[axis]) return nullptr;
    strides.push_back(extent != 1 ? form.strides[axis] : 1);
    shared.push_back(extent != 1 ? form.scales.shape()[axis++] : 1);
  }
  form.strides = strides;
  for (Tensor* each : {&form.scales, &form.zero_points}) *each = each->reshaped(shared);
  return std::make_shared<Constant>(shape, form);
}

}  // namespace

Shared fold_quantized(const Op& op, std::span<const Shared> operands, const Shape& shape) {
  if (shape.contains(0)) return nullptr;
  if (op.as<Dequantize>() != nullptr) return fold_dequantize(operands, shape);
  if (operands.empty() || operands[0]->quantized() == nullptr) return nullptr;
  if (const auto* transpose = op.as<Transpose>()) return fold_transpose(*operands[0], transpose->order);
  return only_relabels(op) ? fold_reshape(*operands[0], shape) : nullptr;
}

Shared transposed(const Constant& constant, const Dims& order) {
  if (constant.quantized() != nullptr) return fold_transpose(constant, order);
  return std::make_shared<Constant>(result_of(Transpose{order}, std::array{constant.tensor()}));
}

Shared reshaped(const Constant& constant, const Shape& shape) {
  const Shared kept = constant.quantized() != nullptr ? fold_reshape(constant, shape) : nullptr;
  return kept ? kept : std::make_shared<Constant>(constant.tensor().reshaped(shape));
}

Tensor ordered_elements(const Shape& shape, const QuantizedForm& form) {
  Tensor result({form.elements->type().dtype, shape});
  const size_t size = size_of(result.dtype());
  form.elements->read([&](const std::byte* elements) {
    if (is_dense(shape, form.strides)) return void(std::copy_n(elements, byte_size(result.type()), result.bytes()));
    for (Walk walk(shape, {form.strides}); !walk.done(); walk.next()) {
      const std::byte* from = elements + walk.offset(0) * size;
      std::byte* to = result.bytes() + walk.position() * size;
      for (size_t part = 0; part < size; ++part) {
        for (int64_t i = 0, length = walk.length(), stride = walk.stride(0); i < length; ++i)
          to[i * size + part] = from[i * stride * size + part];
      }
    }
  });
  return result;
}

Tensor dequantized(const Shape& shape, const QuantizedForm& form) {
  Dequantize op;
  for (const int64_t axis : scaled_axes(form)) {
    const int64_t count = form.scales.shape()[axis];
    if (count != shape[axis]) op = {static_cast<int>(axis), shape[axis] / count};
  }
  return result_of(op, std::array{ordered_elements(shape, form), form.scales, form.zero_points});
}

Dims scaled_axes(const QuantizedForm& form) {
  Dims axes;
  for (int axis = 0; axis < form.strides.rank(); ++axis) {
    if (form.scales.shape()[axis] > 1) axes.push_back(axis);
  }
  return axes;
}

}  // namespace sporeling
