#include "api/settings.h"

#include <algorithm>

#include "api/allocators.h"
#include "api/failure.h"
#include "base/cpus.h"
#include "base/system.h"
#include "base/thread_pool.h"
#include "gpu/accelerator.h"
#include "gpu/devices.h"

namespace sporeling::api {
namespace {

using mindspore::Context;
using mindspore::kLiteParamInvalid;

constexpr size_t kMaxDevices = 3;

std::string name_of(mindspore::DeviceType type) {
  switch (type) {
    case mindspore::kKirinNPU: return "Kirin NPU";
    case mindspore::kAscend:
    case mindspore::kAscend910:
    case mindspore::kAscend310: return "Ascend";
    default: return concat("device type ", static_cast<int>(type));
  }
}

bool is_cpu(const std::shared_ptr<mindspore::DeviceInfoContext>& device) {
  return device->GetDeviceType() == mindspore::kCPU || device->GetDeviceType() == mindspore::kAllDevice;
}

std::shared_ptr<mindspore::DeviceInfoContext> choose_device(Context& context) {
  const auto& devices = context.MutableDeviceInfo();
  const mindspore::DelegateMode mode = context.GetBuiltInDelegate();
  std::string lacking = mode == mindspore::kCoreML ? "CoreML" : mode == mindspore::kNNAPI ? "NNAPI" : "";
  if ((devices.empty() && lacking.empty()) || devices.size() > kMaxDevices) {
    refuse(kLiteParamInvalid, "the context lists ", devices.size(), " devices, and needs 1 to ", kMaxDevices);
  }
  for (const auto& device : devices) non_null(device.get(), "one of the context's devices");
  for (const auto& device : devices) {
    if (is_cpu(device)) return device;
    const auto* wanted = dynamic_cast<const mindspore::GPUDeviceInfo*>(device.get());
    if (wanted == nullptr) {
      lacking += (lacking.empty() ? "" : " or ") + name_of(device->GetDeviceType());
      continue;
    }
    const std::vector<gpu::Description>& found = gpu::all_devices();
    const uint32_t id = wanted->GetDeviceID();
    // Our own kernels are quicker on a CPU than OpenCL's are.
    const bool has_cpu = std::ranges::any_of(devices, is_cpu);
    if (id < found.size() && (found[id].is_gpu || !has_cpu)) return device;
    if (has_cpu) continue;
    refuse(
        mindspore::kLiteNotSupport, "the model cannot run on the GPU: ",
        found.empty() ? "there is no OpenCL device" : concat("there is no OpenCL device ", id, ", but ", found.size()));
  }
  refuse(mindspore::kLiteNotSupport, "models do not run on ", lacking, ": add a CPU to the context's devices");
}

bool wants_halves(const mindspore::GPUDeviceInfo& device) {
  return device.GetEnableFP16() || device.GetPrecisionMode() == "preferred_fp16";
}

std::vector<int> choose_cpus(const Context& context) {
  std::vector<int> cpus = context.GetThreadAffinityCoreList();
  if (cpus.empty()) {
    switch (const int mode = context.GetThreadAffinityMode()) {
      case 0: return {};
      case 1: return cpus_of_class(CoreClass::kFastest);
      case 2: return cpus_of_class(CoreClass::kSlowest);
      default: refuse(kLiteParamInvalid, "the affinity mode is ", mode, ", and must be 0, 1 or 2");
    }
  }
  const int installed = os::installed_cpus();
  for (const int cpu : cpus) {
    if (cpu < 0 || cpu >= installed) {
      refuse(kLiteParamInvalid, "the core list names CPU ", cpu, ", but this machine has 0 to ", installed - 1);
    }
  }
  std::ranges::sort(cpus);
  cpus.erase(std::unique(cpus.begin(), cpus.end()), cpus.end());
  return cpus;
}

int cores_among(const std::vector<int>& cpus) {
  return cpus.empty() ? default_thread_count() : std::min(default_thread_count(), static_cast<int>(cpus.size()));
}

int choose_threads(const Context& context, const std::vector<int>& cpus) {
  const int threads = context.GetThreadNum();
  if (threads < 0) refuse(kLiteParamInvalid, "the thread count is ", threads, ", and may not be negative");
  if (threads > 0) return std::min(threads, kMaxThreads);
  return cores_among(cpus);
}

}  // namespace

Settings::Settings(Context& context)
    : context_(context),
      device_(choose_device(context)),
      has_cpu_(std::ranges::any_of(context.MutableDeviceInfo(), is_cpu)),
      allocator_(device_->GetAllocator()),
      cpus_(choose_cpus(context)),
      threads_(choose_threads(context, cpus_)) {
  if (!allocator_) allocator_ = mindspore::Allocator::Create();
  if (!allocator_) throw std::bad_alloc();
}

int Settings::cores() const { return cores_among(cpus_); }

Settings Settings::without_allocator() const {
  Settings copy = *this;
  copy.allocator_ = nullptr;
  return copy;
}

SessionOptions Settings::session_options() const {
  return {.threads = threads_, .cpus = cpus_, .allocate = [allocator = allocator_](size_t size) {
            return allocate_from(allocator, size);
          }};
}

const kernels::Kernels& Settings::kernel_table() const {
  const auto* cpu = dynamic_cast<const mindspore::CPUDeviceInfo*>(device_.get());
  return cpu != nullptr && cpu->GetEnableFP16() ? kernels::best_reduced() : kernels::best();
}

std::string Settings::accelerator_key() const {
  const auto* chosen = dynamic_cast<const mindspore::GPUDeviceInfo*>(device_.get());
  return chosen == nullptr ? "" : concat(chosen->GetDeviceID(), " ", int{wants_halves(*chosen)}, " ", int{has_cpu_});
}

std::shared_ptr<const Accelerator> Settings::accelerator() const {
  const auto* chosen = dynamic_cast<const mindspore::GPUDeviceInfo*>(device_.get());
  if (chosen == nullptr) return nullptr;
  try {
    return gpu::make_accelerator(chosen->GetDeviceID(), {wants_halves(*chosen), has_cpu_});
  } catch (const Error&) {
    if (!has_cpu_) throw;
    return nullptr;
  }
}

void Settings::write_back(Context& context) const {
  context.SetThreadNum(threads_);
  context.SetInterOpParallelNum(std::clamp(context.GetInterOpParallelNum(), 1, threads_));
  device_->SetAllocator(allocator_);
}

}  // namespace sporeling::api
