#include "gpu/accelerator.h"

#include "gpu/crossings.h"
#include "gpu/lower/rules.h"
#include "gpu/placement.h"
#include "runtime/planner.h"

namespace sporeling::gpu {
namespace {

class OpenClAccelerator final : public Accelerator {
 public:
  OpenClAccelerator(Device& device, const Options& options)
      : device_(device), options_(options), residents_(device, options.stores_halves) {}

  Plan plan(const Graph& graph, const Weights& weights, const kernels::Kernels& kernels) const override {
    try {
      return plan_for_both(graph, weights, kernels);
    } catch (const Error& error) {
      if (!options_.may_fall_back || (error.fault() != Fault::kUnsupported && error.fault() != Fault::kOutOfMemory))
        throw;
    }
    return make_plan(graph, weights, kernels);
  }

  std::string name() const override { return device_.description().name; }
  bool stores_halves() const override { return options_.stores_halves; }

 private:
  Plan plan_for_both(const Graph& graph, const Weights& weights, const kernels::Kernels& kernels) const {
    Lowering host(graph, weights, kernels);
    DeviceLowering device(host, weights, device_, residents_, options_);
    Crossings crossings(host, device);
    for (const Stint& stint : place_nodes(graph)) {
      // All that a stint takes from the other side crosses first, so that one wait serves, and fusion finds it there.
      for (const ValueId value : stint.nodes) crossings.bring_operands(value, stint.is_on_device);
      for (const ValueId value : stint.nodes) {
        if (!host.begin(value) || !device.begin(value)) continue;
        crossings.bring_operands(value, stint.is_on_device);
        if (stint.is_on_device) {
          rule_for(graph, graph[value])->lower(device, value);
        } else {
          crossings.await_results();
          lower_on_cpu(host, value);
        }
      }
    }
    crossings.finish();
    Plan plan = std::move(host).finish();
    const std::shared_ptr<const Schedule> schedule = std::move(device).schedule();
    // Otherwise an arena that is too large would fail only in a session, which cannot fall back.
    if (schedule && options_.may_fall_back) device_.check_room_for(schedule->slab_bytes);
    plan.device = schedule;
    return plan;
  }

  Device& device_;
  Options options_;
  mutable Residents residents_;
};

}  // namespace

std::shared_ptr<const Accelerator> make_accelerator(size_t index, const Options& options) {
  return make_accelerator(Device::at(index), options);
}

std::shared_ptr<const Accelerator> make_accelerator(Device& device, const Options& options) {
  return std::make_shared<const OpenClAccelerator>(device, options);
}

}  // namespace sporeling::gpu
