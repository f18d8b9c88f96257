// MindSpore's gradient operators. Most compose the forward operator once more and differentiate that, so they wait for
// final sizes. What the gradient does not read of the forward part is then pruned.

#include "ir/ops/gradients.h"

#include "base/integers.h"
#include "formats/ms/call.h"
#include "formats/ms/operator_table.h"
#include "ir/ops/training.h"
#include "ir/undecided.h"
#include "passes/gradients/differentiate.h"

namespace sporeling::ms {
namespace {

using enum UnaryKind;
using Values = std::vector<ValueId>;

Shape final_shape(const Call& call, ValueId x) {
  if (!call.builder().has_final_sizes() || !is_static(call.builder().type(x).shape)) throw Undecided();
  return call.builder().type(x).shape;
}

/// For an operand of the forward operator whose elements do not matter.
ValueId any_of_shape(const Call& call, const Shape& shape) {
  return call.broadcast(call.at(call.flat(call.input(0)), 0, 0), call.integers(shape));
}

/// Sets the outputs to the gradients of the first `count` operands of `forward`, whose results have the gradients `dy`.
ValueId pull_back(Call& call, Values operands, size_t count, const Values& dy,
                  const std::function<Values(const Values&)>& forward) {
  for (const ValueId operand : operands) final_shape(call, operand);
  for (size_t i = 0; i < count; ++i) operands[i] = call.builder().stand_in(operands[i]);
  const Values results = forward(operands);
  std::vector<Seed> seeds;
  for (size_t i = 0; i < dy.size(); ++i) {
    const Shape shape = final_shape(call, results[i]);
    const bool is_single = element_count(final_shape(call, dy[i])) == 1;
    seeds.push_back({results[i], is_single ? call.broadcast(call.as_scalar(dy[i]), call.integers(shape))
                                           : call.reshape(dy[i], call.integers(shape))});
  }
  return call.set_outputs(differentiate(call.builder(), seeds, std::span(operands).first(count)));
}

/// The same where the forward part is an operator, with this node's options.
ValueId through(Call& call, std::string_view name, const Values& operands, size_t count, const Values& dy,
                const Options& more = {}) {
  DescribedNode node{
      find_operator(name), call.options(), call.dialect(), {operands.size(), TensorInfo()}, {dy.size(), TensorInfo()}};
  node.options.merge(more);
  node.options.set("activation_type", {0});
  node.options.complete(node.op->layout);
  return pull_back(call, operands, count, dy,
                   [&](const Values& in) { return Call::results_of(call.builder(), node, in); });
}

ValueId activation(Call& call) {
  const ValueId first = call.input(0);
  const ValueId second = call.input(1);
  const ValueId one = call.scalar_like(first, 1);
  switch (static_cast<Activation>(call.options().integer("activation_type"))) {
    case Activation::kSigmoid: return call.mul(call.mul(call.sub(one, first), first), second);
    case Activation::kTanh: return call.mul(call.sub(one, call.mul(first, first)), second);
    case Activation::kElu:
      return call.select(call.less(call.scalar_like(first, 0), second), first,
                         call.mul(call.shifted(second, call.options().real("alpha")), first));
    default:
      return pull_back(call, {second}, 1, {first}, [&](const Values& x) { return Values{call.activated(x[0])}; });
  }
}

ValueId of_abs(Call& call) { return call.mul(call.unary(kSign, call.input(0)), call.input(1)); }
ValueId of_log(Call& call) { return call.div(call.input(0), call.input(1)); }
ValueId of_negation(Call& call) { return call.unary(kNeg, call.input(0)); }
ValueId of_root(Call& call) { return call.scaled(call.div(call.input(1), call.input(0)), 0.5); }

ValueId of_inverse_root(Call& call) {
  const ValueId y = call.input(0);
  return call.scaled(call.mul(call.mul(call.mul(y, y), y), call.input(1)), -0.5);
}

ValueId of_power(Call& call) {
  return through(call, "PowFusion", {call.input(1), call.scalar_like(call.input(1), call.options().real("power"))}, 1,
                 {call.input(0)});
}

template <BinaryKind kKind>
ValueId of_binary(Call& call) {
  const size_t first = kKind == BinaryKind::kMin || kKind == BinaryKind::kMax ? 0 : 1;
  return pull_back(call, {call.input(first), call.input(first + 1)}, 2, {call.input(first == 0 ? 2 : 0)},
                   [&](const Values& x) { return Values{call.binary(kKind, x[0], x[1])}; });
}

ValueId of_bias(Call& call) {
  const ValueId dy = call.rank(call.input(0)) > 1 ? call.image(call.input(0)) : call.unsqueeze(call.input(0), {0});
  Dims axes = Dims::iota(call.rank(dy));
  axes.erase(1);
  return call.squeeze(call.reduce(ReduceKind::kSum, dy, axes), axes);
}

ValueId of_flatten(Call& call) { return call.reshape(call.input(0), call.index_list(1)); }

ValueId of_dropout(Call& call) {
  return call.scaled(call.mul(call.input(0), call.cast(call.input(1), call.dtype(call.input(0)))),
                     1 / call.options().real("keep_prob"));
}

int64_t groups_of(const Call& call) { return std::max<int64_t>(call.options().integer("group"), 1); }

Shape in_own_order(const Call& call, const Shape& shape) {
  return call.dialect().has_channels_last ? shape.permuted({0, 2, 3, 1}) : shape;
}

ValueId of_convolution_input(Call& call) {
  const int64_t channels = checked_mul(final_shape(call, call.image(call.input(1, 4)))[1], groups_of(call));
  Shape shape(call.known(call.index_list(2, "input_shape")));
  require(shape.rank() == 4, "the shape of its result is ", shape);
  // Converters leave this list in either order.
  const bool says_last = call.has_input(2) && call.input_info(2).has_channels_last;
  if (shape[1] == channels && (shape[3] != channels || !says_last)) shape = in_own_order(call, shape);
  return through(call, "Conv2DFusion", {any_of_shape(call, shape), call.input(1)}, 1, {call.input(0)});
}

template <bool kIsTransposed>
ValueId of_filters(Call& call) {
  const Shape leading = final_shape(call, call.image(call.input(kIsTransposed ? 1 : 0, 4)));
  const Shape other = final_shape(call, call.image(call.input(kIsTransposed ? 0 : 1, 4)));
  const Dims sizes = call.options().dims("kernel_size");
  require(sizes.rank() >= 2, "it has no kernel_size");
  const ValueId filters = any_of_shape(
      call, in_own_order(call, {leading[1], other[1] / groups_of(call), sizes[sizes.rank() - 2], sizes.back()}));
  DescribedNode node{find_operator(kIsTransposed ? "Conv2dTransposeFusion" : "Conv2DFusion"),
                     call.options(),
                     call.dialect(),
                     {2, TensorInfo()},
                     {TensorInfo()}};
  node.options.merge({{"activation_type", {0}}, {"group", {static_cast<double>(groups_of(call))}}});
  return pull_back(call, {filters, call.input(1)}, 1, {call.input(0)}, [&](const Values& in) {
    return Call::results_of(call.builder(), node, Values{in[1], in[0]});
  });
}

ValueId of_max_pool(Call& call) { return through(call, "MaxPoolFusion", {call.input(0)}, 1, {call.input(2)}); }
ValueId of_mean_pool(Call& call) { return through(call, "AvgPoolFusion", {call.input(0)}, 1, {call.input(2)}); }

ValueId of_batch_norm(Call& call) {
  const bool is_of_batch = call.options().flag("is_training");
  const BatchNorm norm{static_cast<float>(call.options().real("epsilon")), 0, is_of_batch};
  return pull_back(call, {call.input(1), call.input(2), call.input(2), call.input(3), call.input(4)}, 3,
                   {call.input(0)}, [&](Values in) {
                     in[0] = call.image(in[0]);
                     require(call.rank(in[0]) >= 2 && is_float(call.dtype(in[0])), "it takes a batch of floats");
                     const ValueId moments = call.emit(Moments{}, {in[0]});
                     for (int i = 0; is_of_batch && i < 2; ++i) in[3 + i] = call.at(moments, 0, i);
                     return Values{call.from_image(call.emit(norm, in))};
                   });
}

/// (x, dy, variance, mean, scale)
ValueId of_layer_norm(Call& call) {
  const ValueId x = call.input(0);
  const ValueId dy = call.input(1);
  const int rank = call.rank(x);
  const Dims axes = axis_range(call.axis(rank, "begin_norm_axis"), rank);
  const Dims shared = Dims::iota(call.axis(rank, "begin_params_axis"));
  const auto mean = [&](ValueId terms) { return call.reduce(ReduceKind::kMean, terms, axes); };
  const auto for_parameter = [&](ValueId terms) {
    return call.reshape(call.reduce(ReduceKind::kSum, terms, shared), call.shape_of(call.input(4)));
  };
  const ValueId centred = call.sub(x, mean(x));
  const double epsilon = call.options().has("epsilon") ? call.options().real("epsilon") : 1e-12;
  const ValueId deviation = call.unary(kSqrt, call.shifted(mean(call.mul(centred, centred)), epsilon));
  const ValueId normal = call.div(centred, deviation);
  const ValueId scaled = call.mul(dy, call.input(4));
  call.set_output(1, for_parameter(call.mul(dy, normal)));
  call.set_output(2, for_parameter(dy));
  const ValueId along = call.mul(normal, mean(call.mul(scaled, normal)));
  return call.div(call.sub(call.sub(scaled, mean(scaled)), along), deviation);
}

ValueId of_strided_slice(Call& call) {
  const ValueId x = any_of_shape(call, Shape(call.known(call.index_list(1))));
  for (size_t i = 2; i < 5; ++i) call.known(call.input(i));
  return through(call, "StridedSlice", {x, call.input(2), call.input(3), call.input(4)}, 1, {call.input(0)});
}

/// The second input is the image that was resized, or its height and width.
ValueId of_resize(Call& call) {
  Shape shape = final_shape(call, call.image(call.input(0, 4)));
  const ValueId sizes = call.integers({shape[2], shape[3]});
  const Shape given = call.rank(call.input(1)) == 4 ? final_shape(call, call.image(call.input(1)))
                                                    : Shape(call.known(call.index_list(1)));
  require(given.rank() >= 2, "it has no height and width");
  std::copy(given.end() - 2, given.end(), shape.begin() + 2);
  const Options more = call.options().flag("align_corners") ? Options{{"coordinate_transform_mode", {1}}} : Options();
  return through(call, "Resize", {any_of_shape(call, in_own_order(call, shape)), sizes}, 1, {call.input(0)}, more);
}

ValueId of_lstm(Call& call) {
  return through(call, "LSTM", {call.input(0), call.input(1), call.input(2), call.input(3)}, 4,
                 {call.input(7), call.input(8), call.input(9)});
}

ValueId without_its_partner(Call&) {
  fail(Fault::kUnsupported, "it needs an LSTMGradData and an LSTMGradWeight of the same layer");
}

ValueId of_binary_cross_entropy(Call& call) {
  Values operands = {call.input(0), call.input(1)};
  if (call.has_input(3)) operands.push_back(call.input(3));
  return through(call, "BinaryCrossEntropy", operands, 1, {call.input(2)});
}

ValueId of_sigmoid_cross_entropy(Call& call) {
  return call.mul(call.sub(call.unary(kSigmoid, call.input(0)), call.input(1)), call.input(2));
}
ValueId of_smooth_l1(Call& call) {
  return through(call, "SmoothL1Loss", {call.input(0), call.input(1)}, 1, {call.input(2)});
}
ValueId of_likelihood(Call& call) {
  return through(call, "NLLLoss", {call.input(0), call.input(2), call.input(3)}, 1, {call.input(1)});
}

ValueId depend(Call& call) { return call.input(0); }

constexpr Trait kNone = Trait::kNone;
constexpr std::string_view kPool = "kernel_size:L strides:L pad_mode:b format:i";
constexpr std::string_view kLstm =
    "bidirectional:b has_bias:b input_size:l hidden_size:l num_layers:l num_directions:l dropout:- zoneout_cell:f "
    "zoneout_hidden:f";

constexpr Operator kOperators[] = {
    {"AbsGrad", of_abs},
    {"ActivationGrad", activation, "activation_type:b alpha:f", Trait::kElementwise},
    {"AddGrad", of_binary<BinaryKind::kAdd>, "", kNone, 2},
    {"AvgPoolGrad", of_mean_pool, kPool},
    {"BatchNormGrad", of_batch_norm, "epsilon:f is_training:b", kNone, 3},
    {"BiasAddGrad", of_bias},
    {"BinaryCrossEntropyGrad", of_binary_cross_entropy, "reduction:b=1"},
    {"Conv2DBackpropFilterFusion", of_filters<false>,
     "format:i kernel_size:L stride:L dilation:L pad_mode:b pad_list:L mode:- group:l in_channel:- out_channel:- "
     "activation_type:-"},
    {"Conv2DBackpropInputFusion", of_convolution_input,
     "format:i kernel_size:L stride:L dilation:L pad_mode:b pad:- pad_list:L mode:- group:l in_channel:- out_channel:- "
     "activation_type:-"},
    {"DeConv2DGradFilter", of_filters<true>,
     "in_channel:- out_channel:- kernel_size:L pad_mode:b pad_list:L stride:L dilation:L group:l format:i "
     "activation_type:-"},
    {"Depend", depend, "", Trait::kStored},
    {"DivGrad", of_binary<BinaryKind::kDiv>, "", kNone, 2},
    {"DropoutGrad", of_dropout, "keep_prob:f"},
    {"FlattenGrad", of_flatten},
    {"LSTMGrad", of_lstm, kLstm, kNone, 4},
    {"LSTMGradData", without_its_partner, kLstm},
    {"LSTMGradWeight", without_its_partner, kLstm},
    {"LayerNormGrad", of_layer_norm, "begin_norm_axis:l begin_params_axis:l", kNone, 3},
    {"LogGrad", of_log},
    {"MaxPoolGrad", of_max_pool, kPool},
    {"MaximumGrad", of_binary<BinaryKind::kMax>, "grad_x:- grad_y:-", kNone, 2},
    {"MinimumGrad", of_binary<BinaryKind::kMin>, "grad_x:- grad_y:-", kNone, 2},
    {"MulGrad", of_binary<BinaryKind::kMul>, "", kNone, 2},
    {"NLLLossGrad", of_likelihood, "reduction:b"},
    {"NegGrad", of_negation},
    {"PowerGrad", of_power, "power:f scale:f shift:f"},
    {"ResizeGrad", of_resize, "method:b align_corners:b"},
    {"RsqrtGrad", of_inverse_root},
    {"SigmoidCrossEntropyWithLogitsGrad", of_sigmoid_cross_entropy},
    {"SmoothL1LossGrad", of_smooth_l1, "beta:f"},
    {"SqrtGrad", of_root},
    {"StridedSliceGrad", of_strided_slice,
     "begin_mask:l end_mask:l ellipsis_mask:l new_axis_mask:l shrink_axis_mask:l"},
    {"SubGrad", of_binary<BinaryKind::kSub>, "", kNone, 2},
};

}  // namespace

std::span<const Operator> gradient_operators() { return kOperators; }

}  // namespace sporeling::ms
