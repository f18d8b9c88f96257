#include "api/model_access.h"

#include "api/failure.h"

namespace sporeling::api {

ModelAccess::ModelAccess(const mindspore::Model& model)
    : model_(mindspore::ModelImpl::of(model)), lock_(model_->mutex) {}

void ModelAccess::require_outermost() const {
  if (!lock_.is_nested()) return;
  refuse(mindspore::kLiteReentrantError, "a callback or an allocator may not build, resize or run its own model");
}

const BuiltModel& ModelAccess::to_read() const {
  if (!model_->built) refuse(mindspore::kLiteNullptr, "the model has not been built");
  return *model_->built;
}

BuiltModel& ModelAccess::to_run() const {
  require_outermost();
  to_read();
  return *model_->built;
}

void ModelAccess::require_unbuilt() const {
  require_outermost();
  if (model_->built) refuse(mindspore::kLiteModelRebuild, "the model is already built");
}

void ModelAccess::choose_signature(const std::string& key) const {
  require_unbuilt();
  model_->signature = key;
}

void ModelAccess::build(const std::function<Graph(const mindspore::ModelImpl&)>& read,
                        mindspore::Context* context) const {
  require_unbuilt();
  const Settings settings(non_null(context, "the context"));
  model_->built.emplace(read(*model_), settings);
  settings.write_back(*context);
}

}  // namespace sporeling::api
