#include "formats/onnx/call.h"

#include <string>

#include "formats/onnx/scope.h"
#include "formats/onnx/tensors.h"

namespace sporeling::onnx {

ValueId Call::input(size_t index) const {
  require(has_input(index), "its input number ", index + 1, " is missing");
  return inputs_[index];
}

ValueId Call::input(size_t index, int rank) const {
  require(this->rank(input(index)) == rank, "its input number ", index + 1, " must have ", rank, " axes, but is ",
          builder().type(input(index)));
  return input(index);
}

std::vector<ValueId> Call::all_inputs() const {
  input(0);
  return inputs_from(0);
}

std::vector<ValueId> Call::inputs_from(size_t first) const {
  std::vector<ValueId> values;
  for (size_t i = first; i < node_.inputs.size(); ++i) values.push_back(input(i));
  return values;
}

ValueId Call::tensor_attribute(std::string_view name) const {
  return builder().constant(read_tensor(attributes().tensor(name), setting_.storage));
}

ValueId Call::sparse_attribute(std::string_view name) const {
  return builder().constant(read_sparse_tensor(attributes().sparse_tensor(name), setting_.storage));
}

ValueId Call::strings_attribute(std::string_view name) const { return strings(attributes().texts(name)); }

ValueId Call::strings(std::span<const std::string_view> texts) const {
  return builder().constant(
      Tensor::of_strings({std::ssize(texts)}, std::vector<std::string>(texts.begin(), texts.end())));
}

int Call::axis(int64_t fallback, int rank) const { return checked_axis(attributes().integer("axis", fallback), rank); }

ValueId Call::integer_list(std::string_view name, size_t index) const {
  require(has_list(name, index), "its list '", name, "' is missing");
  if (!has_input(index)) return builder().integers(attributes().integers(name));
  require(!attributes().has(name), "its list '", name, "' is both an attribute and an input");
  require(is_integer(dtype(input(index))), "its list '", name, "' must hold integers, not ", dtype(input(index)));
  return cast(input(index), DType::kI64);
}

Dims Call::given_axes(size_t index) const {
  if (!has_list("axes", index)) return {};
  return Dims(known(integer_list("axes", index)));
}

std::vector<ValueId> Call::read_graph(std::string_view attribute, Nest& nest, std::span<const ValueId> inputs,
                                      ValueId iteration) const {
  const FileGraph* graph = node_.graph(attribute);
  if (graph == nullptr) fail(Fault::kInvalidModel, "the graph '", attribute, "' is missing");
  return setting_.scope->read_subgraph(*graph, nest, inputs, iteration);
}

void Call::set_output(size_t index, ValueId value) {
  if (index < outputs_.size()) outputs_[index] = value;
}

ValueId Call::set_outputs(std::span<const ValueId> values) {
  for (size_t i = 0; i < values.size(); ++i) set_output(i, values[i]);
  return outputs_[0];
}

ValueId Call::read_in_float32(ValueId (*read)(Call&)) {
  DType narrow = DType::kF32;
  for (ValueId& value : inputs_) {
    if (value == kNoValue || !is_half(dtype(value))) continue;
    if (narrow == DType::kF32) narrow = dtype(value);
    value = widened(value);
  }
  set_output(0, read(*this));
  for (ValueId& value : outputs_) {
    if (value != kNoValue && dtype(value) == DType::kF32) value = narrowed(value, narrow);
  }
  return outputs_[0];
}

}  // namespace sporeling::onnx
