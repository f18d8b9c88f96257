#pragma once

#include <map>
#include <mutex>

#include "api/locks.h"
#include "api/settings.h"
#include "api/sources.h"
#include "api/train/training.h"
#include "include/sporeling/text_files.h"

namespace sporeling::api {

/// What the members of a group have in common.
struct Commons {
  /// Content, signature, kernels and accelerator.
  using Key = std::tuple<uint64_t, std::string, const kernels::Kernels*, std::string>;

  std::shared_ptr<Workspace> workspace;                  ///< Null unless they share one.
  ModelMutex turn;                                       ///< Guards that, and is taken before a model's own lock.
  std::map<Key, std::weak_ptr<const Program>> programs;  ///< Needs the bookkeeping lock.
};

struct Loaded {
  std::shared_ptr<const Program> program;
  bool is_delegated = false;
  std::shared_ptr<Training> training;  ///< Null unless it is a training graph. The program is then that of eval mode.
};

/// Reads and packs a model. If `commons` is given, an equal one that is among them is the result.
Loaded load(const Source& source, const Settings& settings, const Config& config, Commons* commons = nullptr);

}  // namespace sporeling::api
