#include "kernels/kernels.h"
#include "kernels/simd/entry_points.h"
#include "kernels/simd/tile.h"

#define SPORELING_QUOTE(text) #text
#define SPORELING_NAME_OF(macro) SPORELING_QUOTE(macro)

namespace sporeling::kernels::SPORELING_ISA {

template <bool kExtended>
static constexpr DotKernels kDot = {multiply_bytes<kExtended>, byte_product_scratch<kExtended>,
                                    depthwise_bytes<kExtended>};

extern const Kernels kKernels;
constinit const Kernels kKernels = {
    .name = SPORELING_NAME_OF(SPORELING_ISA),
    .lanes = kLanes,
    .panel_width = kPanelWidth,
    .multiply = multiply,
    .winograd = winograd,
    .winograd_scratch = winograd_scratch,
    .multiply_narrow = multiply_narrow,
    .multiply_narrow_row = multiply_narrow_row,
    .depthwise = depthwise,
    .pool = pool,
    .unary = unary,
    .binary = binary,
    .finish = finish,
    .softmax = softmax,
    .normalize = normalize,
    .reduce_rows = reduce_rows,
    .reduce_columns = reduce_columns,
    .resample = resample,
    .activation_gradient = activation_gradient,
    .row_gradient = row_gradient,
    .add_products = add_products,
    .add_channel_sums = add_channel_sums,
    .channel_gradient = channel_gradient,
    .add_to_maxima = add_to_maxima,
    .descend = descend,
    .quantize = quantize,
    .dequantize = dequantize,
    .look_up = look_up,
    .add_bytes = add_bytes,
    .scale_bytes = scale_bytes,
    .interleave_three = interleave_three,
    .pool_bytes = pool_bytes,
    .dot = &kDot<false>,
    .extended_dot = &kDot<(kLanes > 1)>,
};

}  // namespace sporeling::kernels::SPORELING_ISA
