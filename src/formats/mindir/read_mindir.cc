#include "formats/mindir/read_mindir.h"

#include <cctype>
#include <unordered_map>
#include <utility>

#include "formats/mindir/literal.h"
#include "formats/mindir/node.h"
#include "formats/mindir/operators.h"
#include "formats/ms/effects.h"
#include "formats/ms/interpreter.h"
#include "formats/wire.h"
#include "ir/elements.h"

namespace sporeling::mindir {
namespace {

using ms::FileNode;
using ms::TensorId;

struct ModelField {
  enum : uint32_t { kGraph = 7, kFunctions, kIsLittleEndian = 10, kPrimitives = 12 };
};
struct GraphField {
  enum : uint32_t { kNodes = 1, kName, kParameters, kInputs = 5, kOutputs };
};
struct NodeField {
  enum : uint32_t { kInputs = 1, kOutputs, kType = 4, kAttributes, kScopedName = 7 };
};
struct PrimitiveField {
  enum : uint32_t { kName = 1, kType, kAttributes };
};
struct PortField {
  enum : uint32_t { kName = 1, kTensor };
};

constexpr std::string_view kReference = "REF::";

std::vector<std::string_view> all_of(std::string_view message, uint32_t number) {
  std::vector<std::string_view> values;
  for (Fields field(message); field.next(number);) values.push_back(field.bytes());
  return values;
}

class Parser {
 public:
  Parser(const std::shared_ptr<const FileBytes>& file, const Secret& secret)
      : content_(file->content()), storage_(file, secret), log_(content_.size()) {}

  Graph read(bool keeps_weights) {
    model_.keeps_weights = keeps_weights;
    for (Fields field(content_); field.next(ModelField::kIsLittleEndian);) {
      require_support(field.integer() != 0, "a model from a big-endian machine is not supported");
    }
    std::vector<std::string_view> graphs = all_of(content_, ModelField::kFunctions);
    graphs.insert(graphs.begin(), bytes_field(content_, ModelField::kGraph));
    require(!graphs[0].empty(), "the file is a MindIR model that is cut off or has no graph");
    for (const std::string_view each : all_of(content_, ModelField::kPrimitives))
      primitives_[bytes_field(each, PrimitiveField::kName)] = each;
    nothing_ = model_.add({.is_nothing = true});
    model_.has_channels_last = false;
    for (const std::string_view graph : graphs) declare(graph);
    for (size_t i = 0; i < graphs.size(); ++i) read_function(graphs[i], model_.functions[i]);
    // The output has its own name, and the type of what it stands for.
    require(model_.functions[0].outputs.size() == 1, "the model must have one output, which may be a tuple");
    ms::TensorInfo output = model_.tensors[model_.functions[0].outputs[0]].info;
    output.name = bytes_field(bytes_field(graphs[0], GraphField::kOutputs), PortField::kName);
    model_.outputs = {model_.add({output})};
    ms::prepare_for_training(model_);
    return ms::interpret(model_, log_);
  }

 private:
  /// A function may be named, and may read another's tensors, before the file has come to them.
  TensorId tensor_named(std::string_view name) {
    if (name.starts_with(kReference)) name.remove_prefix(kReference.size());
    const auto [entry, is_new] = names_.try_emplace(name);
    if (is_new) entry->second = model_.add({{.name = std::string(name)}});
    return entry->second;
  }

  void declare(std::string_view graph) {
    model_.tensors[tensor_named(bytes_field(graph, GraphField::kName))].function =
        static_cast<ms::FunctionId>(model_.functions.size());
    ms::Function& function = model_.functions.emplace_back();
    for (const std::string_view input : all_of(graph, GraphField::kInputs)) {
      const std::string_view name = bytes_field(input, PortField::kName);
      ms::TensorInfo& info = model_.tensors[function.inputs.emplace_back(tensor_named(name))].info;
      info = read_tensor_info(bytes_field(input, PortField::kTensor));
      info.name = name;
    }
    for (const std::string_view parameter : all_of(graph, GraphField::kParameters)) {
      ms::FileTensor& tensor = model_.tensors[tensor_named(tensor_name(parameter))];
      tensor = stored(parameter);
      // A checkpoint has the name without its graph's.
      tensor.info.name.erase(0, tensor.info.name.find(':') + 1);
    }
  }

  ms::FileTensor stored(std::string_view tensor) {
    return {read_tensor_info(tensor), [tensor, this] { return read_elements(tensor, storage_); }};
  }

  void read_function(std::string_view graph, ms::Function& function) {
    for (const std::string_view node : all_of(graph, GraphField::kNodes)) read_node(node, function);
    for (const std::string_view output : all_of(graph, GraphField::kOutputs)) {
      function.outputs.push_back(input_named(bytes_field(output, PortField::kName), function));
    }
  }

  /// A constant becomes a tensor only if a node reads it as one.
  TensorId input_named(std::string_view name, ms::Function& function) {
    const auto literal = literals_.find(name);
    if (literal == literals_.end()) return tensor_named(name);
    if (literal->second.kind == Literal::Kind::kTuple) return tensor_of(literal->second, function);
    const auto [entry, is_new] = constants_.try_emplace(name);
    return is_new ? entry->second = tensor_of(literal->second, function) : entry->second;
  }

  TensorId tensor_of(const Literal& literal, ms::Function& function) {
    log_.count_node();
    if (literal.kind == Literal::Kind::kTensor) {
      ms::FileTensor tensor = stored(literal.bytes);
      tensor.is_literal = true;
      return model_.add(std::move(tensor));
    }
    if (literal.kind == Literal::Kind::kNumber) {
      const Tensor number({literal.dtype, {}});
      is_float(literal.dtype) ? store(number, 0, literal.real) : store(number, 0, literal.integer);
      return model_.add_constant(number);
    }
    if (literal.kind != Literal::Kind::kTuple) return nothing_;
    std::vector<TensorId> parts;
    parts.reserve(literal.parts.size());
    for (const Literal& part : literal.parts) parts.push_back(tensor_of(part, function));
    return add_tuple(std::move(parts), model_.add({}), function);
  }

