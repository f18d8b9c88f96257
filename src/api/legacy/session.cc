#include <algorithm>
#include <deque>

#include "api/failure.h"
#include "api/legacy/tensor.h"
#include "api/model_access.h"
#include "include/api/serialization.h"
#include "include/lite_session.h"
#include "include/train/train_session.h"

namespace sporeling::api {
namespace {

namespace lite = mindspore::lite;
using Face = mindspore::tensor::MSTensor;
using mindspore::MSTensor;

std::shared_ptr<mindspore::DeviceInfoContext> device_for(const lite::DeviceContext& given) {
  switch (given.device_type_) {
    case lite::DT_GPU: {
      const auto gpu = std::make_shared<mindspore::GPUDeviceInfo>();
      gpu->SetEnableFP16(given.device_info_.gpu_device_info_.enable_float16_);
      gpu->SetDeviceID(given.device_info_.gpu_device_info_.gpu_device_id_);
      return gpu;
    }
    case lite::DT_NPU: return std::make_shared<mindspore::KirinNPUDeviceInfo>();
    case lite::DT_ASCEND: return std::make_shared<mindspore::AscendDeviceInfo>();
    case lite::DT_CPU: break;
  }
  const auto cpu = std::make_shared<mindspore::CPUDeviceInfo>();
  cpu->SetEnableFP16(given.device_info_.cpu_device_info_.enable_float16_);
  return cpu;
}

mindspore::Context context_for(const lite::Context& given) {
  mindspore::Context context;
  context.SetThreadNum(given.thread_num_);
  context.SetEnableParallel(given.enable_parallel_);
  context.SetThreadAffinity(given.affinity_core_list_);
  context.SetDelegate(given.delegate);
  for (const lite::DeviceContext& each : given.device_list_) {
    const auto& device = context.MutableDeviceInfo().emplace_back(device_for(each));
    device->SetProvider(each.provider_);
    device->SetProviderDevice(each.provider_device_);
    device->SetAllocator(each.allocator_ ? each.allocator_ : given.allocator);
    if (each.device_type_ == lite::DT_CPU && each.device_info_.cpu_device_info_.cpu_bind_mode_ == lite::HIGHER_CPU)
      context.SetThreadAffinity(1);
  }
  const Settings checked(context);
  return context;
}

std::vector<Face*> add_faces(std::deque<LegacyTensor>& faces, const std::vector<MSTensor>& tensors) {
  std::vector<Face*> added;
  added.reserve(tensors.size());
  for (const MSTensor& tensor : tensors) added.push_back(&faces.emplace_back(tensor));
  return added;
}

mindspore::MSKernelCallBack adapt(const mindspore::KernelCallBack& callback) {
  if (!callback) return nullptr;
  return [&callback](const std::vector<MSTensor>& inputs, const std::vector<MSTensor>& outputs,
                     const mindspore::MSCallBackParam& node) {
    std::deque<LegacyTensor> faces;
    return callback(add_faces(faces, inputs), add_faces(faces, outputs),
                    mindspore::GPUCallBackParam{{node.node_name, node.node_type}, node.execute_time});
  };
}

int code_of(const mindspore::Status& status) { return static_cast<int>(status.StatusCode()); }

class LegacySession final : public mindspore::session::LiteSession {
 public:
  explicit LegacySession(const lite::Context* context) : context_(context_for(non_null(context, "the context"))) {}

  void compile(const Source& source) {
    const ModelAccess access(model_);
    access.build([&](const mindspore::ModelImpl&) { return source; }, &context_);
    inputs_ = add_faces(faces_, access.to_read().inputs());
    outputs_[0] = add_faces(faces_, access.to_read().outputs());
    if (access.to_read().is_trainable()) outputs_[1] = add_faces(faces_, access.to_read().trainable().outputs);
  }

  int CompileGraph(lite::Model* model) override {
    return code_of(status_of([&] {
      const lite::Model& file = non_null(model, "the model");
      compile(Source::of_buffer(file.buf, file.buf_size_));
    }));
  }

  void BindThread(bool /*if_bind*/) override {}

  int Resize(const std::vector<Face*>& inputs, const std::vector<std::vector<int>>& dims) override {
    return code_of(status_of([&] {
      std::vector<std::vector<int64_t>> shapes;
      shapes.reserve(dims.size());
      for (const std::vector<int>& shape : dims) shapes.emplace_back(shape.begin(), shape.end());
      const TensorList list{inputs.size(),
                            [&](size_t index) -> const MSTensor& { return LegacyTensor::behind(inputs[index]); }};
      ModelAccess(model_).to_run().resize(list, shapes);
    }));
  }

  int RunGraph(const mindspore::KernelCallBack& before, const mindspore::KernelCallBack& after) override {
    return code_of(model_.Predict(adapt(before), adapt(after)));
  }

  std::vector<Face*> GetInputs() const override { return inputs_; }
  std::vector<std::string> GetOutputTensorNames() const override { return model_.GetOutputTensorNames(); }
  Face* GetInputsByTensorName(const std::string& name) const override {
    return find(inputs_, model_.GetInputByTensorName(name));
  }
  Face* GetOutputByTensorName(const std::string& name) const override {
    return find(outputs(), model_.GetOutputByTensorName(name));
  }

