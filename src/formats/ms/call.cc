#include "formats/ms/call.h"

#include <algorithm>
#include <cfloat>
#include <limits>

#include "formats/ms/operator_table.h"
#include "formats/ms/quantized.h"

namespace sporeling::ms {

Call::Call(Builder& builder, const DescribedNode& node, std::span<const ValueId> inputs)
    : ImageComposer(builder), node_(node), outputs_(node.outputs.size(), kNoValue) {
  auto next = inputs.begin();
  for (const std::optional<TensorInfo>& info : node.inputs) inputs_.push_back(info ? *next++ : kNoValue);
}

bool Call::keeps_elements() const {
  if (node_.op->trait != Trait::kMoves && node_.op->trait != Trait::kJoins) return node_.op->trait == Trait::kStored;
  const TensorInfo& result = output_info();
  return std::ranges::all_of(node_.inputs, [&](const std::optional<TensorInfo>& info) {
    if (!info || !info->is_quantized()) return true;
    if (info->scales.size() > 1 || info->dtype != result.dtype) return false;
    return !result.is_quantized() || (info->scales == result.scales && info->zero_points == result.zero_points);
  });
}

std::vector<ValueId> Call::results_of(Builder& builder, const DescribedNode& node, std::span<const ValueId> inputs) {
  Call call(builder, node, inputs);
  const bool keeps = call.keeps_elements();
  for (size_t i = 0; i < call.inputs_.size(); ++i) {
    ValueId& x = call.inputs_[i];
    if (x == kNoValue) continue;
    if (is_half(call.dtype(x))) x = call.widened(x);
    if (keeps || !is_integer(call.dtype(x)) || !call.input_info(i).is_quantized()) continue;
    const auto widen = [&](const std::vector<ValueId>& each) {
      return dequantize(call, each[0], call.input_info(i), scaled_axis(call, i));
    };
    x = call.input_info(i).scales.size() == 1 ? call.in_any_order({x}, widen) : widen({x});
  }
  const bool is_turned = node.op->trait == Trait::kElementwise && call.put_channels_first(call.inputs_);
  const ValueId first = node.op->read(call);
  call.set_output(0, is_turned ? call.channels_last(first) : first);
  for (size_t i = 0; i < call.outputs_.size(); ++i) {
    ValueId& y = call.outputs_[i];
    const TensorInfo& info = node.outputs[i];
    require(y != kNoValue, "the operator has no output number ", i + 1);
    if (builder.type(y).form != Form::kTensor || !info.dtype) continue;
    if (info.is_quantized() && is_float(call.dtype(y)) && node.op->trait != Trait::kStored) {
      y = call.in_any_order({y},
                            [&](const std::vector<ValueId>& x) { return quantize(call, x[0], info, *info.dtype); });
    } else if (node.dialect.has_exact_types && !is_half(*info.dtype)) {
      y = call.cast(y, *info.dtype);
    }
  }
  return call.outputs_;
}

const TensorInfo& Call::input_info(size_t index) const {
  if (index < node_.inputs.size()) {
    if (const std::optional<TensorInfo>& info = node_.inputs[index]) return *info;
  }
  fail(Fault::kInvalidModel, "its input number ", index + 1, " is missing");
}

ValueId Call::input(size_t index) const {
  input_info(index);
  return inputs_[index];
}

ValueId Call::input(size_t index, int rank) const {
  require(this->rank(input(index)) == rank, "its input number ", index + 1, " must have ", rank, " axes, but is ",
          builder().type(input(index)));
  return input(index);
}

ValueId Call::index_list(size_t index, std::string_view option) const {
  return has_input(index) ? index_list(index) : list(DType::kI64, options().list(option));
}

std::vector<ValueId> Call::inputs_from(size_t first) const {
  std::vector<ValueId> values = {input(first)};
  for (size_t i = first + 1; i < inputs_.size(); ++i) values.push_back(input(i));
  return values;
}

const TensorInfo& Call::output_info(size_t index) const {
  require(index < node_.outputs.size(), "its output number ", index + 1, " is missing");
  return node_.outputs[index];
}

void Call::set_output(size_t index, ValueId value) {
  if (index < outputs_.size()) outputs_[index] = value;
}

ValueId Call::set_outputs(std::span<const ValueId> values) {
  require(!values.empty(), "it has no outputs");
  for (size_t i = 0; i < values.size(); ++i) set_output(i, values[i]);
  return values[0];
}

ValueId Call::by_channel(ValueId list, ValueId x) const {
  if (rank(x) == 0) return as_scalar(list);
  return along(flat(list), dialect().has_channels_last || rank(x) == 1 ? rank(x) - 1 : 1, rank(x));
}

ValueId Call::activated(ValueId x) const {
  using enum UnaryKind;
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const auto real = [&](std::string_view name) { return static_cast<float>(options().real(name)); };
  switch (const int64_t code = options().integer("activation_type"); static_cast<Activation>(code)) {
    case Activation::kNone:
    case Activation::kLinear: return x;
    case Activation::kRelu: return unary(kClamp, x, 0, kInfinity);
    case Activation::kSigmoid: return unary(kSigmoid, x);
    case Activation::kRelu6: return unary(kClamp, x, 0, 6);
    case Activation::kElu: return unary(kElu, x, real("alpha"));
    case Activation::kLeakyRelu: return unary(kLeakyRelu, x, real("alpha"));
    case Activation::kAbs: return unary(kAbs, x);
    case Activation::kSoftsign: return div(x, shifted(unary(kAbs, x), 1));
    case Activation::kSoftplus: return unary(kSoftplus, x);
    case Activation::kTanh: return unary(kTanh, x);
    case Activation::kSelu: return scaled(unary(kElu, x, 1.6732632F), 1.050701);
    case Activation::kHardSwish: return unary(kHardSwish, x, 1.0F / 6, 0.5F);
    case Activation::kHardSigmoid: return unary(kHardSigmoid, x, 1.0F / 6, 0.5F);
    case Activation::kHardTanh:
      // The converter spells a missing lower bound as the least positive float.
      return unary(kClamp, x, real("min_val") == FLT_MIN ? -kInfinity : real("min_val"),
                   real("max_val") == FLT_MAX ? kInfinity : real("max_val"));
    case Activation::kSign: return unary(kSign, x);
    case Activation::kSwish: return unary(kSilu, x);
    case Activation::kGelu: return unary(options().flag("approximate") ? kGeluTanh : kGelu, x);
    default: fail(Fault::kUnsupported, "the activation number ", code, " is not supported");
  }
}

}  // namespace sporeling::ms
