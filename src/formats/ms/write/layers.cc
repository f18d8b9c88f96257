#include <algorithm>
#include <array>
#include <cmath>

#include "formats/ms/fields.h"
#include "formats/ms/operator_table.h"
#include "formats/ms/operators/windows.h"
#include "formats/ms/write/emitter.h"
#include "ir/elements.h"
#include "ir/ops/movement.h"
#include "ir/ops/overlap.h"
#include "ir/ops/products.h"
#include "ir/ops/quantization.h"
#include "ir/ops/recur.h"
#include "ir/ops/reductions.h"
#include "ir/ops/resize.h"
#include "ir/ops/spatial.h"
#include "ir/quantized_constant.h"

namespace sporeling::ms {
namespace {

using Id = Sketch::Id;

/// [channels, height, width, channels], from filters of one or two spatial axes.
std::shared_ptr<Constant> with_channels_last(const Constant& filters) {
  Shape shape = filters.type().shape;
  if (shape.rank() == 3) shape.insert(2, 1);
  return transposed(*reshaped(filters, shape), {0, 2, 3, 1});
}

Window with_explicit_padding(Window window, const Shape& x) {
  for (int i = 0; i < std::ssize(window.axes) && window.padding != Window::Padding::kExplicit; ++i) {
    require_support(x[2 + i] != kDynamic || window.axes[i].stride == 1,
                    "its padding depends on the input's size, which must then be fixed");
    window.axes[i] = window.resolve(i, std::max<int64_t>(x[2 + i], 1));
  }
  window.padding = Window::Padding::kExplicit;
  return window;
}

/// A pool that rounds up has no window that starts in its padding, but would have once the padding is a node.
void drop_unreached_padding(Window& window, const Shape& input, const Shape& output) {
  for (int i = 0; i < std::ssize(window.axes); ++i) {
    WindowAxis& axis = window.axes[i];
    if (input[2 + i] == kDynamic) {
      require_support(axis.pad_end == 0 || axis.pad_end + axis.stride <= axis.span(),
                      "a mean that rounds up and counts so much padding needs fixed extents");
    } else {
      const int64_t reach = (output[2 + i] - 1) * axis.stride + axis.span() - axis.pad_begin - input[2 + i];
      axis.pad_end = std::clamp<int64_t>(reach, 0, axis.pad_end);
    }
  }
}

}  // namespace

bool MsEmitter::layer(ValueId value) {
  const Op& op = node(value).op;
  const auto write = op.as<Conv>() != nullptr        ? &MsEmitter::convolution
                     : op.as<Overlap>() != nullptr   ? &MsEmitter::transposed_convolution
                     : op.as<Pool>() != nullptr      ? &MsEmitter::pool
                     : op.as<MatMul>() != nullptr    ? &MsEmitter::product
                     : op.as<Normalize>() != nullptr ? &MsEmitter::normalization
                     : op.as<Resize>() != nullptr    ? &MsEmitter::resize
                     : op.as<Recur>() != nullptr     ? &MsEmitter::recurrence
                                                     : nullptr;
  if (write != nullptr) (this->*write)(value);
  return write != nullptr;
}

Options MsEmitter::window_options(ValueId x, Window window, std::string_view strides, std::string_view pads) const {
  if (window.padding == Window::Padding::kSameLower) window = with_explicit_padding(window, node(x).type.shape);
  if (window.axes.size() == 1) window.axes.insert(window.axes.begin(), WindowAxis());
  const bool is_same = window.padding == Window::Padding::kSameUpper;
  const Dims amounts = {window.axes[0].pad_begin, window.axes[0].pad_end, window.axes[1].pad_begin,
                        window.axes[1].pad_end};
  return {{"format", {kFormatNhwc}},
          {"kernel_size", listed(window, &WindowAxis::size)},
          {strides, listed(window, &WindowAxis::stride)},
          {"dilation", listed(window, &WindowAxis::dilation)},
          {"pad_mode", one(is_same ? kSamePadding : kExplicitPadding)},
          {pads, listed(amounts)}};
}

void MsEmitter::convolution(ValueId value) {
  const Node& conv = node(value);
  require_support(is_float(conv.type.dtype), "a convolution of integers is not written");
  const Id x = image(conv.operands[0]);
  const Shape& shape = node(conv.operands[1]).type.shape;
  const int64_t groups = conv.op.as<Conv>()->groups;
  Options options = window_options(conv.operands[0], conv.op.as<Conv>()->window, "stride", "pad_list");
  options.set("group", one(groups));
  options.set("in_channel", one(std::max<int64_t>(groups * shape[1], 0)));
  options.set("out_channel", one(std::max<int64_t>(shape[0], 0)));
  if (!node(conv.operands[1]).is_constant())
    return define_image(value, emit("Conv2DFusion", {x, image(conv.operands[1])}, options));
  ValueId result = value;
  const Patterns::Filters filters = patterns_.take_filters(result);
  take_activation(result, options);
  take_in(value, result);
  define_image(
      result, emit("Conv2DFusion",
                   {x, weights(with_channels_last(*filters.weights), 0, filters.source), flat(filters.bias)}, options));
}

void MsEmitter::transposed_convolution(ValueId value) {
  ValueId result = value;
  auto [input, filters, groups, window, extra] = patterns_.take_transposed_convolution(result);
  const Id x = image(input);
  Options options = window_options(input, window, "stride", "pad_list");
  if (extra.rank() == 1) extra.insert(0, 0);
  options.set("output_paddings", listed(extra));
  options.set("group", one(groups));
  options.set("in_channel", one(filters.weights->type().shape[0]));
  options.set("out_channel", one(groups * filters.weights->type().shape[1]));
  take_activation(result, options);
  take_in(value, result);
  define_image(result,
               emit("Conv2dTransposeFusion",
                    {x, sketch_.add_constant(with_channels_last(*filters.weights), filters.source), flat(filters.bias)},
                    options));
}

void MsEmitter::pool(ValueId value) {
  auto [kind, window] = *node(value).op.as<Pool>();
  const ValueId input = node(value).operands[0];
  const Shape& shape = node(input).type.shape;
  require_support(std::ranges::all_of(window.axes, [](const WindowAxis& axis) { return axis.dilation == 1; }),
                  "the format has no dilated pooling");
  Id x = image(input);
  if (kind == Pool::Kind::kMeanWithPadding) {
    window = with_explicit_padding(window, shape);
    if (window.round_up) drop_unreached_padding(window, shape, node(value).type.shape);
  }
  Options options = window_options(input, window, "strides", "pad");
  if (kind == Pool::Kind::kMeanWithPadding && options.dims("pad") != Dims::filled(4, 0)) {
    const Dims pads = options.dims("pad");
    x = emit("PadFusion", {x, integers(Dims{0, 0, pads[0], pads[1], pads[2], pads[3], 0, 0})});
    options.set("pad", {0, 0, 0, 0});
  }
  // Upstream also keeps a last window that starts past the input, so it only rounds up if that gains one.
  bool gains = false;
  for (int i = 0; i < std::ssize(window.axes) && window.round_up; ++i) {
    gains = gains || shape[2 + i] == kDynamic ||
            Window{window.axes}.output_extent(i, shape[2 + i]) != node(value).type.shape[2 + i];
  }
  const auto is_padded = [](const WindowAxis& axis) { return axis.pad_end > 0; };
  options.set("round_mode", one(window.round_up && (gains || std::ranges::none_of(window.axes, is_padded))));
  define_image(value, emit(kind == Pool::Kind::kMax ? "MaxPoolFusion" : "AvgPoolFusion", {x}, options));
}

void MsEmitter::product(ValueId value) {
  const Node& matmul = node(value);
  Options options = {{"transpose_b", one(matmul.op.as<MatMul>()->transpose_b)}};
  const int column_axis = rank(matmul.operands[1]) - (matmul.op.as<MatMul>()->transpose_b ? 2 : 1);
  // What DynamicQuant gives is declared as int8.
  const bool is_dynamic = node(matmul.operands[0]).op.as<RoundToBytes>() != nullptr;
  const std::array in = {is_dynamic ? plain(matmul.operands[0]) : exact(matmul.operands[0]),
                         weights(matmul.operands[1], column_axis)};
  ValueId result = value;
  const Constant* bias = patterns_.take_constant(result, BinaryKind::kAdd, rank(value) - 1, rank(value));
  take_activation(result, options);
  take_in(value, result);
  define(result, emit("MatMulFusion", {in[0], in[1], flat(bias)}, options, matmul.type.dtype));
}

void MsEmitter::normalization(ValueId value) {
  const auto [first, epsilon] = *node(value).op.as<Normalize>();
  const Id x = plain(node(value).operands[0]);
  ValueId result = value;
  if (const Constant* scale = patterns_.take_constant(result, BinaryKind::kMul, first, rank(value))) {
    const Constant* shift = patterns_.take_constant(result, BinaryKind::kAdd, first, rank(value));
    const Shape shape = node(value).type.shape.slice(first, rank(value));
    const Id shifts = sketch_.add_constant(
        shift != nullptr ? shift->tensor().reshaped(shape) : Tensor::zeros({dtype_of(x), shape}), shift);
    take_in(value, result);
    return define(result,
                  emit("LayerNormFusion", {x, sketch_.add_constant(scale->tensor().reshaped(shape), scale), shifts},
                       {{"begin_norm_axis", one(first)},
                        {"begin_params_axis", one(first)},
                        {"epsilon", {epsilon}},
                        {"elementwise_affine", {1}}}));
  }
  const Id axes = integers(Dims::iota(rank(value)).slice(first, rank(value)));
  const auto mean = [&](Id id) {
    return emit("ReduceFusion", {id, axes}, {{"keep_dims", {1}}, {"mode", one(Reduction::kMean)}});
  };
  const Id centred = emit("SubFusion", {x, mean(x)});
  const Id variance = emit("AddFusion", {mean(emit("MulFusion", {centred, centred})), scalar(dtype_of(x), epsilon)});
  define(value, emit("DivFusion", {centred, emit("Sqrt", {variance})}));
}

void MsEmitter::resize(ValueId value) {
  using enum Resize::Coordinates;
  const Resize& resize = *node(value).op.as<Resize>();
  const std::vector<ValueId>& in = node(value).operands;
  const Shape& from = node(in[0]).type.shape;
  const Shape& to = node(value).type.shape;
  require_support(rank(value) == 4, "the format resizes only images");
  const auto may_stay = [&](int axis) { return from[axis] == to[axis] || to[axis] == kDynamic; };
  const bool is_half_pixel = resize.coordinates == kHalfPixel ||
                             (resize.coordinates == kPytorchHalfPixel && !to.slice(2, to.rank()).contains(1));
  require_support(may_stay(0) && may_stay(1) && !resize.antialias && resize.fit == Resize::Fit::kStretch &&
                      (is_half_pixel || resize.coordinates == kAsymmetric || resize.coordinates == kAlignCorners),
                  "the format has no such resizing");
  Options options = {{"format", {kFormatNhwc}},
                     {"method", one(resize.filter == Resize::Filter::kLinear    ? 0
                                    : resize.filter == Resize::Filter::kNearest ? 1
                                                                                : 2)},
                     {"coordinate_transform_mode", one(is_half_pixel                         ? 2
                                                       : resize.coordinates == kAlignCorners ? 1
                                                                                             : 0)},
                     {"cubic_coeff", {resize.cubic_coefficient}},
                     {"exclude_outside", one(resize.exclude_outside)},
                     {"nearest_mode", one(static_cast<int>(resize.rounding) + 1)}};
  Id target = Sketch::kNone;
  if (is_float(node(in[1]).type.dtype)) {
    // The format takes the ratio of the extents, which a scale only equals if it gives whole ones.
    require_support(node(in[1]).is_constant(), "its scales must be constant");
    const std::vector<double> scales = load_all<double>(node(in[1]).value->tensor());
    const auto is_whole = [](double x) { return x == std::floor(x); };
    const auto is_exact = [&](int axis) {
      return is_whole(scales[axis] * static_cast<double>(std::max<int64_t>(from[axis], 1)));
    };
    require_support(scales[0] == 1 && scales[1] == 1 && is_exact(2) && is_exact(3),
                    "its scales must give whole extents");
    target = sketch_.add_constant(
        Tensor::copy_of({DType::kF32, {4}},
                        std::array{1.0F, static_cast<float>(scales[2]), static_cast<float>(scales[3]), 1.0F}.data()));
    // Upstream always rounds down, so this says the same in its terms.
    if (resize.filter == Resize::Filter::kNearest && is_half_pixel && resize.rounding <= Resize::Rounding::kHalfUp &&
        is_whole(scales[2]) && is_whole(scales[3])) {
      options.set("coordinate_transform_mode", {0});
      options.set("nearest_mode", {0});
    }
  } else if (const auto sizes = patterns_.integers(in[1]); sizes && node(in[1]).is_constant()) {
    target = integers(std::span(*sizes).subspan(2));
  } else {
    target = emit("Gather", {narrow(in[1]), integers(Dims{2, 3}), integers(Dims{0})});
  }
  define(value, emit("Resize", {image(in[0]), target}, options), true);
}

void MsEmitter::recurrence(ValueId value) {
  const std::vector<ValueId>& in = node(value).operands;
  const Patterns::GateInput gates = patterns_.gate_input(value);
  const Shape& shape = node(in[1]).type.shape;
  const auto lifted = [&](ValueId each) {
    if (!node(each).is_constant()) return emit("Unsqueeze", {plain(each)}, {{"axis", {0}}});
    const Tensor matrix = node(each).value->tensor();
    return sketch_.add_constant(matrix.reshaped({1, matrix.shape()[0], matrix.shape()[1]}), node(each).value.get());
  };
  const Id x = gates.is_reversed ? emit("ReverseV2", {plain(gates.x)}, {{"axis", {0}}}) : plain(gates.x);
  const Id hidden = lifted(in[2]);
  const Options options = {{"has_bias", {1}},
                           {"input_size", one(gates.weights.shape()[2])},
                           {"hidden_size", one(shape[1])},
                           {"num_layers", {1}},
                           {"num_directions", {1}}};
  const std::vector<Id> results = emit_many("LSTM",
                                            {x, sketch_.add_constant(gates.weights), lifted(in[1]),
                                             sketch_.add_constant(gates.biases), hidden, lifted(in[3])},
                                            options, std::vector(3, dtype_of(x)));
  define(value, emit("Concat", {hidden, emit("Squeeze", {results[0]}, {{"axis", {1}}}), results[2]}, {{"axis", {0}}}));
}

}  // namespace sporeling::ms
