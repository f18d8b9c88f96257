#include "formats/onnx/model_file.h"

#include <unordered_set>

#include "base/error.h"
#include "base/limits.h"
#include "formats/node_log.h"
#include "formats/onnx/tensors.h"
#include "formats/wire.h"

namespace sporeling::onnx {
namespace {

enum ModelField : uint32_t { kIrVersion = 1, kGraph = 7, kOpsetImport = 8, kFunction = 25 };
enum OpsetField : uint32_t { kOpsetDomain = 1, kOpsetVersion = 2 };
enum GraphField : uint32_t {
  kNode = 1,
  kInitializer = 5,
  kGraphInput = 11,
  kGraphOutput = 12,
  kValueInfo = 13,
  kSparse = 15
};
enum NodeField : uint32_t { kInput = 1, kOutput, kNodeName, kOpType, kAttribute, kDomain = 7, kOverload };
enum AttributeField : uint32_t { kAttributeName = 1, kAttributeGraph = 6 };
enum ValueInfoField : uint32_t { kValueName = 1, kValueType = 2 };
enum SparseTensorField : uint32_t { kSparseValues = 1 };
enum FunctionField : uint32_t {
  kFunctionName = 1,
  kFunctionInput = 4,
  kFunctionOutput = 5,
  kFunctionAttribute = 6,
  kFunctionNode = 7,
  kFunctionOpset = 9,
  kFunctionDomain = 10,
  kFunctionDefault = 11,
  kFunctionOverload = 13,
};

/// ONNX's own domain has two spellings.
std::string_view plain_domain(std::string_view domain) { return domain == "ai.onnx" ? "" : domain; }

void add_opset(std::string_view message, Opsets& opsets) {
  opsets[plain_domain(bytes_field(message, kOpsetDomain))] = integer_field(message, kOpsetVersion);
}

void add_captures(const FileGraph& graph, std::vector<std::string_view>& captures) {
  std::unordered_set<std::string_view> seen = {""};
  for (const auto* values : {&graph.inputs, &graph.initializers, &graph.sparse_initializers}) {
    for (const FileValue& value : *values) seen.insert(value.name);
  }
  for (const FileNode& node : graph.nodes) seen.insert(node.outputs.begin(), node.outputs.end());
  const auto use = [&](std::string_view name) {
    if (seen.insert(name).second) captures.push_back(name);
  };
  for (const FileNode& node : graph.nodes) {
    for (std::string_view name : node.inputs) use(name);
    for (std::string_view name : node.captures) use(name);
  }
  for (const FileValue& output : graph.outputs) use(output.name);
}

FileGraph parse_graph(std::string_view message, int depth);

void parse_attribute(std::string_view message, int depth, FileNode& node) {
  node.attributes.add(message);
  if (Fields field(message); field.next(kAttributeGraph)) {
    node.graphs.push_back(parse_graph(field.bytes(), depth + 1));
    node.graphs.back().attribute = bytes_field(message, kAttributeName);
    add_captures(node.graphs.back(), node.captures);
  }
}

FileNode parse_node(std::string_view message, int depth) {
  FileNode node;
  for (Fields field(message); field.next();) {
    switch (field.number()) {
      case kInput: node.inputs.push_back(field.bytes()); break;
      case kOutput: node.outputs.push_back(field.bytes()); break;
      case kNodeName: node.name = field.bytes(); break;
      case kOpType: node.type = field.bytes(); break;
      case kAttribute: parse_attribute(field.bytes(), depth, node); break;
      case kDomain: node.domain = plain_domain(field.bytes()); break;
      case kOverload: node.overload = field.bytes(); break;
      default: break;
    }
  }
  if (node.name.empty() && !node.outputs.empty()) node.name = node.outputs[0];
  require(!node.type.empty(), "node '", node.name, "' has no operator");
  return node;
}

void add_node(std::string_view message, int depth, FileGraph& graph) {
  check_limit(Limit::kNodes, std::ssize(graph.nodes) + 1, "the model has too many nodes");
  graph.nodes.push_back(parse_node(message, depth));
}

FileValue named(std::string_view name, std::string_view message, std::string_view role) {
  require(!name.empty(), "an ", role, " has no name");
  return {name, message};
}

FileValue parse_port(std::string_view message, std::string_view role) {
  return named(bytes_field(message, kValueName), bytes_field(message, kValueType), role);
}

FileGraph parse_graph(std::string_view message, int depth) {
  check_limit(Limit::kNesting, depth, "subgraphs are nested too deep");
  FileGraph graph;
  for (Fields field(message); field.next();) {
    switch (field.number()) {
      case kNode: add_node(field.bytes(), depth, graph); break;
      case kInitializer:
        graph.initializers.push_back(named(tensor_name(field.bytes()), field.bytes(), "initializer"));
        break;
      case kSparse:
        graph.sparse_initializers.push_back(
            named(tensor_name(bytes_field(field.bytes(), kSparseValues)), field.bytes(), "initializer"));
        break;
      case kGraphInput: graph.inputs.push_back(parse_port(field.bytes(), "input")); break;
      case kGraphOutput: graph.outputs.push_back(parse_port(field.bytes(), "output")); break;
      case kValueInfo: graph.value_infos.push_back(field.bytes()); break;
      default: break;
    }
  }
  return graph;
}

void parse_function(std::string_view message, ModelFile& file) {
  const std::string_view name = bytes_field(message, kFunctionName);
  const auto [entry, is_new] = file.functions.try_emplace(
      {plain_domain(bytes_field(message, kFunctionDomain)), name, bytes_field(message, kFunctionOverload)});
  require(is_new, "two functions are named '", name, "'");
  FileFunction& function = entry->second;
  for (Fields field(message); field.next();) {
    switch (field.number()) {
      case kFunctionInput: function.body.inputs.push_back({field.bytes()}); break;
      case kFunctionOutput: function.body.outputs.push_back({field.bytes()}); break;
      case kFunctionNode: add_node(field.bytes(), 0, function.body); break;
      case kFunctionOpset: add_opset(field.bytes(), function.opsets); break;
      case kFunctionAttribute: function.attribute_names += concat(field.bytes(), " "); break;
      case kFunctionDefault:
        function.defaults.add(field.bytes());
        function.attribute_names += concat(bytes_field(field.bytes(), kAttributeName), " ");
        break;
      default: break;
    }
  }
}

}  // namespace

const FileGraph* FileNode::graph(std::string_view attribute) const {
  for (const FileGraph& each : graphs) {
    if (each.attribute == attribute) return &each;
  }
  return nullptr;
}

DeclaredTypes declared_types(const FileGraph& graph) {
  DeclaredTypes types;
  for (const std::string_view info : graph.value_infos)
    types[bytes_field(info, kValueName)] = bytes_field(info, kValueType);
  for (const FileValue& output : graph.outputs) types[output.name] = output.message;
  return types;
}

ModelFile parse_model(std::string_view model) {
  ModelFile file;
  std::string_view graph;
  int64_t ir_version = 0;
  for (Fields field(model); field.next();) {
    if (field.number() == kIrVersion) {
      ir_version = field.integer();
    } else if (field.number() == kGraph) {
      require(graph.empty(), "the file holds more than one graph");
      graph = field.bytes();
    } else if (field.number() == kOpsetImport) {
      add_opset(field.bytes(), file.opsets);
    } else if (field.number() == kFunction) {
      parse_function(field.bytes(), file);
    }
  }
  constexpr std::string_view kLacks = "the file is cut off or not an ONNX model: it has no ";
  require(!graph.empty(), kLacks, "graph");
  require(ir_version > 0, kLacks, "IR version");
  // Before version 3, every model had the first operator set and none said so.
  if (file.opsets.empty() && ir_version < 3) file.opsets[""] = 1;
  require(!file.opsets.empty(), kLacks, "operator set");
  file.graph = parse_graph(graph, 0);
  require(!file.graph.outputs.empty(), "the model has no outputs");
  return file;
}

}  // namespace sporeling::onnx
