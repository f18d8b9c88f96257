#include "kernels/simd/entry_points.h"
#include "kernels/simd/vector.h"
#include "kernels/simd/zip.h"

namespace sporeling::kernels::SPORELING_ISA {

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
