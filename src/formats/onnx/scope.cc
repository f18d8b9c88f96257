#include "formats/onnx/scope.h"

#include <optional>
#include <string>
#include <utility>

#include "formats/onnx/custom_node.h"
#include "formats/onnx/invoke.h"
#include "formats/onnx/node_order.h"
#include "formats/onnx/tensors.h"

namespace sporeling::onnx {

Scope::Scope(Scope& parent, Nest& nest)
    : reading_(parent.reading_),
      builder_(nest.builder()),
      opsets_(parent.opsets_),
      parent_(&parent),
      nest_(&nest),
      arguments_(parent.arguments_) {}

void Scope::read_initializers(const FileGraph& graph) {
  values_.reserve(graph.initializers.size() + graph.inputs.size() + graph.nodes.size());
  const auto read_all = [&](std::span<const FileValue> initializers, const auto& read) {
    for (const FileValue& initializer : initializers) {
      if (parent_ != nullptr && defines(initializer.name)) continue;  // The default of an input that is given.
      ValueId value = kNoValue;
      const auto add = [&] {
        std::shared_ptr<Constant> constant = read(initializer.message, reading_.storage);
        const bool is_weight = is_float(constant->type().dtype) && !constant->type().shape.empty();
        value = is_weight ? builder_.weight(std::string(initializer.name), std::move(constant))
                          : builder_.constant(std::move(constant));
      };
      reading_.log.attempt(add, "initializer '", initializer.name, "'");
      define(initializer.name, value != kNoValue ? value : placeholder(builder_));
    }
  };
  read_all(graph.initializers, read_tensor);
  read_all(graph.sparse_initializers, read_sparse_tensor);
}

void Scope::define(std::string_view name, ValueId value) {
  require(values_.emplace(name, value).second, "two values are named '", name, "'");
}

ValueId Scope::value_of(std::string_view name) {
  if (const auto found = values_.find(name); found != values_.end()) return found->second;
  if (parent_ == nullptr || !sees_parent_) {
    fail(Fault::kInvalidModel, "no node, input or initializer gives the value '", name, "'");
  }
  const ValueId outer = parent_->value_of(name);
  return outer != kNoValue ? nest_->import(outer) : kNoValue;
}

std::vector<ValueId> Scope::read_nodes(const FileGraph& graph) {
  const OriginId outer = builder_.origin();
  for (const FileNode* node : order_nodes(graph.nodes)) read_node(*node);
  if (parent_ != nullptr) builder_.set_origin(outer);
  std::vector<ValueId> outputs;
  for (const FileValue& output : graph.outputs) {
    outputs.push_back(value_of(output.name));
    require(outputs.back() != kNoValue, "the output '", output.name, "' is an input that is left out");
  }
  return outputs;
}

std::vector<ValueId> Scope::read_subgraph(const FileGraph& graph, Nest& nest, std::span<const ValueId> inputs,
                                          ValueId iteration) {
  const NodeLog::Level level(reading_.log);
  Scope inner(*this, nest);
  inner.iteration_ = iteration;
  require(inputs.size() <= graph.inputs.size(), "its ", graph.attribute, " has ", graph.inputs.size(), " inputs, not ",
          inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) inner.define(graph.inputs[i].name, inputs[i]);
  inner.read_initializers(graph);
  for (const FileValue& input : graph.inputs) {
    require(inner.defines(input.name), "the input '", input.name, "' of its ", graph.attribute, " is not given");
  }
  return inner.read_nodes(graph);
}

void Scope::read_node(const FileNode& node) {
  NodeLog& log = reading_.log;
  const OriginId origin = log.add(std::string(node.name), std::string(node.type));
  builder_.set_origin(origin);
  const auto version = opsets_->find(node.domain);
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  const auto read = [&] {
    require(!node.outputs.empty(), "it has no outputs");
    for (std::string_view name : node.inputs) inputs.push_back(name.empty() ? kNoValue : value_of(name));
    outputs = compose(node, inputs);
    // PyTorch's exporter stores equal weights once, and gives the others their names so. They are not tied.
    const auto copied =
        node.type == "Identity" && builder_.keeps_weights() ? variable_at(builder_.graph(), outputs[0]) : std::nullopt;
    if (copied)
      outputs[0] = builder_.weight(std::string(node.outputs[0]),
                                   std::make_shared<Constant>(builder_.graph().variables[*copied].initial.clone()));
    // Paddle's exporter has no initializers, and stores the weights in nodes.
    if (node.type != "Constant" || !builder_.keeps_weights() || !reading_.model.graph.initializers.empty()) return;
    const Node& stored = builder_[outputs[0]];
    if (stored.is_constant() && is_float(stored.type.dtype) && element_count(stored.type.shape) > 1)
      outputs[0] = builder_.weight(std::string(node.outputs[0]), stored.value);
  };
  const bool is_read = log.attempt(read, "node '", node.name, "' (", node.domain, node.domain.empty() ? "" : ".",
                                   node.type, ", opset ", version != opsets_->end() ? version->second : 0, ")");
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (node.has_output(i)) define(node.outputs[i], is_read ? outputs[i] : placeholder(builder_));
  }
  if (!is_read || parent_ != nullptr) return;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] != kNoValue) log[origin].inputs.push_back({std::string(node.inputs[i]), inputs[i]});
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (node.has_output(i)) log[origin].outputs.push_back({std::string(node.outputs[i]), outputs[i]});
  }
}

