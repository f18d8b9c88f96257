#include "formats/onnx/model_file.h"

#include "base/error.h"
#include "formats/onnx/tensors.h"
#include "formats/onnx/wire.h"

namespace sporeling::onnx {
namespace {

enum ModelField : uint32_t { kIrVersion = 1, kGraph = 7, kOpsetImport = 8 };
enum OpsetField : uint32_t { kOpsetDomain = 1, kOpsetVersion = 2 };
enum GraphField : uint32_t { kNode = 1, kInitializer = 5, kGraphInput = 11, kGraphOutput = 12, kSparse = 15 };
enum NodeField : uint32_t { kInput = 1, kOutput = 2, kNodeName = 3, kOpType = 4, kAttribute = 5, kDomain = 7 };
enum ValueInfoField : uint32_t { kValueName = 1, kValueType = 2 };
enum SparseTensorField : uint32_t { kSparseValues = 1 };

/// ONNX's own domain has two spellings.
std::string_view plain_domain(std::string_view domain) { return domain == "ai.onnx" ? "" : domain; }

FileNode parse_node(std::string_view message) {
  FileNode node;
  for (Fields field(message); field.next();) {
    switch (field.number()) {
      case kInput: node.inputs.push_back(field.bytes()); break;
      case kOutput: node.outputs.push_back(field.bytes()); break;
      case kNodeName: node.name = field.bytes(); break;
      case kOpType: node.type = field.bytes(); break;
      case kAttribute: node.attributes.add(field.bytes()); break;
      case kDomain: node.domain = plain_domain(field.bytes()); break;
      default: break;
    }
  }
  if (node.name.empty() && !node.outputs.empty()) node.name = node.outputs[0];
  require(!node.type.empty(), "node '", node.name, "' has no operator");
  return node;
}

std::string_view required_name(std::string_view name, std::string_view role) {
  require(!name.empty(), "an ", role, " has no name");
  return name;
}

void parse_graph(std::string_view graph, ModelFile& file) {
  for (Fields field(graph); field.next();) {
    switch (field.number()) {
      case kNode: file.nodes.push_back(parse_node(field.bytes())); break;
      case kInitializer:
        file.initializers.push_back({required_name(tensor_name(field.bytes()), "initializer"), field.bytes()});
        break;
      case kSparse:
        file.sparse_initializers.push_back(
            required_name(tensor_name(bytes_field(field.bytes(), kSparseValues)), "initializer"));
        break;
      case kGraphInput:
        file.inputs.push_back(
            {required_name(bytes_field(field.bytes(), kValueName), "input"), bytes_field(field.bytes(), kValueType)});
        break;
      case kGraphOutput: file.outputs.push_back(required_name(bytes_field(field.bytes(), kValueName), "output")); break;
      default: break;
    }
  }
  require(!file.outputs.empty(), "the model has no outputs");
}

}  // namespace

ModelFile parse_model(std::string_view model) {
  ModelFile file;
  std::string_view graph;
  int64_t ir_version = 0;
  bool imports_operators = false;
  for (Fields field(model); field.next();) {
    if (field.number() == kIrVersion) {
      ir_version = field.integer();
    } else if (field.number() == kGraph) {
      require(graph.empty(), "the file holds more than one graph");
      graph = field.bytes();
    } else if (field.number() == kOpsetImport) {
      imports_operators = true;
      const bool is_own = plain_domain(bytes_field(field.bytes(), kOpsetDomain)).empty();
      if (is_own) file.opset = integer_field(field.bytes(), kOpsetVersion);
    }
  }
  constexpr std::string_view kLacks = "the file is cut off or not an ONNX model: it has no ";
  require(!graph.empty(), kLacks, "graph");
  require(ir_version > 0, kLacks, "IR version");
  // Before version 3, every model had the first operator set and none said so.
  if (!imports_operators && ir_version < 3) file.opset = 1;
  require(imports_operators || ir_version < 3, kLacks, "operator set");
  parse_graph(graph, file);
  return file;
}

}  // namespace sporeling::onnx
