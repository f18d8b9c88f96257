#include "api/graph/operators.h"

#include <algorithm>

#include "formats/mindir/node.h"
#include "formats/ms/interpreter.h"
#include "formats/ms/operator_table.h"
#include "ir/elements.h"

namespace sporeling::api::graph {
namespace {

using ms::TensorId;

/// MindSpore's defaults, which a file spells out, as `Options::complete` takes them.
constexpr std::pair<std::string_view, std::string_view> kDefaults[] = {
    {"Argmax", "axis:l=-1"},
    {"Argmin", "axis:l=-1"},
    {"AvgPool", "kernel_size:l=1 strides:l=1"},
    {"AvgPool3D", "count_include_pad:b=1"},
    {"BatchNorm", "epsilon:f=0.00001"},
    {"Elu", "alpha:f=1"},
    {"GroupNorm", "eps:f=0.00001"},
    {"L2Normalize", "axis:l=0 epsilon:f=0.0001"},
    {"LRN", "depth_radius:l=5 bias:f=1 alpha:f=1 beta:f=0.5"},
    {"LayerNorm", "begin_norm_axis:l=1 begin_params_axis:l=1 epsilon:f=0.0000001"},
    {"LeakyReLUExt", "negative_slope:f=0.01"},
    {"LogSoftmax", "axis:l=-1"},
    {"MaxPool", "kernel_size:l=1 strides:l=1"},
    {"OneHot", "axis:l=-1"},
    {"Softmax", "axis:l=-1"},
    {"Tril", "diagonal:l=0"},
    {"Triu", "diagonal:l=0"},
};

void add_defaults(std::string_view type, Options& options) {
  for (const auto& [each, defaults] : kDefaults) {
    if (each == type) options.complete(defaults);
  }
  // One amount stands for every side.
  for (const char* name : {"pad", "pad_list"}) {
    if (options.list(name).size() == 1)
      options.set(name, std::vector(type.ends_with("3D") ? 6 : 4, options.real(name)));
  }
}

/// What a file would declare of an operator's results. A count of 0 stands for one result that is no tuple.
struct Signature {
  size_t count = 0;
  std::vector<std::optional<DType>> dtypes;
};

size_t extent_of(const NodeObject& node, size_t input, int64_t axis) {
  require(input < node.inputs.size(), "it has too few inputs");
  const Abstract& known = node.inputs[input]->abstract;
  if (known.items) return known.items->size();
  const Shape& shape = known.type.shape;
  const int64_t extent = known.type.form == Form::kTensor ? shape[checked_axis(axis, shape.rank())] : kDynamic;
  require_support(extent != kDynamic,
                  "the number of its results depends on a run; MSSetMultiAbstract can declare them");
  return extent;
}

Signature usual_signature(const NodeObject& node, const Options& options) {
  const std::string& type = node.type;
  const auto named = [&](std::string_view option) { return ms::to_dtype(options.integer(option)); };
  if (type == "Split") return {static_cast<size_t>(std::max<int64_t>(options.integer("output_num"), 1))};
  if (type == "SplitWithSize") return {extent_of(node, 1, 0)};
  if (type == "Unstack" || type == "TensorToTuple") return {extent_of(node, 0, options.integer("axis"))};
  if (type == "TopK" || type == "Unique") return {2, {std::nullopt, DType::kI32}};
  if (type == "ArgMaxWithValue" || type == "ArgMinWithValue" || type == "RmsNorm") return {2};
  if (type == "LayerNorm" || type == "LayerNormExt" || type == "GroupNorm") return {3};
  if (type == "BatchNorm" || type == "LSTM") return {5};
  if (type == "Argmax" || type == "Argmin") return {0, {named("output_type").value_or(DType::kI32)}};
  const auto is_whole = [](const NodeObject* input) { return !is_float(input->abstract.type.dtype); };
  if ((type == "Div" || type == "Divs" || type == "ScalarDiv") && std::ranges::all_of(node.inputs, is_whole))
    return {0, {DType::kF32}};
  if (type == "Cast" && node.inputs.size() == 1) return {0, {ms::required_dtype(options.integer("dst_type"))}};
  if (type == "Fill" && node.inputs.size() == 3 && node.inputs[0]->literal.kind == Literal::Kind::kType)
    return {0, {ms::required_dtype(load<int64_t>(node.inputs[0]->literal.numbers, 0))}};
  return {0, {named("dtype")}};
}

Signature signature_of(const NodeObject& node, const Options& options) {
  if (!node.is_declared)
    return node.recipe ? Signature{node.result_count > 1 ? node.result_count : 0} : usual_signature(node, options);
  Signature declared{node.abstract.items ? node.abstract.items->size() : 0};
  for (const Abstract& each : node.abstract.items.value_or(std::vector{node.abstract}))
    declared.dtypes.push_back(each.type.form == Form::kTensor ? std::optional(each.type.dtype) : std::nullopt);
  return declared;
}

void set_option(Options& options, std::string_view name, const Literal& literal) {
  if (!literal.is_text()) return options.set(name, load_all<double>(literal.numbers));
  if (literal.texts.size() == 1) mindir::set_text_option(options, name, literal.texts[0]);
}

void set_option(Options& options, std::string_view name, const NodeObject& input) {
  if (input.kind == NodeObject::Kind::kConstant) return set_option(options, name, input.literal);
  std::vector<double> numbers;
  for (const Abstract& each : input.abstract.items.value_or(std::vector{input.abstract})) {
    if (!each.elements) fail(Fault::kUnsupported, "its ", name, " must be a constant");
    std::ranges::copy(load_all<double>(*each.elements), std::back_inserter(numbers));
  }
  options.set(name, numbers);
}

}  // namespace

TensorId Draft::add(ms::FunctionId function, std::string_view type, std::vector<TensorId> inputs) {
  const TensorId result = model.add({});
  model.functions[function].nodes.push_back(
      {.op = ms::find_operator(type), .inputs = std::move(inputs), .outputs = {result}});
  return result;
}

TensorId Draft::add_input(const std::string& name, const TensorType& type) {
  const TensorId input =
      model.add({{name, type.dtype, type.form == Form::kTensor ? std::optional(type.shape) : std::nullopt}});
  return model.functions[0].inputs.emplace_back(input);
}

TensorId Draft::add_constant(const Literal& literal) {
  return literal.is_text() ? model.add({.is_nothing = true}) : model.add_constant(literal.numbers);
}

Draft::Results Draft::add_operator(ms::FunctionId function, const NodeObject& node, std::span<const TensorId> inputs) {
  ms::FileNode made{.origin = log.add(node.name, node.type), .recipe = node.recipe};
  Signature signature;
  try {
    for (const auto& [name, value] : node.attributes) set_option(made.options, name, value);
    add_defaults(node.type, made.options);
    const auto read_input = [&](size_t index, std::string_view option) {
      option.empty() ? made.inputs.push_back(inputs[index]) : set_option(made.options, option, *node.inputs[index]);
    };
    if (node.recipe) {
      made.inputs.assign(inputs.begin(), inputs.end());
    } else {
      // A list of extents serves wherever their tuple would.
      mindir::read_operator(node.type == "Shape" ? "TensorShape" : node.type, inputs.size(), read_input, model, made);
    }
    if (node.recipe || made.op->read != nullptr) signature = signature_of(node, made.options);
    require(!node.recipe || std::max<size_t>(signature.count, 1) == node.result_count, "it has ", node.result_count,
            " results");
  } catch (const Error& error) {
    fail(error.fault(), log[made.origin], ": ", error.what());
  }

  const std::vector<Abstract> known = node.abstract.items.value_or(std::vector{node.abstract});
  for (size_t i = 0; i < std::max<size_t>(signature.count, 1); ++i) {
    log.count_node();
    std::optional<DType> dtype = i < signature.dtypes.size() ? signature.dtypes[i] : std::nullopt;
    if (!dtype && i < known.size() && is_half(known[i].type.dtype)) dtype = known[i].type.dtype;
    made.outputs.push_back(model.add({{node.name, dtype}}));
  }
  const std::vector<TensorId> outputs = made.outputs;
  const size_t computed = made.recipe ? outputs.size() : std::min(outputs.size(), made.op->outputs);
  model.functions[function].nodes.push_back(std::move(made));
  if (signature.count == 0) return {outputs[0]};
  return {add(function, "MakeTuple", outputs),
          {outputs.begin(), outputs.begin() + static_cast<ptrdiff_t>(computed)},
          signature.count};
}

Graph Draft::finish(TensorId output) {
  model.functions[0].outputs = model.outputs = {output};
  return ms::interpret(model, log);
}

}  // namespace sporeling::api::graph
