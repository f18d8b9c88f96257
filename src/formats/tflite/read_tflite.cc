#include "formats/tflite/read_tflite.h"

#include <string>
#include <utility>
#include <vector>

#include "formats/nesting.h"
#include "formats/tflite/scope.h"

namespace sporeling::tflite {
namespace {

enum ModelField { kSchemaVersion = 0, kSignatures = 7 };
enum SignatureField { kInputs, kOutputs, kKey, kSubgraph = 4 };
enum PortField { kName, kTensor };

struct NamedTensor {
  int32_t tensor;
  std::string_view name;  ///< Empty for the tensor's own.
};

std::vector<std::string> signature_keys(const Table& model) {
  std::vector<std::string> keys;
  for (size_t i = 0; i < model.count(kSignatures); ++i)
    keys.emplace_back(model.entry(kSignatures, i, "signature").bytes(kKey));
  return keys;
}

std::optional<Table> find_signature(const Table& model, std::string_view key) {
  if (key.empty()) return std::nullopt;
  std::string known;
  int64_t index = 0;
  for (const std::string& each : signature_keys(model)) {
    if (each == key) return model.entry(kSignatures, index, "signature");
    known += concat(index++ == 0 ? "; it has '" : ", '", each, "'");
  }
  fail(Fault::kInvalidArgument, "the model has no signature '", key, "'", known);
}

std::vector<NamedTensor> ports_of(const std::optional<Table>& signature, int field,
                                  const std::vector<int32_t>& tensors) {
  std::vector<NamedTensor> ports;
  for (size_t i = 0; i < (signature ? signature->count(field) : tensors.size()); ++i) {
    if (signature) {
      const Table port = signature->entry(field, i, "port");
      ports.push_back({port.scalar<int32_t>(kTensor), port.bytes(kName)});
    } else {
      ports.push_back({tensors[i]});
    }
  }
  return ports;
}

/// Adds the port's note.
TensorInfo describe(const Scope& scope, const NamedTensor& port, std::vector<PortNote>& notes) {
  TensorInfo info = scope.info(port.tensor);
  require_support(!info.is_complex, "complex numbers are not supported here");
  if (!port.name.empty()) info.name = port.name;
  notes.push_back({info.scales, info.zero_points, {}, info.shape});
  return info;
}

}  // namespace

Graph read_tflite(std::shared_ptr<const FileBytes> file, std::string_view signature, bool keeps_weights) {
  file = aligned(std::move(file));
  const std::string_view content = file->content();
  const Table model = Table::root(content);
  const auto version = model.scalar<uint32_t>(kSchemaVersion);
  require_support(version == 3, "the model has TFLite's schema version ", version, ", and only 3 is supported");
  const std::optional<Table> chosen = find_signature(model, signature);

  Reading reading{model, Buffers(model, content, file), NodeLog(content.size())};
  Builder builder(Builder::Sizes::kDeclared, reading.log.origins());
  if (keeps_weights) builder.keep_weights();
  Scope scope(reading, builder, chosen ? chosen->scalar<uint32_t>(kSubgraph) : 0);
  std::vector<PortNote> notes;
  for (const NamedTensor& port : ports_of(chosen, kInputs, scope.input_tensors())) {
    const auto add = [&] {
      const TensorInfo info = describe(scope, port, notes);
      scope.define(port.tensor, builder.input(info.name, {info.dtype, info.signature}));
    };
    if (!reading.log.attempt(add, "the input in tensor ", port.tensor)) scope.define(port.tensor, placeholder(builder));
  }
  scope.read_nodes();
  const std::vector<NamedTensor> outputs = ports_of(chosen, kOutputs, scope.output_tensors());
  require(!outputs.empty(), "the model has no outputs");
  for (const NamedTensor& port : outputs) {
    const auto add = [&] {
      const TensorInfo info = describe(scope, port, notes);
      builder.output(info.name, expect_tensor(builder, scope.value_of(port.tensor), info.dtype));
    };
    reading.log.attempt(add, "the output in tensor ", port.tensor);
  }
  for (const Resource& resource : reading.resources) {
    if (resource.variable != kNoValue) builder.assign(resource.variable, resource.value);
  }
  Graph graph = reading.log.finish(std::move(builder));
  graph.notes = std::move(notes);
  graph.signatures = signature_keys(model);
  graph.has_channels_last = true;
  return graph;
}

}  // namespace sporeling::tflite
