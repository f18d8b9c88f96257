#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "include/api/model.h"

namespace mindspore {

enum class ModelGroupFlag : int { kUnknown = 0, kShareWeight = 1, kShareWorkspace = 2, kShareWeightAndWorkspace = 3 };

class ModelGroupImpl;

/// Models that share memory. Copies refer to the same group, and its members may outlive it.
///
/// Under every flag, members that are built from the same content hold one copy of its weights, until `UpdateWeights`
/// gives one of them its own. If they share a workspace, there is one of the largest size that any needs, and their
/// runs take turns. A callback that runs another member then gets `kLiteReentrantError`.
class MS_API ModelGroup {
 public:
  explicit ModelGroup(ModelGroupFlag flags = ModelGroupFlag::kShareWorkspace);
  ~ModelGroup() = default;

  /// While the group lives, every model that is built from one of these paths or buffers joins it.
  Status AddModel(const std::vector<std::string>& model_path_list);
  Status AddModel(const std::vector<std::pair<const void*, size_t>>& model_buff_list);
  /// These models join it, or none does. A model has at most one group. One that is built already keeps its own
  /// weights, and so is refused unless the flag is `kShareWorkspace`.
  Status AddModel(const std::vector<Model>& model_list);

  /// Loads each path and buffer that was added, and takes the workspace that the largest needs. Without this it grows
  /// as members are built and resized.
  Status CalMaxSizeOfWorkspace(ModelType model_type, const std::shared_ptr<Context>& ms_context);

 private:
  std::shared_ptr<ModelGroupImpl> impl_;
};

}  // namespace mindspore
