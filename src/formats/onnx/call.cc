#include "formats/onnx/call.h"

#include "formats/onnx/tensors.h"

namespace sporeling::onnx {

ValueId Call::input(size_t index) const {
  require(has_input(index), "its input number ", index + 1, " is missing");
  return inputs_[index];
}

std::vector<ValueId> Call::all_inputs() const {
  std::vector<ValueId> values{input(0)};
  for (size_t i = 1; i < inputs_.size(); ++i) values.push_back(input(i));
  return values;
}

ValueId Call::tensor_attribute(std::string_view name) const {
  return builder().constant(read_tensor(attributes().tensor(name), file_));
}

ValueId Call::integer_list(std::string_view name, size_t index) const {
  require(has_list(name, index), "its list '", name, "' is missing");
  if (!has_input(index)) return builder().integers(attributes().integers(name));
  require(!attributes().has(name), "its list '", name, "' is both an attribute and an input");
  require(is_integer(dtype(input(index))), "its list '", name, "' must hold integers, not ", dtype(input(index)));
  return cast(input(index), DType::kI64);
}

Dims Call::given_axes(size_t index) const {
  if (!has_list("axes", index)) return {};
  const ValueId axes = integer_list("axes", index);
  require_support(is_constant(axes), "axes that are not constant are not supported");
  return Dims(builder()[axes].value->tensor().elements<const int64_t>());
}

void Call::set_output(size_t index, ValueId value) {
  if (index < outputs_.size()) outputs_[index] = value;
}

int checked_axis(int64_t axis, int rank) {
  require(axis >= -rank && axis < rank, "the axis ", axis, " is out of range for ", rank, " axes");
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Dims checked_axes(const Dims& axes, int rank) {
  Dims result;
  for (int64_t given : axes) {
    const int axis = checked_axis(given, rank);
    require(!result.contains(axis), "the axis ", axis, " is given twice");
    result.push_back(axis);
  }
  return result;
}

}  // namespace sporeling::onnx
