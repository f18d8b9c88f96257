#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/tensor.h"
#include "gpu/device.h"

namespace sporeling::gpu {

/// A constant in a device's memory.
struct Resident {
  Memory memory;
  DType dtype = DType::kF32;
  std::shared_ptr<const void> source;
};

/// Lets all the plans that need a constant in one form share it, for as long as any holds it.
class Residents {
 public:
  Residents(Device& device, bool stores_halves) : device_(device), stores_halves_(stores_halves) {}

  /// The address of `source` and `form` identify what `make` gives. With `may_round`, floats become halves if those are
  /// wanted and can hold them.
  std::shared_ptr<const Resident> find(const std::shared_ptr<const void>& source, const std::string& form,
                                       bool may_round, const std::function<Tensor()>& make);

 private:
  Device& device_;
  bool stores_halves_;
  std::mutex mutex_;
  std::map<std::pair<const void*, std::string>, std::weak_ptr<const Resident>> known_;
  size_t known_after_sweep_ = 0;
};

}  // namespace sporeling::gpu
