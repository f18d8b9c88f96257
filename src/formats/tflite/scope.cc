#include "formats/tflite/scope.h"

#include <algorithm>
#include <utility>

#include "formats/nesting.h"

namespace sporeling::tflite {
namespace {

enum ModelField { kOperatorCodes = 1, kSubgraphs };
enum SubgraphField { kTensors, kGraphInputs, kGraphOutputs, kNodes };
enum CodeField { kShortCode, kCustomName, kVersion, kCode };
enum NodeField {
  kCodeIndex,
  kInputs,
  kOutputs,
  kOptionsType,
  kOptions,
  kCustomOptions,
  kSecondOptionsType = 11,
  kSecondOptions
};
constexpr int kTensorNameField = 3;

Options read_options(const Operator& entry, const Table& node) {
  if (entry.code == kCustomCode) return {node.bytes(kCustomOptions), entry.layout};
  if (entry.options_type == 0) return {};
  const int field = entry.options_type < 0 ? kSecondOptionsType : kOptionsType;
  const int type = node.scalar<uint8_t>(field);
  require(type == 0 || type == std::abs(entry.options_type), "its options are those of another operator");
  return {node.table(field + 1), entry.layout};
}

}  // namespace

Scope::Scope(Reading& reading, Builder& builder, int64_t subgraph, const Scope* parent)
    : reading_(reading),
      builder_(builder),
      subgraph_(reading.model.entry(kSubgraphs, subgraph, "subgraph")),
      is_outermost_(parent == nullptr),
      is_unconditional_(parent == nullptr || (parent->is_unconditional_ && &parent->builder_ == &builder)) {}

std::vector<int32_t> Scope::input_tensors() const { return subgraph_.scalars<int32_t>(kGraphInputs); }

std::vector<int32_t> Scope::output_tensors() const { return subgraph_.scalars<int32_t>(kGraphOutputs); }

TensorInfo Scope::info(int64_t tensor) const { return read_tensor_info(subgraph_.entry(kTensors, tensor, "tensor")); }

ValueId Scope::value_of(int32_t tensor) {
  if (const auto found = values_.find(tensor); found != values_.end()) return found->second;
  const TensorInfo described = info(tensor);
  if (described.is_variable) {
    require_support(is_outermost_, "a variable tensor inside a subgraph is not supported");
    return values_[tensor] = variables_[tensor] = builder_.variable(reading_.buffers.initial_value(described));
  }
  std::shared_ptr<Constant> constant = reading_.buffers.read(subgraph_.entry(kTensors, tensor, "tensor"), described);
  require(constant != nullptr, "no node, input or buffer gives the tensor '", described.name, "'");
  const bool is_weight = is_float(constant->type().dtype) && element_count(constant->type().shape) > 1;
  return values_[tensor] = is_weight ? builder_.weight(std::string(described.name), std::move(constant))
                                     : builder_.constant(std::move(constant));
}

void Scope::read_nodes() {
  const OriginId outer = builder_.origin();
  for (size_t index = 0; index < subgraph_.count(kNodes); ++index)
    read_node(subgraph_.entry(kNodes, index, "node"), index);
  builder_.set_origin(outer);
  for (const auto& [tensor, variable] : variables_) builder_.assign(variable, values_[tensor]);
}

std::vector<ValueId> Scope::read_subgraph(Builder& builder, int64_t subgraph, std::span<const ValueId> inputs) const {
  const NodeLog::Level level(reading_.log);
  Scope inner(reading_, builder, subgraph, this);
  const std::vector<int32_t> tensors = inner.input_tensors();
  require(tensors.size() == inputs.size(), "subgraph ", subgraph, " has ", tensors.size(), " inputs, not ",
          inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) inner.define(tensors[i], inputs[i]);
  inner.read_nodes();
  std::vector<ValueId> outputs;
  for (const int32_t tensor : inner.output_tensors()) outputs.push_back(inner.value_of(tensor));
  return outputs;
}

std::vector<bool> Scope::passed_through(int64_t subgraph) const {
  const Scope inner(reading_, builder_, subgraph, this);
  const std::vector<int32_t> inputs = inner.input_tensors();
  const std::vector<int32_t> outputs = inner.output_tensors();
  std::vector<bool> are_same(inputs.size());
  for (size_t i = 0; i < std::min(inputs.size(), outputs.size()); ++i) are_same[i] = inputs[i] == outputs[i];
  return are_same;
}

void Scope::read_node(const Table& node, int64_t index) {
  const Table codes = reading_.model.entry(kOperatorCodes, node.scalar<uint32_t>(kCodeIndex), "operator code");
  const int code = std::max<int>(codes.scalar<int8_t>(kShortCode), codes.scalar<int32_t>(kCode));
  const std::string type = operator_name(code, codes.bytes(kCustomName));
  const std::vector<int32_t> outputs = node.scalars<int32_t>(kOutputs);
  std::string name(outputs.empty() ? "" : subgraph_.entry(kTensors, outputs[0], "tensor").bytes(kTensorNameField));
  if (name.empty()) name = concat("#", index);
  const OriginId origin = reading_.log.add(name, type);
  builder_.set_origin(origin);
  const auto read = [&] {
    const Operator* entry = find_operator(code, codes.bytes(kCustomName));
    if (entry == nullptr) fail(Fault::kUnsupported, "the operator is not supported");
    compose(*entry, node, origin);
  };
  if (reading_.log.attempt(read, "node '", name, "' (", type, ", version ", codes.scalar<int32_t>(kVersion, 1), ")"))
    return;
  for (const int32_t tensor : outputs) define(tensor, placeholder(builder_));
}

void Scope::compose(const Operator& entry, const Table& node, OriginId origin) {
  const auto parsed = std::make_shared<FileNode>(FileNode{read_options(entry, node)});
  const auto describe = [&](int32_t tensor) {
    TensorInfo described = info(tensor);
    require_support(!described.is_complex || entry.trait != Trait::kNone, "complex numbers are not supported here");
    return described;
  };
  std::vector<int32_t> results = node.scalars<int32_t>(kOutputs);
  const size_t output_count = results.size();
  std::vector<Port> ports;
  std::vector<ValueId> inputs;
  for (const int32_t tensor : node.scalars<int32_t>(kInputs)) {
    if (tensor == -1) {
      parsed->inputs.emplace_back();
      continue;
    }
    const TensorInfo described = describe(tensor);
    parsed->inputs.emplace_back(described);
    ports.push_back({described.name, inputs.emplace_back(value_of(tensor))});
    if (described.is_variable) results.push_back(tensor);
  }
  for (const int32_t tensor : results) parsed->outputs.push_back(describe(tensor));

  const auto recipe = [parsed, read = entry.read](Builder& builder, std::span<const ValueId> operands) {
    return Call(builder, nullptr, *parsed, operands).results_of(read);
  };
  const std::vector<ValueId> values = entry.trait == Trait::kNeedsScope
                                          ? Call(builder_, this, *parsed, inputs).results_of(entry.read)
                                          : compose_or_defer(builder_, inputs, results.size(), recipe);
  for (size_t i = 0; i < results.size(); ++i) define(results[i], values[i]);
  if (!is_outermost_) return;
  reading_.log[origin].inputs = std::move(ports);
  for (size_t i = 0; i < output_count; ++i)
    reading_.log[origin].outputs.push_back({parsed->outputs[i].name, values[i]});
}

}  // namespace sporeling::tflite
