#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "include/api/callback/callback.h"
#include "include/api/cell.h"
#include "include/api/cfg.h"
#include "include/api/context.h"
#include "include/api/graph.h"
#include "include/api/metrics/metrics.h"
#include "include/api/row_source.h"
#include "include/api/status.h"
#include "include/api/types.h"

namespace mindspore {

class Expr;
class ModelImpl;
class Node;

/// A network, ready to run once it is built. Copies refer to the same one.
///
/// Every call takes the model's lock, but each run overwrites the same output tensors, so threads that predict at the
/// same time need a model each.
class MS_API Model {
 public:
  Model();
  ~Model();

  /// Whether models run on this kind of device.
  static bool CheckModelSupport(enum DeviceType device_type, ModelType model_type);

  /// Loads a model, whose content tells its format. Afterwards nothing refers to the buffer or the file.
  ///
  /// A context with at least one device is required. A file that is missing, damaged or has unsupported nodes gives
  /// `kLiteError`, and the model can then be built again; after a success that gives `kLiteModelRebuild`.
  Status Build(const void* model_data, size_t data_size, ModelType model_type,
               const std::shared_ptr<Context>& model_context = nullptr);
  Status Build(const std::string& model_path, ModelType model_type,
               const std::shared_ptr<Context>& model_context = nullptr);

  /// The same for an encrypted model, which is only ever decrypted in memory. The mode is "AES-GCM" or "AES-CBC", and
  /// the path is that of OpenSSL's libcrypto, or empty for the system's. An empty key stands for a plain model.
  Status Build(const void* model_data, size_t data_size, ModelType model_type,
               const std::shared_ptr<Context>& model_context, const Key& dec_key, const std::string& dec_mode,
               const std::string& crypto_lib_path);
  Status Build(const std::string& model_path, ModelType model_type, const std::shared_ptr<Context>& model_context,
               const Key& dec_key, const std::string& dec_mode, const std::string& crypto_lib_path);
  /// From a graph that `Serialization::Load` has read. The model gets weights of its own.
  Status Build(GraphCell graph, const std::shared_ptr<Context>& model_context = nullptr,
               const std::shared_ptr<TrainCfg>& train_cfg = nullptr);
  /// From a graph of net.h whose output is its loss, for `optimizer` to train. `inputs` become the model's.
  Status Build(GraphCell graph, Node* optimizer, const std::vector<Expr*>& inputs,
               const std::shared_ptr<Context>& model_context, const std::shared_ptr<TrainCfg>& train_cfg = nullptr);
  /// Puts a frozen `backbone` before a training graph. Each input of the head that has the shape of one of its outputs,
  /// with the channels in either place, takes that. The head's other inputs follow the backbone's.
  Status BuildTransferLearning(GraphCell backbone, GraphCell head, const std::shared_ptr<Context>& context,
                               const std::shared_ptr<TrainCfg>& train_cfg = nullptr);

  /// Reads an INI file in place of any earlier settings. It must come before `Build`, and gives `kLiteFileError` for a
  /// file that it cannot read.
  ///
  /// `weight_path` in `[weight]`, or `mindir_path` in `[model_file]`, names a file in the folder where a model that is
  /// built from memory finds its external data. Every other key tunes upstream's back ends, and changes nothing.
  Status LoadConfig(const std::string& config_path);
  /// Sets one key.
  Status UpdateConfig(const std::string& section, const std::pair<std::string, std::string>& config);

  /// Replaces the weights that have these tensors' names in the model's file. Each must have that weight's type and
  /// shape, or its type and size with at most one axis. This takes about as long as building, and a failure changes
  /// nothing.
  Status UpdateWeights(const std::vector<MSTensor>& new_weights);
  Status UpdateWeights(const std::vector<std::vector<MSTensor>>& new_weights);

  /// Gives the inputs new shapes. `inputs` must be all of the model's own, in order. A model whose inputs have extents
  /// of -1 needs this before it can run.
  ///
  /// Handles stay valid and show the new shapes, but the inputs lose their data. A failure changes nothing.
  Status Resize(const std::vector<MSTensor>& inputs, const std::vector<std::vector<int64_t>>& dims);

