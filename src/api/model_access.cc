#include "api/model_access.h"

#include "api/failure.h"
#include "api/groups.h"

namespace sporeling::api {

ModelAccess::ModelAccess(const mindspore::Model& model)
    : model_(mindspore::ModelImpl::of(model)), is_nested_(lock_.emplace(model_->mutex).is_nested()) {}

void ModelAccess::require_outermost() const {
  if (!is_nested_) return;
  refuse(mindspore::kLiteReentrantError, "a callback or an allocator may not build, resize or run its own model");
}

void ModelAccess::take_turn(const std::shared_ptr<Commons>& commons) const {
  if (!commons || !commons->workspace || commons == commons_) return;
  lock_.reset();
  turn_.reset();
  commons_ = commons;
  const bool is_taken = turn_.emplace(commons_->turn).is_nested();
  lock_.emplace(model_->mutex);
  if (is_taken)
    refuse(mindspore::kLiteReentrantError, "a callback may not build, resize or run a model that shares its workspace");
}

const BuiltModel& ModelAccess::to_read() const {
  if (!model_->built) refuse(mindspore::kLiteNullptr, "the model has not been built");
  return *model_->built;
}

BuiltModel& ModelAccess::to_run() const {
  require_outermost();
  to_read();
  take_turn(model_->commons);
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

void ModelAccess::build(const std::function<Source(const mindspore::ModelImpl&)>& open,
                        mindspore::Context* context) const {
  require_unbuilt();
  const Settings settings(non_null(context, "the context"));
  Source source = open(*model_);
  source.options.signature = model_->signature;
  const std::shared_ptr<Commons> listing = model_->commons ? model_->commons : group_listing(source);
  Loaded loaded = load(source, settings, model_->config, listing.get());
  source = {};

  take_turn(listing);
  take_turn(model_->commons);
  require_unbuilt();
  const std::shared_ptr<Commons> commons = model_->commons ? model_->commons : listing;
  model_->built.emplace(std::move(loaded), settings, commons ? commons->workspace : nullptr);
  model_->commons = commons;
  settings.write_back(*context);
}

void ModelAccess::require_free_to_join(const std::shared_ptr<Commons>& commons, bool may_be_built) const {
  require_outermost();
  if (model_->commons == commons) return;
  if (model_->commons) refuse(mindspore::kLiteParamInvalid, "a model is in another group already");
  if (model_->built && !may_be_built)
    refuse(mindspore::kLiteModelRebuild, "to share its weights, a model must join the group before it is built");
}

void ModelAccess::join(const std::shared_ptr<Commons>& commons) const {
  require_free_to_join(commons, true);
  model_->commons = commons;
  if (model_->built && commons->workspace) model_->built->share_workspace(commons->workspace);
}

}  // namespace sporeling::api
