#include "kernels/simd/entry_points.h"
#include "kernels/simd/vector.h"

namespace sporeling::kernels::SPORELING_ISA {
namespace {

template <typename Function>
void zip(Source a, Source b, Rows output, Extent extent, const Function& function) {
  for (int64_t row = 0; row < extent.rows; ++row) {
    const float* left = a.rows[row];
    const float* right = b.rows[row];
    float* to = output[row];
    if (!a.repeats && !b.repeats) {
      for_each_vector(extent.columns, [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
        lanes.store(function(lanes.load(left + column), lanes.load(right + column)), to + column);
      });
      continue;
    }
    const Vector first_left = splat(*left);
    const Vector first_right = splat(*right);
    for_each_vector(extent.columns, [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
      lanes.store(function(a.repeats ? first_left : lanes.load(left + column),
                           b.repeats ? first_right : lanes.load(right + column)),
                  to + column);
    });
  }
}

}  // namespace

void binary(BinaryKind kind, Source a, Source b, Rows output, Extent extent) {
  switch (kind) {
    case BinaryKind::kAdd: return zip(a, b, output, extent, [](Vector x, Vector y) { return x + y; });
    case BinaryKind::kSub: return zip(a, b, output, extent, [](Vector x, Vector y) { return x - y; });
    case BinaryKind::kMul: return zip(a, b, output, extent, [](Vector x, Vector y) { return x * y; });
    case BinaryKind::kDiv: return zip(a, b, output, extent, [](Vector x, Vector y) { return x / y; });
    case BinaryKind::kMin: return zip(a, b, output, extent, [](Vector x, Vector y) { return minimum(x, y); });
    case BinaryKind::kMax: return zip(a, b, output, extent, [](Vector x, Vector y) { return maximum(x, y); });
    default: __builtin_trap();
  }
}

void finish(ConstRows input, Rows output, Extent extent, const Epilogue& epilogue) {
  const Activation activation(epilogue.activation);
  const float* scale = epilogue.scale;
  const float* bias = epilogue.bias;
  if (scale != nullptr && bias == nullptr && epilogue.residual.data == nullptr && epilogue.activation == nullptr) {
    return binary(BinaryKind::kMul, {input}, {{scale, 0}}, output, extent);
  }
  for (int64_t row = 0; row < extent.rows; ++row) {
    const float* from = input[row];
    const float* residual = epilogue.residual.data != nullptr ? epilogue.residual[row] : nullptr;
    float* to = output[row];
    for_each_vector(extent.columns, [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
      Vector value = lanes.load(from + column);
      if (scale != nullptr) value *= lanes.load(scale + column);
      if (bias != nullptr) value += lanes.load(bias + column);
      if (residual != nullptr) value += lanes.load(residual + column);
      lanes.store(activation.clamp(value), to + column);
    });
  }
  activate(activation.later, output, extent);
}

}  // namespace sporeling::kernels::SPORELING_ISA
