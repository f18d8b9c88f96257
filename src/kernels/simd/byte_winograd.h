#pragma once

#include "kernels/simd/bytes.h"

// Winograd's F(2x2, 3x3) and F(4x4, 3x3) in 16-bit integers, for x86 without a dot product. They give the direct sums
// exactly. The weights stay bytes, and are transformed as they are used.

#if SPORELING_HAS_AVX2
namespace sporeling::kernels::SPORELING_ISA {

/// Whether the rows are the windows of a 3x3 convolution of stride 1, and enough of them to repay the transforms.
bool suits_byte_winograd(const ByteProduct& product);
/// In words, for any product of this depth that suits.
int64_t byte_winograd_scratch(int64_t depth);
void byte_winograd(const ByteProduct& product, const Requantization& requantization, void* scratch);

}  // namespace sporeling::kernels::SPORELING_ISA
#endif
