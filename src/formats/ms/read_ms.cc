#include "formats/ms/read_ms.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

#include "formats/ms/effects.h"
#include "formats/ms/fields.h"
#include "formats/ms/interpreter.h"
#include "formats/ms/operator_table.h"
#include "formats/ms/tensors.h"
#include "formats/ms/v0.h"
#include "formats/ms/write/restate.h"

namespace sporeling::ms {
namespace {

int release_of(std::string_view version) {
  constexpr std::string_view kProduct = "MindSpore Lite ";
  if (version.empty()) return 200;  // The converter of 2.0's Python package leaves it out.
  if (!version.starts_with(kProduct)) return 0;
  const char* const end = version.data() + version.size();
  uint8_t major = 0;
  uint8_t minor = 0;
  const char* const dot = std::from_chars(version.data() + kProduct.size(), end, major).ptr;
  if (dot != end) std::from_chars(dot + 1, end, minor);
  return 100 * major + minor;
}

class Parser {
 public:
  Parser(const std::shared_ptr<const FileBytes>& file, const CustomResolver& resolve_custom)
      : resolve_custom_(resolve_custom),
        root_(Table::root(file->content())),
        is_v0_(file->content().substr(4, 4) != "MSL2"),
        dialect_{release_of(root_.bytes(ModelField::kVersion))},
        storage_(file),
        log_(file->size()) {}

  Graph read(const Reviser& reviser, bool keeps_weights) {
    model_.keeps_weights = keeps_weights;
    require_support(root_.scalar<uint8_t>(ModelField::kIsObfuscated) == 0, "an obfuscated model is not supported");
    tensor_count_ = root_.count(ModelField::kTensors);
    for (size_t i = 0; i < tensor_count_; ++i) {
      log_.count_node();
      FileTensor tensor = read_tensor(root_.entry(ModelField::kTensors, i, "tensor"), storage_);
      if (tensor.info.name.empty()) tensor.info.name = concat(i);
      model_.add(std::move(tensor));
    }
    model_.outputs = tensors_in(root_, ModelField::kOutputs);
    model_.functions.resize(std::max<size_t>(root_.count(ModelField::kSubgraphs), 1));
    for (size_t i = 0; i < model_.functions.size(); ++i) model_.functions[i] = read_function(i);
    prepare_for_training(model_);
    Graph graph = interpret(model_, log_);
    if (!reviser) return graph;
    if (!is_flat()) return revise_as_written(std::move(graph), reviser);
    std::optional<Graph> revised = revise(model_, graph, reviser);
    return std::move(revised ? *revised : graph);
  }

 private:
  /// Whether its nodes are of the current schema, and all compute on tensors.
  bool is_flat() const {
    const auto computes = [](const FileNode& node) { return node.recipe || node.op->read != nullptr; };
    return !is_v0_ && model_.functions.size() == 1 && std::ranges::all_of(model_.functions[0].nodes, computes);
  }

  std::vector<TensorId> tensors_in(const Table& table, int field) {
    std::vector<TensorId> tensors = read_integers(table, field, storage_);
    for (const TensorId tensor : tensors) {
      require(static_cast<size_t>(tensor) < tensor_count_, "there is no tensor number ", static_cast<uint32_t>(tensor));
    }
    return tensors;
  }

  Function read_function(size_t index) {
    Function function{tensors_in(root_, ModelField::kInputs), model_.outputs};
    std::vector<int32_t> nodes;
    if (root_.count(ModelField::kSubgraphs) == 0) {
      nodes.resize(root_.count(ModelField::kNodes));
      std::iota(nodes.begin(), nodes.end(), 0);
    } else {
      const Table subgraph = root_.entry(ModelField::kSubgraphs, index, "subgraph");
      nodes = read_integers(subgraph, SubgraphField::kNodes, storage_);
      if (index > 0) function.inputs = tensors_in(subgraph, SubgraphField::kInputs);
      if (model_.functions.size() > 1) function.outputs = tensors_in(subgraph, SubgraphField::kOutputs);
    }
    for (const int32_t node : nodes)
      function.nodes.push_back(read_node(root_.entry(ModelField::kNodes, node, "node"), node));
    return function;
  }

