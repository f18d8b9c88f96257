
#include "formats/layers.h"

#include "formats/tflite/operator_table.h"
#include "formats/tflite/quantized.h"
#include "ir/ops/quantization.h"
#include "ir/ops/resize.h"
#include "ir/ops/spatial.h"

namespace sporeling::tflite {
namespace {

/// For so many of the axes depth, height and width, counted from the last.
Window read_window(const Call& call, const Dims& sizes) {
  const Options& options = call.options();
  require(options.integer("padding") <= 1, "its padding is number ", options.integer("padding"));
  Window window{.padding = options.flag("padding") ? Window::Padding::kExplicit : Window::Padding::kSameUpper};
  for (int axis = 0; axis < sizes.rank(); ++axis) {
    const std::string_view name = std::string_view("dhw").substr(3 - sizes.rank() + axis, 1);
    const int64_t dilation = options.integer(concat("dilation_", name));
    window.axes.push_back({sizes[axis], options.integer(concat("stride_", name)), dilation != 0 ? dilation : 1});
  }
  return window;
}

/// `order` takes the axes of the weights to [output channels, input channels, window...].
ValueId convolve(Call& call, const Dims& order) {
  const Products products(call, 0, 1, 2);
  const ValueId weights = call.transpose(products.weights(), order);
  const Shape& declared = call.input_info(1).shape;
  require(declared.rank() == order.rank() && call.input_info(0).shape.rank() == order.rank(),
          "its input and weights must have ", order.rank(), " axes");
  const Shape filters = declared.permuted(order);
  require(filters[1] > 0, "its weights have no input channels");
  const Conv conv{read_window(call, filters.slice(2, order.rank())), call.input_info(0).shape.back() / filters[1]};
  return call.channels_last(products.finish(call.emit(conv, {products.image(), weights}), 1));
}

ValueId conv_2d(Call& call) { return convolve(call, {0, 3, 1, 2}); }
ValueId depthwise_conv(Call& call) { return convolve(call, {3, 0, 1, 2}); }
ValueId conv_3d(Call& call) { return convolve(call, {4, 3, 0, 1, 2}); }

/// `order` takes the axes of the weights to [input channels, output channels, window...].
ValueId convolve_transposed(Call& call, const Dims& order) {
  const Products products(call, 2, 1, 3);
  const Shape& declared = call.input_info(1).shape;
  require(declared.rank() == order.rank(), "its weights must have ", order.rank(), " axes");
  const Window window = read_window(call, declared.permuted(order).slice(2, order.rank()));
  const ValueId x = products.image();
  require(call.rank(x) == order.rank(), "its input must have ", order.rank(), " axes");
  const ValueId extents = call.pick(call.indices(0), axis_range(1, order.rank() - 1));
  const ValueId excess = call.max(call.sub(reach_of_taps(call, x, window), extents), call.integer(0));
  const ValueId crops =
      call.scaled(call.div(excess, call.integer(2)), window.padding == Window::Padding::kExplicit ? 0 : 1);
  const ValueId sums =
      transposed_convolution(call, x, call.transpose(products.weights(), order), window, 1, extents, crops);
  return call.channels_last(products.finish(sums, 1));
}

ValueId transpose_conv_2d(Call& call) { return convolve_transposed(call, {3, 0, 1, 2}); }
ValueId transpose_conv_3d(Call& call) { return convolve_transposed(call, {4, 3, 0, 1, 2}); }

ValueId fully_connected(Call& call) {
  const Products products(call, 0, 1, 2);
  require(call.rank(products.weights()) == 2, "its weights must have 2 axes");
  ValueId x = products.data();
  const bool keeps_rank = call.options().flag("keep_num_dims");
  const bool is_vector = keeps_rank && call.rank(x) == 1;
  if (!keeps_rank || is_vector)
    x = call.reshape(x, call.join({call.integers({-1}), call.extent(products.weights(), 1)}));
  const ValueId y = products.finish(call.matmul_transposed(x, products.weights()), call.rank(x) - 1);
  return is_vector ? call.flat(y) : y;
}

ValueId batch_matmul(Call& call) {
  const Products products(call, 0, 1, 2);
  const ValueId a = call.options().flag("adj_x") ? call.move_axis(products.data(), -1, -2) : products.data();
  const ValueId sums =
      call.options().flag("adj_y") ? call.matmul_transposed(a, products.weights()) : call.matmul(a, products.weights());
  return products.finish(sums, call.rank(sums) - 1);
}

ValueId pooled(const Call& call, Pool::Kind kind, ValueId x) {
  return call.emit(
      Pool{kind, read_window(call, {call.options().integer("filter_h"), call.options().integer("filter_w")})}, {x});
}

/// Quantized elements are pooled as they are stored.
template <Pool::Kind kKind>
ValueId pool(Call& call) {
  const ValueId x = call.channels_first(call.input(0, 4));
  if (is_float(call.dtype(x))) return call.channels_last(call.activated(pooled(call, kKind, x)));
  if (!is_byte(call.dtype(x))) {
    const ValueId y = round_half_away(call, pooled(call, kKind, call.cast(x, DType::kF64)));
    return call.channels_last(saturated(call, y, false));
  }
  const ValueId stored = call.emit(Dequantize{}, {x, call.builder().scalar(DType::kF32, 1), call.scalar_like(x, 0)});
  return call.channels_last(saturated(call, pooled(call, kKind, stored), false));
}

ValueId l2_pool(Call& call) {
  const ValueId x = call.channels_first(call.input(0, 4));
  return call.channels_last(
      call.activated(call.unary(UnaryKind::kSqrt, pooled(call, Pool::Kind::kMean, call.mul(x, x)))));
}

ValueId local_response_normalization(Call& call) {
  return normalize_locally(call, call.input(0, 4), call.options().integer("radius"), call.options());
}

ValueId resize_bilinear(Call& call) {
  using enum Resize::Coordinates;
  const Options& options = call.options();
  const Resize resize{Resize::Filter::kLinear, options.flag("align_corners")        ? kAlignCorners
                                               : options.flag("half_pixel_centers") ? kHalfPixel
                                                                                    : kAsymmetric};
  const ValueId x = call.channels_first(call.input(0, 4));
  return call.channels_last(call.emit(resize, {x, call.join({call.extents(x, {0, 1}), call.flat(call.indices(1))})}));
}

/// The positions are worked out in float32 as LiteRT does, which decides the ties.
ValueId resize_nearest(Call& call) {
  ValueId x = call.input(0, 4);
  const bool aligns = call.options().flag("align_corners");
  for (const int axis : {2, 1}) {
    const ValueId from = call.extent(x, axis);
    const ValueId to = call.pick(call.flat(call.indices(1)), Dims{axis - 1});
    const ValueId trim = aligns ? call.cast(call.less(call.integer(1), to), DType::kI64) : call.integer(0);
    const ValueId scale =
        call.div(call.cast(call.sub(from, trim), DType::kF32), call.cast(call.sub(to, trim), DType::kF32));
    const ValueId at = call.mul(
        call.shifted(call.cast(call.iota(to), DType::kF32), call.options().flag("half_pixel_centers") ? 0.5 : 0),
        scale);
    x = call.gather(
        x, call.min(call.cast(aligns ? round_half_away(call, at) : at, DType::kI64), call.shifted(from, -1)), axis);
  }
  return x;
}

constexpr std::string_view kPool = "padding:b stride_w:i stride_h:i filter_w:i filter_h:i activation:b";
constexpr std::string_view kConv3d =
    "padding:b stride_d:i stride_w:i stride_h:i activation:b dilation_d:i=1 dilation_w:i=1 dilation_h:i=1";

constexpr Operator kOperators[] = {
    {1, "AVERAGE_POOL_2D", as_stored<pool<Pool::Kind::kMean>>, 5, kPool},
    {126, "BATCH_MATMUL", batch_matmul, 101, "adj_x:b adj_y:b asymmetric_quantize_inputs:-"},
    {3, "CONV_2D", conv_2d, 1,
     "padding:b stride_w:i stride_h:i activation:b dilation_w:i=1 dilation_h:i=1 quantized_bias_type:-"},
    {132, "CONV_3D", conv_3d, 106, kConv3d},
    {141, "CONV_3D_TRANSPOSE", transpose_conv_3d, 106, kConv3d},
    {4, "DEPTHWISE_CONV_2D", depthwise_conv, 2,
     "padding:b stride_w:i stride_h:i depth_multiplier:- activation:b dilation_w:i=1 dilation_h:i=1"},
    {9, "FULLY_CONNECTED", fully_connected, 8,
     "activation:b weights_format:! keep_num_dims:b asymmetric_quantize_inputs:- quantized_bias_type:-"},
    {12, "L2_POOL_2D", as_reals<l2_pool>, 5, kPool},
    {13, "LOCAL_RESPONSE_NORMALIZATION", as_reals<local_response_normalization>, 13, "radius:i bias:f alpha:f beta:f"},
    {17, "MAX_POOL_2D", as_stored<pool<Pool::Kind::kMax>>, 5, kPool},
    {23, "RESIZE_BILINEAR", as_reals<resize_bilinear>, 15,
     "new_height:- new_width:- align_corners:b half_pixel_centers:b"},
    {97, "RESIZE_NEAREST_NEIGHBOR", as_stored<resize_nearest>, 74, "align_corners:b half_pixel_centers:b"},
    {67, "TRANSPOSE_CONV", transpose_conv_2d, 49, "padding:b stride_w:i stride_h:i activation:b quantized_bias_type:-"},
};

}  // namespace

std::span<const Operator> layer_operators() { return kOperators; }

}  // namespace sporeling::tflite
