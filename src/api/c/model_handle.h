#pragma once

#include "api/c/handles.h"
#include "api/failure.h"
#include "api/model_access.h"
#include "include/c_api/model_c.h"

namespace sporeling::api {

using mindspore::MSTensor;

/// C handles to tensors that are not the caller's.
class HandleArray {
 public:
  explicit HandleArray(const std::vector<MSTensor>& tensors) {
    handles_.reserve(tensors.size());
    addresses_.reserve(tensors.size());
    for (const MSTensor& tensor : tensors) addresses_.push_back(&handles_.emplace_back(TensorHandle{tensor}));
  }

  MSTensorHandleArray view() { return {addresses_.size(), addresses_.data()}; }

  /// Null if `tensor` is not among them.
  MSTensorHandle find(const MSTensor& tensor) {
    const auto found = std::ranges::find(handles_, tensor, &TensorHandle::tensor);
    return found != handles_.end() ? &*found : nullptr;
  }

 private:
  std::vector<TensorHandle> handles_;
  std::vector<MSTensorHandle> addresses_;
};

class ModelHandle {
 public:
  static ModelHandle& of(MSModelHandle handle) { return non_null(static_cast<ModelHandle*>(handle), "the model"); }

  mindspore::Model& model() { return model_; }

  std::shared_ptr<mindspore::Context> take(MSContextHandle handle) {
    ContextHandle& context = non_null(static_cast<ContextHandle*>(handle), "the context");
    const ModelAccess access(model_);
    context.pass_to(contexts_);
    return {context.shared_from_this(), &context.context};
  }

  void take(TrainCfgHandle& config) {
    const ModelAccess access(model_);
    config.pass_to(configs_);
  }

  // These refuse before the model is built.
  HandleArray& inputs() {
    const ModelAccess access(model_);
    return inputs_ ? *inputs_ : inputs_.emplace(access.to_read().inputs());
  }
  HandleArray& outputs() {
    const ModelAccess access(model_);
    std::optional<HandleArray>& own = outputs_[access.to_read().is_training() ? 1 : 0];
    return own ? *own : own.emplace(access.to_read().outputs());
  }

 private:
  mindspore::Model model_;  ///< Its lock guards the other members too.
  ContextHandle::Shares contexts_;
  std::optional<HandleArray> inputs_;
  std::array<std::optional<HandleArray>, 2> outputs_;  ///< In eval mode, and in train mode.
  TrainCfgHandle::Shares configs_;
};

inline MSStatus to_c(const mindspore::Status& status) { return static_cast<MSStatus>(status.StatusCode()); }

/// Refers to the caller's array.
TensorList list_of(MSTensorHandleArray array);
std::vector<MSTensor> tensors_of(MSTensorHandleArray array);

mindspore::MSKernelCallBack adapt(MSKernelCallBackC callback);

}  // namespace sporeling::api
