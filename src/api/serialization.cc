#include "include/api/serialization.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "api/extend/extensions.h"
#include "api/failure.h"
#include "api/model_access.h"
#include "api/sources.h"
#include "api/writing.h"
#include "base/paths.h"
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
    data->file = file->clone();
    data->secret = secret;
  }
  return mindspore::Graph(data);
}

std::shared_ptr<const FileBytes> open(const std::string& path) {
  std::error_code ignored;
  const bool lacks_extension = !std::filesystem::is_regular_file(sporeling::path_of(path), ignored) &&
                               std::filesystem::exists(sporeling::path_of(path + ".ms"), ignored);
  return std::make_shared<const FileBytes>(lacks_extension ? path + ".ms" : path);
}

std::string exported(const mindspore::Model& model, const ConvertOptions& options,
                     mindspore::QuantizationType quantization, bool is_for_inference) {
  using namespace mindspore;
  if (quantization != kNoQuant && quantization != kWeightQuant && quantization != kFullQuant)
    refuse(kLiteParamInvalid, "there is no quantization number ", uint32_t{quantization});
  const api::ModelAccess access(model);
  const api::BuiltModel& built = access.to_read();
  if (!is_for_inference && built.is_trainable()) {
    if (options.type == kONNX || !options.outputs.empty() || quantization != kNoQuant)
      refuse(kLiteParamInvalid, "a training graph can only be written whole, in float, and not as ONNX");
    return train::rewritten_file(built.trainable().learner.graph());
  }
  if (quantization == kWeightQuant) return api::quantized_file(built, options, {}, nullptr);
  if (quantization == kFullQuant) {
    if (std::ranges::any_of(built.inputs(), [](const MSTensor& input) { return input.Data() == nullptr; }))
      refuse(kLiteInputTensorError,
             "full quantization calibrates on the model's own input tensors, so fill them first");
    return api::quantized_file(built, options, {.mode = QuantizeOptions::Mode::kFull, .samples = {built.inputs()}},
                               nullptr);
  }
  const api::Writing writing(built, options);
  return write_model(writing.graph, writing.options).bytes;
}

}  // namespace

mindspore::Status Convert(const mindspore::Model& model, const ConvertOptions& options, mindspore::Buffer* converted,
                          std::vector<std::string>* notes) {
  return api::status_of([&] {
    mindspore::Buffer& buffer = non_null(converted, "the buffer");
    const api::ModelAccess access(model);
    const api::Writing writing(access.to_read(), options);
    WrittenModel written = write_model(writing.graph, writing.options);
    api::fill(buffer, written.bytes);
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
    sporeling::api::fill(buffer, sporeling::exported(model, {.type = model_type, .outputs = output_tensor_name},
                                                     quantization_type, export_inference_only));
  });
}

Status Serialization::ExportModel(const Model& model, ModelType model_type, const std::string& model_file,
                                  QuantizationType quantization_type, bool export_inference_only,
                                  const std::vector<std::string>& output_tensor_name) {
  return status_of([&] {
    const bool is_complete =
        model_type == kONNX ? sporeling::path_of(model_file).has_extension() : model_file.ends_with(".ms");
    sporeling::replace_file(is_complete ? model_file : model_file + (model_type == kONNX ? ".onnx" : ".ms"),
                            sporeling::exported(model, {.type = model_type, .outputs = output_tensor_name},
                                                quantization_type, export_inference_only));
  });
}

}  // namespace mindspore
