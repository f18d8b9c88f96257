#pragma once

#include <memory>
#include <string>

#include "ir/graph.h"
#include "kernels/kernels.h"

// What the runtime knows of a device that computes beside the CPU. src/gpu has the one that there is.

namespace sporeling {

class DevicePlan;
class Weights;
struct Plan;

/// One executor's way to a device: its commands, which run in order and in their own time, and its arena there.
class DeviceQueue {
 public:
  virtual ~DeviceQueue() = default;

  /// Takes whatever a run of `plan` needs. The plans that it was ready for before still run if this fails.
  virtual void prepare(const DevicePlan& plan) = 0;
  /// Comes before the steps of each run.
  virtual void begin(const DevicePlan& plan, bool is_timed) = 0;
  /// Of a timed run: waits, and gives the device's own time for the commands since the last call.
  virtual double take_seconds() = 0;
  /// After a failure: waits, so that no command outlives the memory that it uses.
  virtual void abandon() noexcept = 0;
};

/// A plan's programs, weights and layout of memory on a device.
class DevicePlan {
 public:
  virtual ~DevicePlan() = default;
  virtual std::unique_ptr<DeviceQueue> make_queue() const = 0;
};

/// Any number of programs and threads may share one.
class Accelerator {
 public:
  virtual ~Accelerator() = default;

  /// As `make_plan`, with as many of the steps on the device as can be.
  virtual Plan plan(const Graph& graph, const Weights& weights, const kernels::Kernels& kernels) const = 0;
  virtual std::string name() const = 0;
  virtual bool stores_halves() const = 0;
};

}  // namespace sporeling