std::vector<ValueId> Scope::compose(const FileNode& given, std::vector<ValueId> inputs) {
  std::optional<FileNode> bound;
  if (given.attributes.has_references()) {
    require(arguments_ != nullptr, "an attribute refers to a function's, but the node is in none");
    bound = given;
    bound->attributes.resolve(*arguments_);
  }
  const FileNode& node = bound ? *bound : given;
  const auto& functions = reading_.model.functions;
  if (const auto function = functions.find({node.domain, node.type, node.overload}); function != functions.end()) {
    return call_function(function->second, node, inputs);
  }
  if (reading_.resolve_custom && !node.domain.empty() && node.graphs.empty() && !has_operator(node)) {
    if (std::vector<ValueId> results = compose_custom(node, inputs); !results.empty()) return results;
  }
  const auto version = opsets_->find(node.domain);
  const int64_t opset = version != opsets_->end() ? version->second : 0;
  const Operator& entry = operator_of(node, opset);
  if (entry.trait == Trait::kRandom) {
    const Composer composer(builder_);
    inputs.push_back(composer.join({moment(), composer.integers({builder_.origin()})}));
  }
  return invoke(entry, builder_, {reading_.storage, this, opset}, node, std::move(inputs));
}

std::vector<ValueId> Scope::compose_custom(const FileNode& node, std::vector<ValueId> inputs) {
  if (!reading_.types) reading_.types = declared_types(reading_.model.graph);
  const DeclaredTypes none;
  const auto foreign =
      reading_.resolve_custom(describe_custom(node, parent_ == nullptr ? *reading_.types : none, reading_.storage));
  if (!foreign) return {};
  for (ValueId& input : inputs) input = input != kNoValue ? input : builder_.constant(Tensor({DType::kF32, {0}}));
  return compose_foreign(builder_, foreign, std::move(inputs), node.outputs.size());
}

std::vector<ValueId> Scope::call_function(const FileFunction& function, const FileNode& node,
                                          std::span<const ValueId> inputs) {
  const FileGraph& body = function.body;
  node.attributes.require_known(function.attribute_names);
  require_support(node.graphs.empty(), "a graph as a function's attribute is not supported");
  require(inputs.size() <= body.inputs.size() && node.outputs.size() <= body.outputs.size(), "its function has only ",
          body.inputs.size(), " inputs and ", body.outputs.size(), " outputs");
  Attributes arguments = node.attributes;
  arguments.add_defaults(function.defaults);
  Opsets opsets = function.opsets;
  opsets.insert(opsets_->begin(), opsets_->end());

  const NodeLog::Level level(reading_.log);
  Nest nest(builder_, true);
  Scope inner(*this, nest);
  inner.opsets_ = &opsets;
  inner.sees_parent_ = false;
  inner.arguments_ = &arguments;
  for (size_t i = 0; i < body.inputs.size(); ++i)
    inner.define(body.inputs[i].name, i < inputs.size() ? inputs[i] : kNoValue);
  return inner.read_nodes(body);
}

ValueId Scope::moment() {
  const Composer composer(builder_);
  if (parent_ != nullptr) {
    const ValueId outer = nest_->import(parent_->moment());
    return iteration_ != kNoValue ? composer.join({outer, composer.flat(iteration_)}) : outer;
  }
  if (reading_.runs == kNoValue) {
    reading_.runs = builder_.variable(Tensor::zeros({DType::kI64, {1}}));
    builder_.assign(reading_.runs, composer.shifted(reading_.runs, 1));
  }
  return reading_.runs;
}

}  // namespace sporeling::onnx
