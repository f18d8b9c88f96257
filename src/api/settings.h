#pragma once

#include <memory>

#include "include/api/context.h"
#include "kernels/kernels.h"
#include "runtime/accelerator.h"
#include "runtime/session.h"

namespace sporeling::api {

/// What a context asks for, checked, and with the defaults filled in.
class Settings {
 public:
  explicit Settings(mindspore::Context& context);

  const mindspore::Context& context() const { return context_; }
  /// How many threads it would have by default.
  int cores() const;
  void set_threads(int threads) { threads_ = threads; }
  /// With the library's instead.
  Settings without_allocator() const;
  const std::shared_ptr<mindspore::Allocator>& allocator() const { return allocator_; }
  SessionOptions session_options() const;
  const kernels::Kernels& kernel_table() const;
  /// Whether the context lets a whole model run on the CPU.
  bool has_cpu() const { return has_cpu_; }
  /// Null unless the GPU was chosen.
  std::shared_ptr<const Accelerator> accelerator() const;
  /// Equal for settings whose accelerators make the same plans.
  std::string accelerator_key() const;

  /// Shows the defaults that were chosen in the context that these came from.
  void write_back(mindspore::Context& context) const;

 private:
  mindspore::Context context_;
  std::shared_ptr<mindspore::DeviceInfoContext> device_;
  bool has_cpu_;
  std::shared_ptr<mindspore::Allocator> allocator_;
  std::vector<int> cpus_;
  int threads_;
};

}  // namespace sporeling::api
