#pragma once

#include "ir/builder.h"

// Each is a `Rule`, in the file of its name. They see only float32 values that depend on the inputs' elements.

namespace sporeling {

/// Dropout and batch norm become what they are in inference.
ValueId settle_modes(Builder& builder, ValueId value);

/// x sigmoid(x), and x hard_sigmoid(x) however it is spelt, become one function.
ValueId fuse_swish(Builder& builder, ValueId value);

/// GELU, from its definition by erf or its approximation by tanh.
ValueId fuse_gelu(Builder& builder, ValueId value);

/// Normalize, from the means, square and root that older exporters write.
ValueId fuse_layer_norm(Builder& builder, ValueId value);

/// Squares and cubes become products.
ValueId expand_powers(Builder& builder, ValueId value);

/// The constant scales and shifts after a convolution or matrix product, such as a bias and then a batch norm, become
/// one scale and one shift. The weights stay as they are, since scaling the result costs nothing.
ValueId fold_affine(Builder& builder, ValueId value);

/// Zeros padded round an image become the next convolution's own padding. Needs final sizes, as "same" padding does.
ValueId fold_padding(Builder& builder, ValueId value);

/// Attention, from its products, scales, mask and softmax. Needs final sizes, which make the scales constants.
ValueId fuse_attention(Builder& builder, ValueId value);

// These are for values of any type.

/// Keeps quantized tensors as unsigned bytes, which the integer kernels take, from where they are made to where they
/// are multiplied. A function from one such tensor to another becomes a table.
ValueId settle_bytes(Builder& builder, ValueId value);
/// Rows of a quantized constant are gathered first, and widened after. But for 4-bit ones that a run chooses, which
/// stay packed.
ValueId gather_quantized(Builder& builder, ValueId value);

}  // namespace sporeling
