#include "include/c_api/context_c.h"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

#include "api/c/handles.h"
#include "api/failure.h"

namespace {

using mindspore::Context;
using mindspore::CPUDeviceInfo;
using mindspore::DeviceInfoContext;
using mindspore::GPUDeviceInfo;
using mindspore::KirinNPUDeviceInfo;
using sporeling::api::ContextHandle;
using sporeling::api::DeviceHandle;
using sporeling::api::value_of;

Context& context_of(MSContextHandle handle) { return static_cast<ContextHandle*>(handle)->context; }

/// Null for a null handle, or another kind of device.
template <typename Device = DeviceInfoContext>
Device* device_of(MSDeviceInfoHandle handle) {
  return handle != nullptr ? dynamic_cast<Device*>(static_cast<DeviceHandle*>(handle)->device.get()) : nullptr;
}

std::shared_ptr<DeviceInfoContext> make_device(MSDeviceType type) {
  switch (type) {
    case kMSDeviceTypeCPU: return std::make_shared<CPUDeviceInfo>();
    case kMSDeviceTypeGPU: return std::make_shared<GPUDeviceInfo>();
    case kMSDeviceTypeKirinNPU: return std::make_shared<KirinNPUDeviceInfo>();
    default: sporeling::api::refuse(mindspore::kLiteParamInvalid, static_cast<int>(type), " is not a type of device");
  }
}

/// A copy for the caller to `free`, with a zero after it.
template <typename Elements>
const typename Elements::value_type* malloc_copy(const Elements& elements) {
  using Element = typename Elements::value_type;
  auto* copy = static_cast<Element*>(std::calloc(elements.size() + 1, sizeof(Element)));
  if (copy == nullptr) throw std::bad_alloc();
  std::ranges::copy(elements, copy);
  return copy;
}

template <typename Handle>
void destroy(void** handle) {
  if (handle != nullptr && *handle != nullptr) static_cast<Handle*>(std::exchange(*handle, nullptr))->release();
}

}  // namespace

MSContextHandle MSContextCreate() {
  return value_of([] { return ContextHandle::create(); });
}

void MSContextDestroy(MSContextHandle* context) { destroy<ContextHandle>(context); }

void MSContextSetThreadNum(MSContextHandle context, int32_t thread_num) {
  if (context != nullptr) context_of(context).SetThreadNum(thread_num);
}

int32_t MSContextGetThreadNum(MSContextHandle context) {
  return context != nullptr ? context_of(context).GetThreadNum() : 0;
}

void MSContextSetThreadAffinityMode(MSContextHandle context, int mode) {
  if (context != nullptr) context_of(context).SetThreadAffinity(mode);
}

int MSContextGetThreadAffinityMode(MSContextHandle context) {
  return context != nullptr ? context_of(context).GetThreadAffinityMode() : 0;
}

void MSContextSetThreadAffinityCoreList(MSContextHandle context, const int32_t* core_list, size_t core_num) {
  if (context == nullptr || (core_list == nullptr && core_num > 0)) return;
  value_of([&] { context_of(context).SetThreadAffinity(std::vector(core_list, core_list + core_num)); });
}

const int32_t* MSContextGetThreadAffinityCoreList(MSContextHandle context, size_t* core_num) {
  if (core_num != nullptr) *core_num = 0;
  if (context == nullptr || core_num == nullptr) return nullptr;
  return value_of([&] {
    const std::vector<int32_t> cores = context_of(context).GetThreadAffinityCoreList();
    const int32_t* copy = malloc_copy(cores);
    *core_num = cores.size();
    return copy;
  });
}

void MSContextSetEnableParallel(MSContextHandle context, bool is_parallel) {
  if (context != nullptr) context_of(context).SetEnableParallel(is_parallel);
}

bool MSContextGetEnableParallel(MSContextHandle context) {
  return context != nullptr && context_of(context).GetEnableParallel();
}

void MSContextAddDeviceInfo(MSContextHandle context, MSDeviceInfoHandle device_info) {
  if (context == nullptr || device_info == nullptr) return;
  value_of([&] {
    auto& device = *static_cast<DeviceHandle*>(device_info);
    device.pass_to(static_cast<ContextHandle*>(context)->devices);
    context_of(context).MutableDeviceInfo().push_back(device.device);
  });
}

MSDeviceInfoHandle MSDeviceInfoCreate(MSDeviceType device_type) {
  return value_of([&] {
    std::shared_ptr<DeviceInfoContext> device = make_device(device_type);
    DeviceHandle* handle = DeviceHandle::create();
    handle->device = std::move(device);
    return handle;
  });
}

void MSDeviceInfoDestroy(MSDeviceInfoHandle* device_info) { destroy<DeviceHandle>(device_info); }

MSDeviceType MSDeviceInfoGetDeviceType(MSDeviceInfoHandle device_info) {
  const auto* device = device_of(device_info);
  return device != nullptr ? static_cast<MSDeviceType>(device->GetDeviceType()) : kMSDeviceTypeInvalid;
}

void MSDeviceInfoSetProvider(MSDeviceInfoHandle device_info, const char* provider) {
  if (device_info != nullptr && provider != nullptr) value_of([&] { device_of(device_info)->SetProvider(provider); });
}

const char* MSDeviceInfoGetProvider(MSDeviceInfoHandle device_info) {
  if (device_info == nullptr) return nullptr;
  return value_of([&] { return malloc_copy(device_of(device_info)->GetProvider()); });
}

void MSDeviceInfoSetProviderDevice(MSDeviceInfoHandle device_info, const char* device) {
  if (device_info != nullptr && device != nullptr) value_of([&] { device_of(device_info)->SetProviderDevice(device); });
}

const char* MSDeviceInfoGetProviderDevice(MSDeviceInfoHandle device_info) {
  if (device_info == nullptr) return nullptr;
  return value_of([&] { return malloc_copy(device_of(device_info)->GetProviderDevice()); });
}

void MSDeviceInfoSetEnableFP16(MSDeviceInfoHandle device_info, bool is_fp16) {
  if (auto* cpu = device_of<CPUDeviceInfo>(device_info)) cpu->SetEnableFP16(is_fp16);
  if (auto* gpu = device_of<GPUDeviceInfo>(device_info)) gpu->SetEnableFP16(is_fp16);
}

bool MSDeviceInfoGetEnableFP16(MSDeviceInfoHandle device_info) {
  if (const auto* cpu = device_of<CPUDeviceInfo>(device_info)) return cpu->GetEnableFP16();
  const auto* gpu = device_of<GPUDeviceInfo>(device_info);
  return gpu != nullptr && gpu->GetEnableFP16();
}

void MSDeviceInfoSetFrequency(MSDeviceInfoHandle device_info, int frequency) {
  if (auto* npu = device_of<KirinNPUDeviceInfo>(device_info)) npu->SetFrequency(frequency);
}

int MSDeviceInfoGetFrequency(MSDeviceInfoHandle device_info) {
  const auto* npu = device_of<KirinNPUDeviceInfo>(device_info);
  return npu != nullptr ? npu->GetFrequency() : -1;
}
