#pragma once

#include "kernels/arguments.h"
#include "kernels/byte_arguments.h"

// The members of `Kernels`, where their contracts are.

namespace sporeling::kernels::SPORELING_ISA {

void multiply(const Product& product);
void winograd(const Winograd& convolution);
int64_t winograd_scratch(int64_t tiles, int64_t channels, bool is_narrow);
void multiply_narrow(const Product& product, const Narrow& narrow, float* scratch);
void multiply_narrow_row(const Product& product, const Narrow& narrow, float* scratch);
void depthwise(const Stencil& stencil, ConstRows weights, const Epilogue& epilogue);
void pool(const Stencil& stencil, PoolKind kind);
void unary(const UnaryFunction& function, ConstRows input, Rows output, Extent extent);
void binary(BinaryKind kind, Source a, Source b, Rows output, Extent extent);
void finish(ConstRows input, Rows output, Extent extent, const Epilogue& epilogue);
void softmax(const RowSoftmax& arguments);
void normalize(ConstRows input, Rows output, Extent extent, float epsilon, const Epilogue& epilogue);
void reduce_rows(ReduceKind kind, ConstRows input, Rows output, Extent extent);
void reduce_columns(ReduceKind kind, ConstRows input, float* output, Extent extent);
void resample(ConstRows input, Rows output, Extent extent, const Taps& taps);
void activation_gradient(const UnaryFunction& function, Source dy, Source x, Rows output, Extent extent);
void row_gradient(const float* epsilon, ConstRows dy, ConstRows x, Rows output, Extent extent);
void add_products(ConstRows a, ConstRows b, const float* centre, float* sums, Extent extent);
void add_channel_sums(const Channels& channels, Rows sums);
void channel_gradient(const Channels& channels, const float* slopes, const float* offsets, Rows output);
void add_to_maxima(const Stencil& stencil, const Image& sums);
void descend(const Descent& descent, Range range);
void quantize(ConstRows input, ByteRows output, Extent extent, float step, const Rounding& rounding);
void dequantize(ConstByteRows input, Rows output, Extent extent, Scale scale);
void look_up(ConstByteRows input, ByteRows output, Extent extent, const uint8_t* table);
void add_bytes(ConstByteRows a, ConstByteRows b, ByteRows output, Extent extent, const ByteSum& sum);
void scale_bytes(ConstByteRows input, Destination output, Extent extent, const float* scales,
                 const Requantization& requantization);
void interleave_three(ConstByteRows planes, uint8_t* pixels, int64_t count);
void pool_bytes(const ByteStencil& stencil, PoolKind kind, Scale scale);
/// `kExtended` says whether by the set's own dot product.
template <bool kExtended>
void multiply_bytes(const ByteProduct& product, const Requantization& requantization, void* scratch);
template <bool kExtended>
int64_t byte_product_scratch(int64_t depth);
template <bool kExtended>
void depthwise_bytes(const ByteStencil& stencil, const ByteWeights& weights, const Requantization& requantization,
                     void* scratch);

/// Applies `function`, if there is one, in place.
SPORELING_INLINE void activate(const UnaryFunction* function, Rows rows, Extent extent) {
  if (function != nullptr) unary(*function, {rows.data, rows.step}, rows, extent);
}

}  // namespace sporeling::kernels::SPORELING_ISA
