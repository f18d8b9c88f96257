#include <algorithm>
#include <cmath>

#include "formats/onnx/operator_table.h"
#include "formats/onnx/tensors.h"
#include "ir/ops/reductions.h"
#include "ir/ops/spatial.h"
#include "ir/ops/training.h"

namespace sporeling::onnx {
namespace {

float epsilon_of(const Call& call) { return call.attributes().real("epsilon", 1e-5F); }

/// The first input, which has a batch and channels.
ValueId image_of(const Call& call) {
  require(call.rank(call.input(0)) >= 2, "its input must have at least 2 axes, not ", call.rank(call.input(0)));
  return call.input(0);
}

/// x * scale + shift, with an entry of each for every channel.
ValueId affine(const Call& call, ValueId x, ValueId scale, ValueId shift) {
  const ValueId scaled = call.mul(x, call.per_channel(call.cast(scale, call.dtype(x)), x));
  return call.add(scaled, call.per_channel(call.cast(shift, call.dtype(x)), x));
}

/// sqrt(mean(x^2) + epsilon)
ValueId root_mean_square(const Call& call, ValueId x, const Dims& axes) {
  const ValueId mean = call.reduce(ReduceKind::kMean, call.mul(x, x), axes);
  return call.unary(UnaryKind::kSqrt, call.add(mean, call.scalar_like(x, epsilon_of(call))));
}

void screen_batch_normalization(const FileNode& node) {
  const size_t most_outputs = node.attributes.flag("training_mode") ? 3 : 1;
  for (size_t i = most_outputs; i < node.outputs.size(); ++i) {
    require_support(!node.has_output(i), "training mode is not supported before operator set 14");
  }
}

ValueId fold_batch_normalization(const Call& call) {
  const ValueId x = call.input(0);
  const int64_t channels = call.length(call.input(1));
  for (size_t i = 2; i < 5; ++i) require(call.length(call.input(i)) == channels, "its statistics differ in length");
  std::vector<double> scale = call.numbers(call.input(1));
  std::vector<double> shift = call.numbers(call.input(2));
  const std::vector<double> mean = call.numbers(call.input(3));
  const std::vector<double> variance = call.numbers(call.input(4));
  const double epsilon = epsilon_of(call);
  for (int64_t c = 0; c < channels; ++c) {
    scale[c] /= std::sqrt(variance[c] + epsilon);
    shift[c] -= mean[c] * scale[c];
  }
  return affine(call, x, call.list(call.dtype(x), scale), call.list(call.dtype(x), shift));
}

/// By the batch's own statistics, which is also how networks that standardise their weights are exported.
ValueId train_batch_normalization(Call& call) {
  const ValueId x = call.widened(image_of(call));
  Dims axes = Dims::iota(call.rank(x));
  axes.erase(1);
  const ValueId mean = call.reduce(ReduceKind::kMean, x, axes);
  const ValueId centred = call.sub(x, mean);
  const ValueId variance = call.reduce(ReduceKind::kMean, call.mul(centred, centred), axes);
  const double momentum = call.attributes().real("momentum", 0.9F);
  const auto blended = [&](ValueId running, ValueId present) {
    const ValueId change = call.cast(call.scaled(call.squeeze(present, axes), 1 - momentum), call.dtype(running));
    return call.add(call.scaled(running, momentum), change);
  };
  call.set_output(1, blended(call.input(3), mean));
  call.set_output(2, blended(call.input(4), variance));
  const ValueId deviation = call.unary(UnaryKind::kSqrt, call.add(variance, call.scalar_like(x, epsilon_of(call))));
  return affine(call, call.cast(call.div(centred, deviation), call.dtype(call.input(0))), call.input(1), call.input(2));
}

ValueId batch_normalization(Call& call) {
  const ValueId x = call.input(0);
  require(is_float(call.dtype(x)), "it takes floats, not ", call.dtype(x));
  if (!call.attributes().flag("spatial", true)) {  // Operator set 7 allows statistics for each position.
    const ValueId deviation = call.unary(UnaryKind::kSqrt, call.shifted(call.input(4), epsilon_of(call)));
    return call.add(call.mul(call.sub(x, call.input(3)), call.div(call.input(1), deviation)), call.input(2));
  }
  const bool is_kept = call.builder().keeps_weights() || !call.attributes().flag("training_mode");
  if (is_kept && !call.is_constant(call.input(3)) && call.rank(x) >= 2) {
    std::vector<ValueId> operands = call.all_inputs();
    for (ValueId& operand : operands) operand = call.cast(operand, call.dtype(call.widened(x)));
    for (size_t i = 1; i < 3; ++i) call.set_output(i, call.input(2 + i));
    const BatchNorm norm = {static_cast<float>(epsilon_of(call)), 1 - call.attributes().real("momentum", 0.9F)};
    if (call.dtype(operands[0]) == DType::kF32) return call.narrowed(call.emit(norm, operands), call.dtype(x));
  }
  if (call.attributes().flag("training_mode")) return train_batch_normalization(call);
  const std::vector<ValueId> inputs = call.all_inputs();
  if (std::all_of(inputs.begin() + 1, inputs.end(), [&](ValueId value) { return call.is_constant(value); })) {
    return fold_batch_normalization(call);
  }
  const ValueId variance = call.widened(call.input(4));
  const ValueId deviation =
      call.unary(UnaryKind::kSqrt, call.add(variance, call.scalar_like(variance, epsilon_of(call))));
  const ValueId scale = call.div(call.cast(call.input(1), call.dtype(deviation)), deviation);
  const ValueId centred = call.sub(x, call.per_channel(call.cast(call.input(3), call.dtype(x)), x));
  return affine(call, centred, scale, call.input(2));
}

ValueId instance_normalization(Call& call) {
  const ValueId normal = call.emit(Normalize{2, epsilon_of(call)}, {image_of(call)});
  return affine(call, normal, call.input(1), call.input(2));
}

/// Before operator set 21, the scale and the shift have an entry for each group and not for each channel.
ValueId group_normalization(Call& call) {
  const ValueId x = image_of(call);
  const int64_t groups = call.attributes().integer("num_groups");
  require(groups > 0, "it has ", groups, " groups");
  const ValueId count = call.integers({groups});
  const ValueId grouped = call.join({call.extents(x, {0}), count, call.div(call.extents(x, {1}), count),
                                     call.extents(x, axis_range(2, call.rank(x)))});
  const ValueId normal = call.emit(Normalize{2, epsilon_of(call)}, {call.reshape(x, grouped)});
  if (call.opset() < 21) return call.reshape(affine(call, normal, call.input(1), call.input(2)), call.shape_of(x));
  return affine(call, call.reshape(normal, call.shape_of(x)), call.input(1), call.input(2));
}

int first_axis_of(const Call& call) {
  return checked_axis(call.attributes().integer("axis", -1), call.rank(call.input(0)));
}

ValueId layer_normalization(Call& call) {
  const ValueId x = call.input(0);
  const int first_axis = first_axis_of(call);
  if (call.node().has_output(1) || call.node().has_output(2)) {
    const DType stash = to_dtype(call.attributes().integer("stash_type", 1));
    const Dims axes = axis_range(first_axis, call.rank(x));
    const ValueId wide = call.widened(x);
    const ValueId mean = call.reduce(ReduceKind::kMean, wide, axes);
    const ValueId deviation = root_mean_square(call, call.sub(wide, mean), axes);
    call.set_output(1, call.cast(mean, stash));
    call.set_output(2, call.cast(call.unary(UnaryKind::kReciprocal, deviation), stash));
  }
  const ValueId scaled = call.mul(call.emit(Normalize{first_axis, epsilon_of(call)}, {x}), call.input(1));
  return call.has_input(2) ? call.add(scaled, call.input(2)) : scaled;
}

ValueId rms_normalization(Call& call) {
  const ValueId x = call.widened(call.input(0));
  const ValueId normal = call.div(x, root_mean_square(call, x, axis_range(first_axis_of(call), call.rank(x))));
  return call.mul(call.narrowed(normal, call.dtype(call.input(1))), call.input(1));
}

/// The channels become the first spatial axis of a pool.
ValueId local_response_normalization(Call& call) {
  const Attributes& attributes = call.attributes();
  const ValueId x = image_of(call);
  const int64_t size = attributes.integer("size");
  require(size > 0, "its size is ", size);
  Window window{std::vector<WindowAxis>(call.rank(x) - 1)};
  window.axes[0] = {.size = size, .pad_begin = (size - 1) / 2, .pad_end = size / 2};
  const ValueId squares = call.unsqueeze(call.mul(x, x), {1});
  const ValueId mean = call.squeeze(call.emit(Pool{Pool::Kind::kMeanWithPadding, window}, {squares}), {1});
  const ValueId scaled = call.scaled(mean, attributes.real("alpha", 1e-4F));
  const ValueId base = call.add(scaled, call.scalar_like(x, attributes.real("bias", 1)));
  return call.div(x, call.binary(BinaryKind::kPow, base, call.scalar_like(x, attributes.real("beta", 0.75F))));
}

ValueId lp_normalization(Call& call) {
  const ValueId x = call.input(0);
  const int64_t order = call.attributes().integer("p", 2);
  require(order == 1 || order == 2, "its p must be 1 or 2, not ", order);
  const ValueId terms = order == 1 ? call.unary(UnaryKind::kAbs, x) : call.mul(x, x);
  const ValueId sum = call.reduce(ReduceKind::kSum, terms, {call.axis(-1, call.rank(x))});
  const ValueId zero = call.scalar_like(x, 0);
  return call.select(call.equal(sum, zero), zero, call.div(x, order == 1 ? sum : call.unary(UnaryKind::kSqrt, sum)));
}

ValueId mean_variance_normalization(Call& call) {
  const ValueId x = call.input(0);
  const Attributes& attributes = call.attributes();
  const Dims axes =
      checked_axes(attributes.has("axes") ? Dims(attributes.integers("axes")) : Dims{0, 2, 3}, call.rank(x));
  const ValueId centred = call.sub(x, call.reduce(ReduceKind::kMean, x, axes));
  const ValueId variance = call.reduce(ReduceKind::kMean, call.mul(centred, centred), axes);
  return call.div(centred, call.shifted(call.unary(UnaryKind::kSqrt, variance), 1e-9));
}

constexpr Operator kOperators[] = {
    {"LpNormalization", 1, in_float32<lp_normalization>, "axis p"},
    {"MeanVarianceNormalization", 1, in_float32<mean_variance_normalization>, "axes"},
    {"SimplifiedLayerNormalization", 2, rms_normalization, "axis epsilon stash_type"},
    {"BatchNormalization", 5, in_float32<batch_normalization>, "epsilon momentum spatial training_mode",
     screen_batch_normalization},
    {"GroupNormalization", 3, group_normalization, "epsilon num_groups stash_type"},
    {"InstanceNormalization", 3, instance_normalization, "epsilon"},
    {"LRN", 1, in_float32<local_response_normalization>, "alpha beta bias size"},
    {"LayerNormalization", 3, layer_normalization, "axis epsilon stash_type"},
    {"RMSNormalization", 2, rms_normalization, "axis epsilon stash_type"},
};

}  // namespace

std::span<const Operator> normalization_operators() { return kOperators; }

}  // namespace sporeling::onnx
