#pragma once

#include <map>
#include <string>
#include <vector>

#include "include/api/graph.h"
#include "include/api/model.h"
#include "include/api/status.h"
#include "include/api/types.h"

namespace mindspore {

/// Reads and writes models. A failure leaves the graph, the model, the buffer or the file as it was.
class MS_API Serialization {
 public:
  /// Reads a model whose content tells its format. Afterwards nothing refers to the buffer or the file. With a key it
  /// must be encrypted, in the mode "AES-GCM" or "AES-CBC".
  static Status Load(const void* model_data, size_t data_size, ModelType model_type, Graph* graph,
                     const Key& dec_key = {}, const std::string& dec_mode = kDecModeAesGcm);
  /// The path may lack its ".ms".
  static Status Load(const std::string& file, ModelType model_type, Graph* graph, const Key& dec_key = {},
                     const std::string& dec_mode = kDecModeAesGcm);
  static Status Load(const std::vector<std::string>& files, ModelType model_type, std::vector<Graph>* graphs,
                     const Key& dec_key = {}, const std::string& dec_mode = kDecModeAesGcm);

  /// As `Model::UpdateWeights`, with each weight's bare elements under its name.
  static Status SetParameters(const std::map<std::string, Buffer>& parameters, Model* model);

  /// Writes a built model of any format, with its present weights: as .ms for `kMindIR` and `kMindIR_Lite`, and as ONNX
  /// for `kONNX`. What the format cannot express gives `kLiteError`.
  ///
  /// Both quantizations are to 8 bits, as `sporeling::QuantizeModel` does them by default. `kFullQuant` calibrates on
  /// what the model's own input tensors hold.
  ///
  /// Of a training graph, that is the network without its loss. Unless `export_inference_only`, it is instead the file
  /// that it came from, with the present weights and optimiser state, and without any backbone.
  ///
  /// With names, those tensors become the outputs, and the nodes and inputs that they do not need are left out.
  static Status ExportModel(const Model& model, ModelType model_type, Buffer* model_data,
                            QuantizationType quantization_type = kNoQuant, bool export_inference_only = true,
                            const std::vector<std::string>& output_tensor_name = {});
  /// The path gets ".ms" if it lacks that, or for ONNX ".onnx" if it has no extension.
  static Status ExportModel(const Model& model, ModelType model_type, const std::string& model_file,
                            QuantizationType quantization_type = kNoQuant, bool export_inference_only = true,
                            const std::vector<std::string>& output_tensor_name = {});
};

}  // namespace mindspore