  static TensorId add_tuple(std::vector<TensorId> parts, TensorId tuple, ms::Function& function) {
    function.nodes.push_back({.op = ms::find_operator("MakeTuple"), .inputs = std::move(parts), .outputs = {tuple}});
    return tuple;
  }

  void set_option(Options& options, std::string_view name, const Literal& literal) {
    if (literal.kind != Literal::Kind::kText) return options.set(name, literal.numbers(storage_));
    set_text_option(options, name, literal.bytes);
  }

  void read_node(std::string_view message, ms::Function& function) {
    const std::string_view output = bytes_field(message, NodeField::kOutputs);
    std::vector<std::string_view> inputs = all_of(message, NodeField::kInputs);
    std::vector<std::string_view> attributes;
    ResultTypes results;
    for (const std::string_view attribute : all_of(message, NodeField::kAttributes)) {
      describes_result(attribute) ? void(results = read_result_types(attribute)) : attributes.push_back(attribute);
    }
    std::string_view type = bytes_field(message, NodeField::kType);
    if (type == "Constant")
      return void(literals_[output] = attributes.empty() ? Literal() : read_literal(attributes[0]));
    if (type.starts_with(kReference)) {
      const auto shared = primitives_.find(type.substr(kReference.size()));
      if (shared == primitives_.end()) {
        inputs.insert(inputs.begin(), std::exchange(type, "Call"));
      } else {
        storage_.count_expansion(shared->second.size());
        type = bytes_field(shared->second, PrimitiveField::kType);
        const std::vector<std::string_view> more = all_of(shared->second, PrimitiveField::kAttributes);
        attributes.insert(attributes.end(), more.begin(), more.end());
      }
    }
    // These only order side effects, which happen in the order of the nodes anyway.
    if (type == "UpdateState" || type == "Print") return void(literals_[output] = {});
    if (type == "Load" || type == "Depend" || type == "Return") {
      require(!inputs.empty(), "a ", type, " node has no input");
      return alias(output, inputs[0], function);
    }
    const std::string_view scoped = bytes_field(message, NodeField::kScopedName);
    FileNode node{.origin = log_.add(std::string(scoped.empty() ? output : scoped), std::string(type))};
    if (!log_.attempt([&] { read_operator(type, inputs, attributes, node, function); }, log_[node.origin]))
      node.op = nullptr;
    add_node(std::move(node), tensor_named(output), results, function);
  }

  void alias(std::string_view name, std::string_view source, ms::Function& function) {
    if (const auto literal = literals_.find(source); literal != literals_.end() && literal->second.parts.empty()) {
      return void(literals_[name] = Literal(literal->second));
    }
    const TensorId tensor = input_named(source, function);
    const auto [entry, is_new] = names_.try_emplace(name, tensor);
    if (!is_new)
      function.nodes.push_back({.op = find_own_operator("Identity"), .inputs = {tensor}, .outputs = {entry->second}});
  }

  void read_operator(std::string_view type, std::span<const std::string_view> inputs,
                     std::span<const std::string_view> attributes, FileNode& node, ms::Function& function) {
    for (const std::string_view attribute : attributes)
      set_option(node.options, attribute_name(attribute), read_literal(attribute));
    const auto read_input = [&](size_t index, std::string_view option) {
      if (option.empty()) return node.inputs.push_back(input_named(inputs[index], function));
      const auto literal = literals_.find(inputs[index]);
      require_support(literal != literals_.end(), "its ", option, " must be a constant");
      set_option(node.options, option, literal->second);
    };
    mindir::read_operator(type, inputs.size(), read_input, model_, node);
  }

  /// An operator with several results gives one tuple.
  void add_node(FileNode node, TensorId output, ResultTypes& results, ms::Function& function) {
    const std::string name = model_.tensors[output].info.name;
    const bool is_spread = results.is_tuple && node.op != nullptr && node.op->read != nullptr;
    if (!is_spread && !results.is_tuple && !results.types.empty())
      model_.tensors[output].info.dtype = results.types[0].dtype;
    for (size_t i = 0; is_spread && i < results.types.size(); ++i) {
      results.types[i].name = concat(name, "/output-", i);
      node.outputs.push_back(model_.add({results.types[i]}));
    }
    if (!is_spread) node.outputs = {output};
    const std::vector<TensorId> parts = function.nodes.emplace_back(std::move(node)).outputs;
    if (is_spread) add_tuple(parts, output, function);
  }

  std::string_view content_;
  Storage storage_;
  NodeLog log_;
  ms::Model model_;
  TensorId nothing_ = ms::kNoTensor;
  std::unordered_map<std::string_view, TensorId> names_;
  std::unordered_map<std::string_view, TensorId> constants_;
  std::unordered_map<std::string_view, Literal> literals_;
  std::unordered_map<std::string_view, std::string_view> primitives_;
};

}  // namespace

bool is_mindir(std::string_view content) {
  return content.size() > 2 && content[0] == '\x0A' && content[1] > 0 && content[1] < ' ' &&
         std::isdigit(static_cast<unsigned char>(content[2])) != 0;
}

Graph read_mindir(const std::shared_ptr<const FileBytes>& file, const Secret& secret, bool keeps_weights) {
  return Parser(file, secret).read(keeps_weights);
}

}  // namespace sporeling::mindir
