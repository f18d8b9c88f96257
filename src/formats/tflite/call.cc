#include "formats/tflite/call.h"

#include <algorithm>
#include <limits>

#include "formats/tflite/quantized.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/movement.h"

namespace sporeling::tflite {

Call::Call(Builder& builder, Scope* scope, const FileNode& node, std::span<const ValueId> inputs)
    : ImageComposer(builder), scope_(scope), node_(node), outputs_(node.outputs.size(), kNoValue) {
  auto next = inputs.begin();
  for (const std::optional<TensorInfo>& info : node.inputs) inputs_.push_back(info ? *next++ : kNoValue);
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (has_input(i) && input_info(i).is_variable) update(i, inputs_[i]);
  }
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

ValueId Call::indices(size_t index) const {
  require(is_integer(dtype(input(index))), "its input number ", index + 1, " must hold integers, not ",
          dtype(input(index)));
  return cast(input(index), DType::kI64);
}

ValueId Call::real_input(size_t index) const {
  const bool is_scaled = is_integer(dtype(input(index))) && !input_info(index).scales.empty();
  return is_scaled ? dequantize(*this, input(index), input_info(index)) : input(index);
}

std::vector<ValueId> Call::inputs_from(size_t first) const {
  std::vector<ValueId> values;
  for (size_t i = first; i < inputs_.size(); ++i) values.push_back(input(i));
  return values;
}

const TensorInfo& Call::output_info(size_t index) const {
  require(index < node_.outputs.size(), "its output number ", index + 1, " is missing");
  return node_.outputs[index];
}

void Call::set_output(size_t index, ValueId value) {
  output_info(index);
  outputs_[index] = value;
}

ValueId Call::set_outputs(std::span<const ValueId> values) {
  for (size_t i = 0; i < values.size(); ++i) set_output(i, values[i]);
  return values.empty() ? kNoValue : values[0];
}

void Call::update(size_t index, ValueId value) {
  require(input_info(index).is_variable, "its input number ", index + 1, " must be a variable");
  const auto is_variable = [](const std::optional<TensorInfo>& info) { return info && info->is_variable; };
  outputs_.end()[-std::count_if(node_.inputs.begin() + index, node_.inputs.end(), is_variable)] = value;
}

std::vector<ValueId> Call::results_of(Read read) {
  if (const ValueId first = read(*this); first != kNoValue) set_output(0, first);
  for (size_t i = 0; i < outputs_.size(); ++i) {
    ValueId& value = outputs_[i];
    require(value != kNoValue, "the operator has no output number ", i + 1);
    const DType declared = node_.outputs[i].dtype;
    if (builder().has_unknown({&value, 1}) || dtype(value) == declared) continue;
    require((is_integer(dtype(value)) && is_integer(declared)) || (is_float(dtype(value)) && is_float(declared)),
            "its output number ", i + 1, " is declared as ", declared, ", but is ", dtype(value));
    value = narrowed(value, declared);
  }
  return outputs_;
}

ValueId Call::read_as_reals(Read read) {
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (has_input(i) && input_info(i).is_quantized()) inputs_[i] = real_input(i);
  }
  set_output(0, read(*this));
  for (size_t i = 0; i < outputs_.size(); ++i) {
    ValueId& value = outputs_[i];
    if (value != kNoValue && node_.outputs[i].is_quantized() && is_float(dtype(value)))
      value = quantize(*this, value, node_.outputs[i]);
  }
  return outputs_[0];
}

ValueId Call::read_as_stored(Read read) {
  const TensorInfo& result = output_info();
  const auto differs = [&](const std::optional<TensorInfo>& info) {
    if (!info || !info->is_quantized()) return false;
    if (!result.is_quantized()) return is_float(result.dtype);
    return info->scales != result.scales || info->zero_points != result.zero_points || info->dtype != result.dtype;
  };
  return std::any_of(node_.inputs.begin(), node_.inputs.end(), differs) ? read_as_reals(read) : read(*this);
}

ValueId Call::read_in_any_order(Read read) {
  bool is_per_channel = output_info().scales.size() > 1;
  for (size_t i = 0; i < inputs_.size(); ++i) is_per_channel = is_per_channel || input_info(i).scales.size() > 1;
  return !is_per_channel && put_channels_first(inputs_) ? channels_last(read(*this)) : read(*this);
}

ValueId Call::activated(ValueId x) const {
  const std::optional<UnaryFunction> function = activation_of(options().integer("activation"));
  return function ? emit(Unary{*function}, {x}) : x;
}

std::optional<UnaryFunction> activation_of(int64_t code) {
  switch (code) {
    case 0: return std::nullopt;
    case 1: return UnaryFunction{UnaryKind::kClamp, 0, std::numeric_limits<float>::infinity()};
    case 2: return UnaryFunction{UnaryKind::kClamp, -1, 1};
    case 3: return UnaryFunction{UnaryKind::kClamp, 0, 6};
    case 4: return UnaryFunction{UnaryKind::kTanh};
    default: fail(Fault::kUnsupported, "the activation number ", code, " is not supported");
  }
}

}  // namespace sporeling::tflite
