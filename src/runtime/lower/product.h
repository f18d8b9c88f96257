#pragma once

#include "runtime/lower/byte_fusion.h"

namespace sporeling {

/// Emits the product of `rows`, a view collapsed to a matrix, with the packed weights of the Conv or MatMul `value`.
/// The fused result is written in `layout`.
void emit_product(Lowering& lowering, ValueId value, const View& rows, const PackedWeights& weights,
                  const Fusion& fusion, const Layout& layout);

/// The same for bytes.
void emit_product(Lowering& lowering, ValueId value, View rows, const PackedWeights& weights, const ByteFusion& fusion,
                  const Layout& layout);

}  // namespace sporeling
