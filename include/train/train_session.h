#pragma once

#include <string>

#include "include/lite_session.h"
#include "include/train/train_cfg.h"

namespace mindspore {
namespace session {

/// Makes sessions from training graphs. Null on failure, and otherwise the caller's to `delete`.
class MS_API TrainSession {
 public:
  static LiteSession* CreateTrainSession(const std::string& filename, const lite::Context* context,
                                         bool train_mode = false, const lite::TrainCfg* cfg = nullptr);
  static LiteSession* CreateSession(const std::string& filename, const lite::Context* context, bool train_mode = false,
                                    const lite::TrainCfg* cfg = nullptr) {
    return CreateTrainSession(filename, context, train_mode, cfg);
  }
  /// As `Model::BuildTransferLearning`.
  static LiteSession* CreateTransferSession(const std::string& filename_backbone, const std::string& filename_head,
                                            const lite::Context* context, bool train_mode = false,
                                            const lite::TrainCfg* cfg = nullptr);
};

}  // namespace session
}  // namespace mindspore
