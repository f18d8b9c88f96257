#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <utility>
#include <vector>

#include "api/locks.h"
#include "include/api/cfg.h"
#include "include/api/context.h"
#include "include/api/types.h"

// What the C API's handles point to.

namespace sporeling::api {

/// An object that is the caller's until another takes it, and then lives as long as any of its takers.
template <typename Self>
class Takeable : public std::enable_shared_from_this<Self> {
 public:
  using Shares = std::list<std::shared_ptr<Self>>;

  static Self* create() {
    const auto object = std::make_shared<Self>();
    object->callers_share_.push_back(object);
    return object.get();
  }

  /// Ends the caller's ownership, if it has not ended. That destroys an object that nothing has taken.
  void release() {
    Shares share;                          // Dropped after the lock.
    const auto lock = lock_bookkeeping();  // Several threads may build with one context.
    share.swap(callers_share_);
  }

  /// Adds the object to what a taker holds. The first taker gets the caller's share, which cannot fail.
  void pass_to(Shares& held) {
    const auto lock = lock_bookkeeping();
    held.splice(held.end(), callers_share_);
    std::shared_ptr<Self> share = this->shared_from_this();
    if (std::ranges::find(held, share) == held.end()) held.push_back(std::move(share));
  }

 private:
  Shares callers_share_;
};

struct DeviceHandle : Takeable<DeviceHandle> {
  std::shared_ptr<mindspore::DeviceInfoContext> device;
};

struct ContextHandle : Takeable<ContextHandle> {
  mindspore::Context context;
  DeviceHandle::Shares devices;
};

struct TrainCfgHandle : Takeable<TrainCfgHandle> {
  mindspore::TrainCfg config;
};

struct TensorHandle {
  mindspore::MSTensor tensor;
  bool is_callers = false;
};

}  // namespace sporeling::api