  FileNode read_node(const Table& table, int32_t index) {
    const Table primitive = table.table(NodeField::kPrimitive);
    const size_t tag = primitive.scalar<uint8_t>(PrimitiveField::kTag);
    const std::span<const std::string_view> names = is_v0_ ? v0_names() : schema_names();
    const std::string type = tag >= 1 && tag <= names.size() ? std::string(names[tag - 1]) : concat("number ", tag);
    const std::string name =
        table.has(NodeField::kName) ? std::string(table.bytes(NodeField::kName)) : concat("#", index);
    storage_.count_expansion(name.size());
    FileNode node{.dialect = dialect_,
                  .inputs = tensors_in(table, NodeField::kInputs),
                  .outputs = tensors_in(table, NodeField::kOutputs),
                  .origin = log_.add(name, type),
                  .primitive = primitive};
    if (!log_.attempt([&] { read_operator(type, primitive.table(PrimitiveField::kOptions), node); }, log_[node.origin]))
      node.op = nullptr;
    return node;
  }

  void read_operator(std::string_view type, const Table& options, FileNode& node) {
    if (is_v0_) {
      const Translation* translation = find_translation(v0_translations(), type);
      if (translation == nullptr) refuse_operator();
      node.options = Options(options, translation->layout);
      return translate(*translation, model_, node);
    }
    node.op = find_operator(type);
    if (node.op == nullptr) refuse_operator();
    node.options = Options(options, node.op->layout);
    if (type == "Custom" && resolve_custom_ && !is_builtin_custom(node.options.text("type")))
      return read_custom(options, node);
    if (node.op->trait != Trait::kPartial) return;
    const int64_t function = node.options.integer("sub_graph_index");
    require(function >= 0 && function < std::ssize(model_.functions), "there is no subgraph number ", function);
    node.inputs.insert(node.inputs.begin(), model_.add({.function = static_cast<FunctionId>(function)}));
  }

  void read_custom(const Table& options, FileNode& node) {
    CustomNode custom{log_[node.origin].name, std::string(options.bytes(CustomField::kType))};
    for (size_t i = 0; i < options.count(CustomField::kAttributes); ++i) {
      const Table attribute = options.entry(CustomField::kAttributes, static_cast<int64_t>(i), "attribute");
      const auto& [name, data] = custom.attributes.emplace_back(attribute.bytes(AttributeField::kName),
                                                                attribute.bytes(AttributeField::kData));
      storage_.count_expansion(sizeof(custom.attributes[0]) + name.size() + data.size());
    }
    for (const TensorId input : node.inputs)
      storage_.count_expansion(custom.input_names.emplace_back(model_.tensors[input].info.name).size());
    for (const TensorId output : node.outputs) {
      const TensorInfo& info = model_.tensors[output].info;
      storage_.count_expansion(info.name.size());
      CustomNode::Result& result = custom.results.emplace_back(CustomNode::Result{info.name});
      // No shape at all is written as a scalar's is.
      if (info.dtype && info.shape && !info.shape->empty()) result.declared = {*info.dtype, *info.shape};
    }
    if (const auto foreign = resolve_custom_(std::move(custom))) node.become_call(foreign);
  }

  const CustomResolver& resolve_custom_;
  Table root_;
  bool is_v0_;
  Dialect dialect_;
  Storage storage_;
  NodeLog log_;
  Model model_;
  size_t tensor_count_ = 0;
};

}  // namespace

bool is_ms(std::string_view content) {
  if (content.size() < 8 || content[2] != 0 || content[3] != 0) return false;
  return content.substr(4, 3) == "MSL" || (content[0] != 0 && content[0] % 4 == 0 && content[1] == 0);
}

Graph read_ms(std::shared_ptr<const FileBytes> file, const CustomResolver& resolve_custom, const Reviser& reviser,
              bool keeps_weights) {
  return Parser(aligned(std::move(file)), resolve_custom).read(reviser, keeps_weights);
}

}  // namespace sporeling::ms
