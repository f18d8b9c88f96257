#include "formats/layers.h"
#include "formats/ms/operator_table.h"
#include "ir/ops/reductions.h"
#include "ir/ops/training.h"

namespace sporeling::ms {
namespace {

using Values = std::vector<ValueId>;

float epsilon_of(const Call& call) { return static_cast<float>(call.options().real("epsilon")); }

/// `x * scale + shift`, which broadcast. The shift may be `kNoValue`.
ValueId affine(const Call& call, ValueId x, ValueId scale, ValueId shift) {
  return call.in_any_order(shift != kNoValue ? Values{x, scale, shift} : Values{x, scale}, [&](const Values& all) {
    return call.activated(call.add_optional(call.mul(all[0], all[1]), all.size() > 2 ? all[2] : kNoValue));
  });
}

/// The second and third outputs are the mean and the variance over `axes`.
void set_moments(Call& call, ValueId x, const Dims& axes) {
  if (call.output_count() == 1) return;
  const ValueId mean = call.reduce(ReduceKind::kMean, x, axes);
  const ValueId centred = call.sub(x, mean);
  const ValueId variance = call.reduce(ReduceKind::kMean, call.mul(centred, centred), axes);
  call.set_output(1, mean);
  call.set_output(2, variance);
}

/// Only in a training graph does the option "momentum" have one meaning.
float momentum_of(const Call& call) {
  if (!call.dialect().is_for_training) return 0.1F;
  const bool is_frozen = call.dialect().has_exact_types && !call.options().flag("is_training");
  return is_frozen ? 0 : static_cast<float>(call.options().real("momentum"));
}

ValueId batch_norm(Call& call, size_t mean, bool is_affine) {
  require_support(!call.options().flag("is_training") || call.dialect().is_for_training,
                  "its training mode needs a training graph");
  const ValueId x = call.input(0);
  // Only its gradient reads the other outputs, and finds the batch's statistics by itself.
  for (size_t i = 1; is_affine && i < 5; ++i)
    call.set_output(i, call.input(call.dialect().has_exact_types ? 3 + (i + 1) % 2 : i));
  if (is_affine && !call.is_constant(call.input(mean)) && call.rank(x) >= 2 && call.dtype(x) == DType::kF32) {
    std::vector operands = {call.image(x)};
    for (size_t i = 1; i < 5; ++i) operands.push_back(call.flat(call.input(i)));
    return call.from_image(call.emit(BatchNorm{epsilon_of(call), momentum_of(call)}, operands));
  }
  const ValueId root = call.unary(UnaryKind::kSqrt, call.shifted(call.input(mean + 1), epsilon_of(call)));
  const ValueId scale = call.div(is_affine ? call.input(1) : call.scalar_like(x, 1), root);
  const ValueId shift = call.sub(is_affine ? call.input(2) : call.scalar_like(x, 0), call.mul(call.input(mean), scale));
  return affine(call, x, call.by_channel(scale, x), call.by_channel(shift, x));
}

ValueId plain_batch_norm(Call& call) { return batch_norm(call, 1, false); }
ValueId fused_batch_norm(Call& call) { return batch_norm(call, 3, true); }

ValueId scale(Call& call) {
  const ValueId x = call.input(0);
  const auto aligned = [&](ValueId factor) {
    if (call.rank(factor) == 0) return factor;
    return call.unsqueeze(factor, axis_range(call.rank(factor), call.rank(x) - call.axis(call.rank(x))));
  };
  return affine(call, x, aligned(call.input(1)), call.has_input(2) ? aligned(call.input(2)) : kNoValue);
}

/// A list goes by channel, and anything else broadcasts.
Values with_parameter(const Call& call) {
  const ValueId given = call.input(1);
  return {call.input(0), call.rank(given) == 1 ? call.by_channel(given, call.input(0)) : given};
}

ValueId bias_add(Call& call) {
  return call.in_any_order(with_parameter(call), [&](const Values& all) { return call.add(all[0], all[1]); });
}

ValueId prelu(Call& call) {
  const ValueId slopes = call.flat(call.input(1));
  const ValueId slope =
      call.options().flag("channel_shared") ? call.at(slopes, 0, 0) : call.by_channel(slopes, call.input(0));
  return call.in_any_order({call.input(0), slope}, [&](const Values& all) { return call.prelu(all[0], all[1]); });
}

ValueId layer_norm(Call& call) {
  const ValueId x = call.input(0);
  const int rank = call.rank(x);
  ValueId y = call.emit(Normalize{call.axis(rank, "begin_norm_axis"), epsilon_of(call)}, {x});
  set_moments(call, x, axis_range(call.axis(rank, "begin_norm_axis"), rank));
  const Dims axes = axis_range(call.axis(rank, "begin_params_axis"), rank);
  for (size_t i = 1; i <= 2 && call.has_input(i); ++i) {
    const bool is_flat = call.rank(call.input(i)) == 1 && axes.rank() > 1 &&
                         call.declared_extent(call.input(i), 0) != call.declared_extent(x, rank - 1);
    y = call.binary(i == 1 ? BinaryKind::kMul : BinaryKind::kAdd, y,
                    is_flat ? call.reshape(call.input(i), call.extents(x, axes)) : call.input(i));
  }
  return y;
}

/// Unlike the other layers, these take the order of the axes from their input's label.
template <bool kHasGroups>
ValueId norm_by_channels(Call& call) {
  const bool is_last =
      call.dialect().has_channels_last && call.rank(call.input(0)) == 4 && call.input_info(0).has_channels_last;
  const ValueId x = is_last ? call.channels_first(call.input(0)) : call.input(0);
  const ValueId grouped = kHasGroups ? call.regroup(x, {0, call.options().integer("num_groups"), -1}) : x;
  ValueId y = call.emit(Normalize{2, epsilon_of(call)}, {grouped});
  if (kHasGroups) y = call.reshape(y, call.shape_of(x));
  if (call.has_input(1)) y = call.mul(y, call.per_channel(call.flat(call.input(1)), x));
  if (call.has_input(2)) y = call.add(y, call.per_channel(call.flat(call.input(2)), x));
  return is_last ? call.channels_last(y) : y;
}

ValueId l2_normalize(Call& call) {
  const ValueId x = call.input(0);
  const Dims axes =
      call.options().has("axis") ? checked_axes(call.options().dims("axis"), call.rank(x)) : Dims::iota(call.rank(x));
  const ValueId sums = call.reduce(ReduceKind::kSum, call.mul(x, x), axes);
  return call.activated(
      call.div(x, call.unary(UnaryKind::kSqrt, call.max(sums, call.scalar_like(x, epsilon_of(call))))));
}

ValueId local_response_norm(Call& call) {
  const std::string_view region = call.options().text("norm_region");
  require_support(region.empty() || region == "ACROSS_CHANNELS", "the region '", region, "' is not supported");
  const bool is_last = call.dialect().has_channels_last;
  const ValueId x = is_last ? call.input(0, 4) : call.channels_last(call.input(0, 4));
  const ValueId y = normalize_locally(call, x, call.options().integer("depth_radius"), call.options());
  return is_last ? y : call.channels_first(y);
}

template <bool kIsLogarithm>
ValueId softmax(Call& call) {
  require_support(call.options().list("axis").size() <= 1, "more than one axis is not supported");
  return call.softmax(call.input(0), call.axis(call.rank(call.input(0))), kIsLogarithm);
}

constexpr Operator kOperators[] = {
    {"BatchNorm", plain_batch_norm, "epsilon:f format:- is_training:b"},
    {"BiasAdd", bias_add, "format:-"},
    {"FusedBatchNorm", fused_batch_norm, "epsilon:f=0.0001 momentum:f=0.9 mode:-", Trait::kNone, 1, 5},
    {"GroupNormFusion", norm_by_channels<true>, "num_groups:l epsilon:f=0.00001 affine:-"},
    {"InstanceNorm", norm_by_channels<false>, "epsilon:f"},
    {"L2NormalizeFusion", l2_normalize, "axis:L epsilon:f activation_type:b"},
    {"LRN", local_response_norm, "depth_radius:l bias:f alpha:f beta:f norm_region:s"},
    {"LayerNormFusion", layer_norm, "begin_norm_axis:l epsilon:f=0.00001 elementwise_affine:b begin_params_axis:l",
     Trait::kNone, 1, 3},
    {"LogSoftmax", softmax<true>, "axis:l"},
    {"PReLUFusion", prelu, "channel_shared:b"},
    {"ScaleFusion", scale, "axis:l activation_type:b"},
    {"Softmax", softmax<false>, "axis:L"},
};

}  // namespace

std::span<const Operator> normalization_operators() { return kOperators; }

}  // namespace sporeling::ms