  /// Runs the model, and replaces the contents of `outputs` with the model's own output tensors.
  ///
  /// Inputs match by position, and may be any tensors, which are borrowed for the call. Each must have the input's
  /// present type and shape, or its type and size with at most one axis; otherwise the result is
  /// `kLiteInputTensorError`. After the first run at a size, a run without callbacks allocates nothing.
  ///
  /// The callbacks see each node of the file that is not folded into a constant. They make the run slower, since no
  /// nodes are fused, and may not run or resize this model. An exception from one ends the run with `kLiteError`.
  Status Predict(const std::vector<MSTensor>& inputs, std::vector<MSTensor>* outputs,
                 const MSKernelCallBack& before = nullptr, const MSKernelCallBack& after = nullptr);
  /// Runs on the model's own input tensors.
  Status Predict(const MSKernelCallBack& before = nullptr, const MSKernelCallBack& after = nullptr);

  /// The model's own tensors, in the file's order; none before it is built. The handles may outlive the model.
  std::vector<MSTensor> GetInputs();
  std::vector<MSTensor> GetOutputs();
  std::vector<std::string> GetOutputTensorNames();
  /// A null handle if the file has no such name.
  MSTensor GetInputByTensorName(const std::string& tensor_name);
  MSTensor GetOutputByTensorName(const std::string& tensor_name);
  /// Those of the model's outputs that this node makes.
  std::vector<MSTensor> GetOutputsByNodeName(const std::string& node_name);

  // For a model that was built from a training graph, which has a loss and optimisers in it. On any other, these fail
  // or give nothing. `sporeling::Trainer` trains those.

  /// In train mode each run is a step of training, and the outputs are the file's. In eval mode, which a model starts
  /// in, they are what the loss reads, and the labels need no data.
  Status SetTrainMode(bool train);
  bool GetTrainMode() const;
  /// `Predict` on the model's own inputs. A loss that is not finite is an error, and changes no weight.
  Status RunStep(const MSKernelCallBack& before = nullptr, const MSKernelCallBack& after = nullptr);
  /// The outputs of eval mode, which a step of training fills too.
  std::vector<MSTensor> GetPredictions() const;

  /// Both set the mode, and leave it. Each row's columns go to the inputs in order, and a short batch is passed over.
  Status Train(int epochs, const std::shared_ptr<RowSource>& ds, const std::vector<TrainCallBack*>& cbs);
  /// Also clears and updates the metrics. It serves any model.
  Status Evaluate(const std::shared_ptr<RowSource>& ds, const std::vector<TrainCallBack*>& cbs);
  /// They stay the caller's.
  Status InitMetrics(const std::vector<Metrics*>& metrics);
  std::vector<Metrics*> GetMetrics();

  Status SetLearningRate(float learning_rate);
  float GetLearningRate();
  /// Updates once for so many steps, by the sum of their gradients. A negative `lr` or batch norm `momentum` is the
  /// present one divided by that number. A multiplier of 1 ends it.
  Status SetupVirtualBatch(int virtual_batch_multiplier, float lr = -1.0F, float momentum = -1.0F);

  /// The getters give copies, under the names in the file. Gradients are the latest step's, or those that have been
  /// accumulated, and are named after their weights.
  std::vector<MSTensor> GetGradients() const;
  /// Has the optimisers update by these, and clears what has been accumulated.
  Status ApplyGradients(const std::vector<MSTensor>& gradients);
  /// Every float that the file stores, and those of them that the optimisers train.
  std::vector<MSTensor> GetFeatureMaps() const;
  std::vector<MSTensor> GetTrainableParams() const;
  Status UpdateFeatureMaps(const std::vector<MSTensor>& new_weights);
  /// The momentum, the betas and their kin.
  std::vector<MSTensor> GetOptimizerParams() const;
  Status SetOptimizerParams(const std::vector<MSTensor>& params);

 private:
  friend class ModelImpl;

  std::shared_ptr<ModelImpl> impl_;
};

}  // namespace mindspore
