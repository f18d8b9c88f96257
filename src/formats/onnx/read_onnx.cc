#include "formats/onnx/read_onnx.h"

#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/error.h"
#include "formats/onnx/operator_table.h"
#include "formats/onnx/scope.h"
#include "formats/onnx/tensors.h"

namespace sporeling::onnx {
namespace {

void read_inputs(const FileGraph& graph, Reading& reading, Scope& scope) {
  std::unordered_set<std::string_view> seen;
  for (const FileValue& input : graph.inputs) {
    require(seen.insert(input.name).second, "two inputs are named '", input.name, "'");
    if (scope.defines(input.name)) continue;  // Older files list every initializer as an input too.
    ValueId value = kNoValue;
    reading.log.attempt([&] { value = reading.builder.input(std::string(input.name), read_type(input.message)); },
                        "input '", input.name, "'");
    scope.define(input.name, value != kNoValue ? value : placeholder(reading.builder));
  }
}

ValueId as_output(Builder& builder, ValueId value, std::string_view declared) {
  const Form form = builder.type(value).form;
  require_support(form == Form::kTensor || form == Form::kUnknown, "it is ", builder.type(value),
                  ", and a model's outputs must be tensors");
  return form == Form::kTensor ? value : expect_tensor(builder, value, read_output_dtype(declared));
}

}  // namespace

Graph read_onnx(std::string_view model, const std::shared_ptr<const FileBytes>& file,
                const CustomResolver& resolve_custom, bool keeps_weights) {
  const ModelFile parsed = parse_model(model);
  if (const auto own = parsed.opsets.find(""); own != parsed.opsets.end()) {
    require_support(own->second >= kOldestOpset && own->second <= kNewestOpset, "the model uses ONNX operator set ",
                    own->second, ", and only ", kOldestOpset, " to ", kNewestOpset,
                    " are supported; onnx.version_converter can convert it");
  }
  NodeLog log(model.size());
  Builder builder(Builder::Sizes::kDeclared, log.origins());
  if (keeps_weights) builder.keep_weights();
  Reading reading{parsed, Storage(file), std::move(log), std::move(builder), resolve_custom};
  Scope scope(reading);
  scope.read_initializers(parsed.graph);
  read_inputs(parsed.graph, reading, scope);
  const std::vector<ValueId> outputs = scope.read_nodes(parsed.graph);
  reading.builder.set_origin(kNoOrigin);
  for (size_t i = 0; i < outputs.size(); ++i) {
    const FileValue& output = parsed.graph.outputs[i];
    const auto add = [&] {
      reading.builder.output(std::string(output.name), as_output(reading.builder, outputs[i], output.message));
    };
    reading.log.attempt(add, "output '", output.name, "'");
  }
  return reading.log.finish(std::move(reading.builder));
}

}  // namespace sporeling::onnx
