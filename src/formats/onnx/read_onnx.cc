#include "formats/onnx/read_onnx.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/error.h"
#include "formats/onnx/node_order.h"
#include "formats/onnx/operator_table.h"
#include "formats/onnx/tensors.h"

namespace sporeling::onnx {
namespace {

/// Stands for a value that comes of something unsupported.
constexpr ValueId kUnreadable = -2;

/// Walks the graph once. It goes on past whatever is unsupported, so that one message can name it all.
class GraphReader {
 public:
  GraphReader(const ModelFile& model, const std::shared_ptr<const FileBytes>& file) : model_(model), file_(file) {
    values_.reserve(model.initializers.size() + model.inputs.size() + model.nodes.size());
    origins_.reserve(model.nodes.size());
  }

  Graph read() && {
    read_initializers();
    read_inputs();
    for (const FileNode* node : order_nodes(model_.nodes)) read_node(*node);
    for (std::string_view name : model_.outputs) builder_.output(std::string(name), value_of(name));
    require_support(refusals_.empty(), "the model needs what is not supported:", refusals_);
    return std::move(builder_).finish(std::make_shared<const std::vector<Origin>>(std::move(origins_)));
  }

 private:
  void read_initializers() {
    for (const FileValue& initializer : model_.initializers) {
      ValueId value = kUnreadable;
      attempt([&] { value = builder_.constant(read_tensor(initializer.message, file_)); }, "initializer '",
              initializer.name, "'");
      define(initializer.name, value);
    }
    for (std::string_view name : model_.sparse_initializers) {
      attempt([] { fail(Fault::kUnsupported, "sparse tensors are not supported"); }, "initializer '", name, "'");
      define(name, kUnreadable);
    }
  }

  void read_inputs() {
    std::unordered_set<std::string_view> seen;
    for (const FileValue& input : model_.inputs) {
      require(seen.insert(input.name).second, "two inputs are named '", input.name, "'");
      if (values_.contains(input.name)) continue;  // Older files list every initializer as an input too.
      ValueId value = kUnreadable;
      attempt([&] { value = builder_.input(std::string(input.name), read_type(input.message)); }, "input '", input.name,
              "'");
      define(input.name, value);
    }
  }

  void read_node(const FileNode& node) {
    builder_.set_origin(static_cast<OriginId>(origins_.size()));
    Origin& origin = origins_.emplace_back(Origin{std::string(node.name), std::string(node.type)});
    for (std::string_view name : node.outputs) {
      if (!name.empty()) define(name, kUnreadable);
    }
    attempt([&] { compose(node, origin); }, origin);
  }

  void compose(const FileNode& node, Origin& origin) {
    const Operator& entry = operator_of(node);
    require(model_.opset != 0, "the model does not import ONNX's own operator set");
    require(!node.outputs.empty(), "it has no outputs");
    std::vector<ValueId> inputs;
    inputs.reserve(node.inputs.size());
    for (std::string_view name : node.inputs) {
      inputs.push_back(name.empty() ? kNoValue : value_of(name));
      if (!name.empty()) origin.inputs.push_back({std::string(name), inputs.back()});
    }
    if (std::find(inputs.begin(), inputs.end(), kUnreadable) != inputs.end()) return;

    Call call(builder_, file_, model_.opset, node, inputs);
    call.set_output(0, entry.read(call));
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (!node.has_output(i)) continue;
      require(call.output(i) != kNoValue, "the operator has no output number ", i + 1);
      values_[node.outputs[i]] = call.output(i);
      origin.outputs.push_back({std::string(node.outputs[i]), call.output(i)});
    }
  }

  /// Runs `step`, and puts `subject` before the message of its error. A refusal is kept for later.
  template <typename Step, typename... Parts>
  void attempt(const Step& step, const Parts&... subject) {
    try {
      step();
    } catch (const Error& error) {
      // Whatever is folded here comes from the file, so a bad value is the model's fault and no input's.
      const Fault fault = error.fault() == Fault::kInvalidInput ? Fault::kInvalidModel : error.fault();
      if (fault != Fault::kUnsupported) fail(fault, subject..., ": ", error.what());
      refusals_ += concat("\n  ", subject..., ": ", error.what());
    }
  }

  void define(std::string_view name, ValueId value) {
    require(values_.emplace(name, value).second, "two values are named '", name, "'");
  }

  ValueId value_of(std::string_view name) const {
    const auto found = values_.find(name);
    require(found != values_.end(), "no node, input or initializer gives the value '", name, "'");
    return found->second;
  }

  const ModelFile& model_;
  const std::shared_ptr<const FileBytes>& file_;
  Builder builder_;
  std::unordered_map<std::string_view, ValueId> values_;
  std::vector<Origin> origins_;
  std::string refusals_;
};

}  // namespace

Graph read_onnx(std::string_view model, const std::shared_ptr<const FileBytes>& file) {
  const ModelFile parsed = parse_model(model);
  require_support(parsed.opset == 0 || (parsed.opset >= kOldestOpset && parsed.opset <= kNewestOpset),
                  "the model uses ONNX operator set ", parsed.opset, ", and only ", kOldestOpset, " to ", kNewestOpset,
                  " are supported; onnx.version_converter can convert it");
  return GraphReader(parsed, file).read();
}

}  // namespace sporeling::onnx
