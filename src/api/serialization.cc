#include "include/api/serialization.h"

#include <filesystem>
#include <utility>

#include "api/extend/extensions.h"
#include "api/failure.h"
#include "api/model_access.h"
#include "api/sources.h"
#include "base/replace_file.h"
#include "formats/write_model.h"
#include "include/sporeling/convert.h"
#include "ir/ops/control.h"
#include "runtime/program.h"
#include "train/training_file.h"

namespace sporeling {
namespace {

using api::non_null;
using api::refuse;
using mindspore::kLiteParamInvalid;

mindspore::Graph load(const std::shared_ptr<const FileBytes>& file, mindspore::ModelType type, const Secret& secret) {
  const auto data = std::make_shared<mindspore::Graph::GraphData>();
  data->graph = api::read_unless_custom(file, secret);
  data->type = type;
  if (data->graph) {
    end_loans(*data->graph);
  } else {
    data->file =
        std::make_shared<const FileBytes>(std::vector(file->bytes().begin(), file->bytes().end()), file->path());
    data->secret = secret;
  }
  return mindspore::Graph(data);
}

std::shared_ptr<const FileBytes> open(const std::string& path) {
  std::error_code ignored;
  const bool lacks_extension =
      !std::filesystem::is_regular_file(path, ignored) && std::filesystem::exists(path + ".ms", ignored);
  return std::make_shared<const FileBytes>(lacks_extension ? path + ".ms" : path);
}

std::optional<bool> has_channels_last(mindspore::Format format) {
  if (format == mindspore::DEFAULT_FORMAT) return std::nullopt;
  if (format != mindspore::NCHW && format != mindspore::NHWC)
    refuse(kLiteParamInvalid, "a layout must be NCHW or NHWC");
  return format == mindspore::NHWC;
}

WrittenModel write(const mindspore::Model& model, const ConvertOptions& given) {
  if (given.type != mindspore::kMindIR && given.type != mindspore::kMindIR_Lite && given.type != mindspore::kONNX) {
    refuse(kLiteParamInvalid, "only kMindIR, kMindIR_Lite and kONNX can be written");
  }
  WriteOptions options{
      .format = given.type == mindspore::kONNX ? WriteOptions::Format::kOnnx : WriteOptions::Format::kMs,
      .halves_weights = given.fp16,
      .outputs = given.outputs,
      .input_names = given.input_names,
      .inputs_have_channels_last = has_channels_last(given.input_format),
      .outputs_have_channels_last = has_channels_last(given.output_format),
      .narrows_inputs = given.int32_inputs,
      .narrows_outputs = given.int32_outputs,
      .secret = api::secret_of(given.key, given.mode)};
  for (const auto& [name, shape] : given.input_shapes) options.shapes[name] = Shape(shape);
  const api::ModelAccess access(model);
  if (!access.to_read().is_trainable()) return write_model(access.to_read().file_graph(), options);
  const Graph network = access.to_read().trainable().inference_graph();
  // Naming the outputs leaves the labels out.
  for (size_t i = 0; given.outputs.empty() && i < network.outputs.size(); ++i)
    options.outputs.push_back(network.outputs[i].name);
  return write_model(network, options);
}

std::string exported(const mindspore::Model& model, const ConvertOptions& options, bool is_for_inference) {
  const api::ModelAccess access(model);
  if (is_for_inference || !access.to_read().is_trainable()) return write(model, options).bytes;
  if (options.type == mindspore::kONNX || !options.outputs.empty())
    refuse(kLiteParamInvalid, "a training graph can only be written whole, and not as ONNX");
  return train::rewritten_file(access.to_read().trainable().learner.graph());
}

ConvertOptions options_of(mindspore::ModelType type, mindspore::QuantizationType quantization,
                          const std::vector<std::string>& outputs) {
  if (quantization != mindspore::kNoQuant)
    refuse(mindspore::kLiteNotSupport, "a model cannot be quantized as it is written");
  return {.type = type, .outputs = outputs};
}

void fill(mindspore::Buffer& buffer, const std::string& bytes) {
  if (!buffer.SetData(bytes.data(), bytes.size())) throw std::bad_alloc();
}

}  // namespace

mindspore::Status Convert(const mindspore::Model& model, const ConvertOptions& options, mindspore::Buffer* converted,
                          std::vector<std::string>* notes) {
  return api::status_of([&] {
    mindspore::Buffer& buffer = non_null(converted, "the buffer");
    WrittenModel written = write(model, options);
    fill(buffer, written.bytes);
    if (notes != nullptr) *notes = std::move(written.notes);
  });
}

}  // namespace sporeling

namespace mindspore {

using sporeling::api::non_null;
using sporeling::api::secret_of;
using sporeling::api::status_of;

Status Serialization::Load(const void* model_data, size_t data_size, ModelType model_type, Graph* graph,
                           const Key& dec_key, const std::string& dec_mode) {
  return status_of([&] {
    Graph& target = non_null(graph, "the graph");
    target = sporeling::load(sporeling::api::Source::of_buffer(model_data, data_size).file, model_type,
                             secret_of(dec_key, dec_mode));
  });
}

Status Serialization::Load(const std::string& file, ModelType model_type, Graph* graph, const Key& dec_key,
                           const std::string& dec_mode) {
  return status_of([&] {
    Graph& target = non_null(graph, "the graph");
    target = sporeling::load(sporeling::open(file), model_type, secret_of(dec_key, dec_mode));
  });
}

Status Serialization::Load(const std::vector<std::string>& files, ModelType model_type, std::vector<Graph>* graphs,
                           const Key& dec_key, const std::string& dec_mode) {
  return status_of([&] {
    std::vector<Graph>& target = non_null(graphs, "the vector for the graphs");
    std::vector<Graph> loaded;
    loaded.reserve(files.size());
    for (const std::string& file : files)
      loaded.push_back(sporeling::load(sporeling::open(file), model_type, secret_of(dec_key, dec_mode)));
    target = std::move(loaded);
  });
}

Status Serialization::SetParameters(const std::map<std::string, Buffer>& parameters, Model* model) {
  return status_of([&] {
    sporeling::NamedWeights weights;
    for (const auto& [name, buffer] : parameters)
      weights[name] = {static_cast<const std::byte*>(buffer.Data()), buffer.DataSize()};
    sporeling::api::ModelAccess(non_null(model, "the model")).to_run().update_weights(weights, nullptr);
  });
}

Status Serialization::ExportModel(const Model& model, ModelType model_type, Buffer* model_data,
                                  QuantizationType quantization_type, bool export_inference_only,
                                  const std::vector<std::string>& output_tensor_name) {
  return status_of([&] {
    Buffer& buffer = non_null(model_data, "the buffer");
    sporeling::fill(buffer,
                    sporeling::exported(model, sporeling::options_of(model_type, quantization_type, output_tensor_name),
                                        export_inference_only));
  });
}

Status Serialization::ExportModel(const Model& model, ModelType model_type, const std::string& model_file,
                                  QuantizationType quantization_type, bool export_inference_only,
                                  const std::vector<std::string>& output_tensor_name) {
  return status_of([&] {
    const bool is_complete =
        model_type == kONNX ? std::filesystem::path(model_file).has_extension() : model_file.ends_with(".ms");
    sporeling::replace_file(
        is_complete ? model_file : model_file + (model_type == kONNX ? ".onnx" : ".ms"),
        sporeling::exported(model, sporeling::options_of(model_type, quantization_type, output_tensor_name),
                            export_inference_only));
  });
}

}  // namespace mindspore
