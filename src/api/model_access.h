#pragma once

#include <memory>
#include <optional>
#include <string>

#include "api/built_model.h"
#include "api/locks.h"
#include "include/api/model.h"
#include "include/sporeling/text_files.h"

/// What the copies of a `Model` share. Reach it through `ModelAccess`.
class mindspore::ModelImpl {
 public:
  static const std::shared_ptr<ModelImpl>& of(const Model& model) { return model.impl_; }

  sporeling::api::ModelMutex mutex;
  std::string signature;
  sporeling::Config config;
  std::optional<sporeling::api::BuiltModel> built;
};

namespace sporeling::api {

/// One call's hold on a model: it has the lock, and keeps the model alive whatever a callback does to its handles.
class ModelAccess {
 public:
  explicit ModelAccess(const mindspore::Model& model);

  /// Refuses before the model is built.
  const BuiltModel& to_read() const;
  /// Also refuses within one of the model's own callbacks.
  BuiltModel& to_run() const;

  /// For the next `build`.
  void choose_signature(const std::string& key) const;
  /// Calls `read` once the model and the context are found fit. A failure changes neither.
  void build(const std::function<Graph(const mindspore::ModelImpl&)>& read, mindspore::Context* context) const;

 private:
  void require_outermost() const;
  void require_unbuilt() const;

  std::shared_ptr<mindspore::ModelImpl> model_;
  ModelMutex::Lock lock_;
};

}  // namespace sporeling::api
