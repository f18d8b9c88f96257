#include <algorithm>
#include <deque>

#include "api/failure.h"
#include "api/legacy/tensor.h"
#include "api/model_access.h"
#include "include/lite_session.h"

namespace sporeling::api {
namespace {

namespace lite = mindspore::lite;
using Face = mindspore::tensor::MSTensor;
using mindspore::MSTensor;

std::shared_ptr<mindspore::DeviceInfoContext> device_for(const lite::DeviceContext& given) {
  switch (given.device_type_) {
    case lite::DT_GPU: return std::make_shared<mindspore::GPUDeviceInfo>();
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

  void compile(const char* bytes, size_t size) {
    const ModelAccess access(model_);
    access.build([&](const mindspore::ModelImpl&) { return Source::of_buffer(bytes, size); }, &context_);
    inputs_ = add_faces(faces_, access.to_read().inputs());
    outputs_ = add_faces(faces_, access.to_read().outputs());
  }

  int CompileGraph(lite::Model* model) override {
    return code_of(status_of([&] {
      const lite::Model& file = non_null(model, "the model");
      compile(file.buf, file.buf_size_);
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
    return find(outputs_, model_.GetOutputByTensorName(name));
  }

  std::unordered_map<std::string, Face*> GetOutputs() const override {
    std::unordered_map<std::string, Face*> by_name;
    auto face = outputs_.begin();
    for (const std::string& name : GetOutputTensorNames()) by_name.emplace(name, *face++);
    return by_name;
  }

  std::vector<Face*> GetOutputsByNodeName(const std::string& name) const override {
    std::vector<Face*> found;
    for (const MSTensor& output : model_.GetOutputsByNodeName(name)) found.push_back(find(outputs_, output));
    return found;
  }

 private:
  static Face* find(const std::vector<Face*>& faces, const MSTensor& tensor) {
    const auto found = std::ranges::find(faces, tensor, LegacyTensor::behind);
    return found != faces.end() ? *found : nullptr;
  }

  mindspore::Context context_;
  mutable mindspore::Model model_;
  std::deque<LegacyTensor> faces_;
  std::vector<Face*> inputs_;
  std::vector<Face*> outputs_;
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
    session->compile(model_buf, size);
    return session.release();
  });
}

}  // namespace mindspore::session
