#pragma once

#include <functional>
#include <memory>
#include <optional>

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
  std::shared_ptr<sporeling::api::Commons> commons;  ///< Of its group. Once set, it stays.
  std::optional<sporeling::api::BuiltModel> built;
};

namespace sporeling::api {

/// One call's hold on a model: it has the lock, and keeps the model alive whatever a callback does to its handles.
class ModelAccess {
 public:
  explicit ModelAccess(const mindspore::Model& model);

  /// Refuses before the model is built.
  const BuiltModel& to_read() const;
  /// Also refuses within one of the model's own callbacks, and waits for its turn in a shared workspace.
  BuiltModel& to_run() const;

  /// For the next `build`.
  void choose_signature(const std::string& key) const;
  /// Calls `open` once the model and the context are found fit. A failure changes neither.
  void build(const std::function<Source(const mindspore::ModelImpl&)>& open, mindspore::Context* context) const;

  void require_free_to_join(const std::shared_ptr<Commons>& commons, bool may_be_built) const;
  void join(const std::shared_ptr<Commons>& commons) const;

 private:
  void require_outermost() const;
  void require_unbuilt() const;
  /// Lets go of the model meanwhile, since the member whose turn it is may read it.
  void take_turn(const std::shared_ptr<Commons>& commons) const;

  std::shared_ptr<mindspore::ModelImpl> model_;
  mutable std::shared_ptr<Commons> commons_;
  mutable std::optional<ModelMutex::Lock> turn_;
  mutable std::optional<ModelMutex::Lock> lock_;
  bool is_nested_;
};

}  // namespace sporeling::api
