#pragma once

#include <vector>

#include "gpu/device_lowering.h"

namespace sporeling::gpu {

/// Emits the steps that copy values between the host and the device, and those that wait for them.
class Crossings {
 public:
  Crossings(Lowering& host, DeviceLowering& device) : host_(host), device_(device) {}

  /// Those of the node's operands that only the other side has so far.
  void bring_operands(ValueId value, bool to_device);
  /// Comes before a step of the host. It waits only if something is on its way there.
  void await_results();
  /// Brings the outputs to the host, and leaves nothing running.
  void finish();

 private:
  void upload(ValueId value);
  void download(ValueId value);
  void wait();

  Lowering& host_;
  DeviceLowering& device_;
  std::vector<Address> in_flight_;  ///< The host's memory that the device may still read or write.
  bool expects_results_ = false;
};

}  // namespace sporeling::gpu
