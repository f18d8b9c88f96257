#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "include/api/context.h"
#include "include/api/status.h"
#include "include/api/types.h"

namespace mindspore {

class ModelImpl;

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

 private:
  friend class ModelImpl;

  std::shared_ptr<ModelImpl> impl_;
};

}  // namespace mindspore