  std::unordered_map<std::string, Face*> GetOutputs() const override {
    std::unordered_map<std::string, Face*> by_name;
    auto face = outputs().begin();
    for (const std::string& name : GetOutputTensorNames()) by_name.emplace(name, *face++);
    return by_name;
  }

  std::vector<Face*> GetOutputsByNodeName(const std::string& name) const override {
    std::vector<Face*> found;
    for (const MSTensor& output : model_.GetOutputsByNodeName(name)) found.push_back(find(outputs(), output));
    return found;
  }

  int Train() override { return code_of(model_.SetTrainMode(true)); }
  int Eval() override { return code_of(model_.SetTrainMode(false)); }
  bool IsTrain() override { return model_.GetTrainMode(); }
  int SetLearningRate(float learning_rate) override { return code_of(model_.SetLearningRate(learning_rate)); }
  float GetLearningRate() override { return model_.GetLearningRate(); }
  int SetupVirtualBatch(int multiplier, float lr, float momentum) override {
    return code_of(model_.SetupVirtualBatch(multiplier, lr, momentum));
  }
  std::vector<Face*> GetPredictions() const override { return outputs_[0]; }

  int Export(const std::string& file_name, lite::ModelType model_type, lite::QuantizationType quant_type,
             lite::FormatType format, const std::vector<std::string>& outputs) override {
    if (format != lite::FT_FLATBUFFERS) return code_of(mindspore::kLiteNotSupport);
    const auto quantization = quant_type == lite::QT_WEIGHT ? mindspore::kWeightQuant : mindspore::kNoQuant;
    return code_of(mindspore::Serialization::ExportModel(model_, mindspore::kMindIR, file_name, quantization,
                                                         model_type == lite::MT_INFERENCE, outputs));
  }

  std::vector<Face*> GetFeatureMaps() const override { return lend(0, model_.GetFeatureMaps()); }
  std::vector<Face*> GetGradients() const override { return lend(1, model_.GetGradients()); }
  std::vector<Face*> GetOptimizerParams() const override { return lend(2, model_.GetOptimizerParams()); }
  int UpdateFeatureMaps(const std::vector<Face*>& faces) override {
    return pass(faces, &mindspore::Model::UpdateFeatureMaps);
  }
  int ApplyGradients(const std::vector<Face*>& faces) override {
    return pass(faces, &mindspore::Model::ApplyGradients);
  }
  int SetOptimizerParams(const std::vector<Face*>& faces) override {
    return pass(faces, &mindspore::Model::SetOptimizerParams);
  }

 private:
  const std::vector<Face*>& outputs() const { return outputs_[model_.GetTrainMode() ? 1 : 0]; }

  std::vector<Face*> lend(size_t kind, const std::vector<MSTensor>& tensors) const {
    lent_[kind].clear();
    return add_faces(lent_[kind], tensors);
  }

  int pass(const std::vector<Face*>& faces, mindspore::Status (mindspore::Model::*take)(const std::vector<MSTensor>&)) {
    std::vector<MSTensor> tensors;
    const mindspore::Status checked =
        status_of([&] { std::ranges::transform(faces, std::back_inserter(tensors), LegacyTensor::behind); });
    return code_of(checked ? (model_.*take)(tensors) : checked);
  }

  static Face* find(const std::vector<Face*>& faces, const MSTensor& tensor) {
    const auto found = std::ranges::find(faces, tensor, LegacyTensor::behind);
    return found != faces.end() ? *found : nullptr;
  }

  mindspore::Context context_;
  mutable mindspore::Model model_;
  std::deque<LegacyTensor> faces_;
  std::vector<Face*> inputs_;
  std::array<std::vector<Face*>, 2> outputs_;  ///< In eval mode, and in train mode.
  mutable std::array<std::deque<LegacyTensor>, 3> lent_;
};

}  // namespace
}  // namespace sporeling::api

namespace mindspore::session {

using sporeling::api::LegacySession;
using sporeling::api::value_of;

LiteSession* LiteSession::CreateSession(const lite::Context* context) {
  return value_of([&] { return new LegacySession(context); });
}

LiteSession* LiteSession::CreateSession(const char* model_buf, size_t size, const lite::Context* context) {
  return value_of([&] {
    auto session = std::make_unique<LegacySession>(context);
    session->compile(sporeling::api::Source::of_buffer(model_buf, size));
    return session.release();
  });
}

LiteSession* TrainSession::CreateTrainSession(const std::string& filename, const lite::Context* context,
                                              bool train_mode, const lite::TrainCfg* cfg) {
  return CreateTransferSession("", filename, context, train_mode, cfg);
}

LiteSession* TrainSession::CreateTransferSession(const std::string& filename_backbone, const std::string& filename_head,
                                                 const lite::Context* context, bool train_mode,
                                                 const lite::TrainCfg* cfg) {
  return value_of([&]() -> LiteSession* {
    using sporeling::api::Source;
    std::optional<sporeling::Graph> backbone;
    if (!filename_backbone.empty()) backbone = sporeling::read_model(Source::of_path(filename_backbone).file);
    Source source = Source::of_path(filename_head);
    source.backbone = backbone ? &*backbone : nullptr;
    source.train_config = cfg;
    auto session = std::make_unique<LegacySession>(context);
    session->compile(source);
    return !train_mode || session->Train() == 0 ? session.release() : nullptr;
  });
}

}  // namespace mindspore::session
