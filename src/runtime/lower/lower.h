#pragma once

#include "runtime/lowering.h"

namespace sporeling {

/// Defines `value`, and perhaps some of its users too, by emitting steps. Or returns false, having changed nothing.
using Lower = bool (*)(Lowering& lowering, ValueId value);

// For values of any type.

bool lower_probe(Lowering& lowering, ValueId value);
bool lower_foreign(Lowering& lowering, ValueId value);
bool lower_empty(Lowering& lowering, ValueId value);
/// Whatever only moves elements becomes a view, or copies.
bool lower_movement(Lowering& lowering, ValueId value);
/// Comparisons, the functions of two bools, Select and casts to float32, which make and apply masks.
bool lower_logic(Lowering& lowering, ValueId value);

// For quantized values, none of whose operands is empty.

/// Waits until something needs its floats, since integer kernels read its operand.
bool lower_dequantize(Lowering& lowering, ValueId value);
bool lower_quantize(Lowering& lowering, ValueId value);
bool lower_look_up(Lowering& lowering, ValueId value);
bool lower_byte_sum(Lowering& lowering, ValueId value);
/// Rows of a table whose weights stay narrow.
bool lower_narrow_table(Lowering& lowering, ValueId value);
bool lower_byte_product(Lowering& lowering, ValueId value);
/// As `lower_layers`, where the first gives integers.
bool lower_byte_layers(Lowering& lowering, ValueId value);

inline bool is_of_floats(const Lowering& lowering, ValueId value) {
  return lowering[value].type.dtype == DType::kF32 && lowering[lowering[value].operands[0]].type.dtype == DType::kF32;
}

// For float32 values of float32 operands, none of them empty.

/// A 3x3 convolution, where Winograd's method is the cheaper.
bool lower_winograd(Lowering& lowering, ValueId value);
/// A product with one matrix.
bool lower_product(Lowering& lowering, ValueId value);
/// A convolution, a pool or a scaling of channels, and those after it that are best run depth-first.
bool lower_layers(Lowering& lowering, ValueId value);
/// A chain of elementwise functions, in one pass.
bool lower_elementwise(Lowering& lowering, ValueId value);
bool lower_batched_product(Lowering& lowering, ValueId value);
bool lower_attention(Lowering& lowering, ValueId value);
bool lower_softmax(Lowering& lowering, ValueId value);
bool lower_normalize(Lowering& lowering, ValueId value);
bool lower_reduce(Lowering& lowering, ValueId value);
bool lower_resize(Lowering& lowering, ValueId value);
bool lower_overlap(Lowering& lowering, ValueId value);
bool lower_recur(Lowering& lowering, ValueId value);
bool lower_gradient(Lowering& lowering, ValueId value);
bool lower_filter_gradient(Lowering& lowering, ValueId value);

/// For whatever is left.
void lower_to_reference(Lowering& lowering, ValueId value);

}  // namespace sporeling
