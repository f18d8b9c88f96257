#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "include/context.h"
#include "include/errorcode.h"
#include "include/model.h"
#include "include/ms_tensor.h"

namespace mindspore::session {

/// The 1.x form of `mindspore::Model`, which explains each call. Those that return `int` give a code from errorcode.h.
class MS_API LiteSession {
 public:
  /// Null on failure, and otherwise the caller's to `delete`. The second also compiles the model.
  static LiteSession* CreateSession(const lite::Context* context);
  static LiteSession* CreateSession(const char* model_buf, size_t size, const lite::Context* context);

  virtual ~LiteSession() = default;

  virtual int CompileGraph(lite::Model* model) = 0;
  /// Needs no call: threads keep to the context's cores during each run, and only then.
  virtual void BindThread(bool if_bind) = 0;
  virtual int Resize(const std::vector<tensor::MSTensor*>& inputs, const std::vector<std::vector<int>>& dims) = 0;
  virtual int RunGraph(const KernelCallBack& before = nullptr, const KernelCallBack& after = nullptr) = 0;

  /// The tensors stay the same for as long as the session lives. An unknown name gives null, or none.
  virtual std::vector<tensor::MSTensor*> GetInputs() const = 0;
  virtual tensor::MSTensor* GetInputsByTensorName(const std::string& tensor_name) const = 0;
  virtual std::unordered_map<std::string, tensor::MSTensor*> GetOutputs() const = 0;
  virtual std::vector<std::string> GetOutputTensorNames() const = 0;
  virtual tensor::MSTensor* GetOutputByTensorName(const std::string& tensor_name) const = 0;
  virtual std::vector<tensor::MSTensor*> GetOutputsByNodeName(const std::string& node_name) const = 0;

  // For a training graph. The first two set the mode.
  virtual int Train() = 0;
  virtual int Eval() = 0;
  virtual bool IsTrain() = 0;
  bool IsEval() { return !IsTrain(); }
  virtual int SetLearningRate(float learning_rate) = 0;
  virtual float GetLearningRate() = 0;
  virtual int SetupVirtualBatch(int virtual_batch_multiplier, float lr = -1.0F, float momentum = -1.0F) = 0;
  virtual std::vector<tensor::MSTensor*> GetPredictions() const = 0;
  /// Only as FlatBuffers.
  virtual int Export(const std::string& file_name, lite::ModelType model_type = lite::MT_TRAIN,
                     lite::QuantizationType quant_type = lite::QT_DEFAULT,
                     lite::FormatType format = lite::FT_FLATBUFFERS,
                     const std::vector<std::string>& out_put_tensor_name = {}) = 0;
  /// The copies that these give are the session's, until the same call is made again.
  virtual std::vector<tensor::MSTensor*> GetFeatureMaps() const = 0;
  virtual std::vector<tensor::MSTensor*> GetGradients() const = 0;
  virtual std::vector<tensor::MSTensor*> GetOptimizerParams() const = 0;
  virtual int UpdateFeatureMaps(const std::vector<tensor::MSTensor*>& features) = 0;
  virtual int ApplyGradients(const std::vector<tensor::MSTensor*>& gradients) = 0;
  virtual int SetOptimizerParams(const std::vector<tensor::MSTensor*>& params) = 0;
};

}  // namespace mindspore::session
