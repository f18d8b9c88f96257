#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "include/lite_utils.h"

namespace mindspore::lite {

struct CpuDeviceInfo {
  bool enable_float16_ = false;
  CpuBindMode cpu_bind_mode_ = MID_CPU;
};

struct GpuDeviceInfo {
  bool enable_float16_ = false;
  uint32_t gpu_device_id_ = 0;
};

struct NpuDeviceInfo {
  int frequency_ = 3;
};

struct DeviceInfo {
  CpuDeviceInfo cpu_device_info_{};
  GpuDeviceInfo gpu_device_info_{};
  NpuDeviceInfo npu_device_info_{};
};

struct DeviceContext {
  DeviceType device_type_ = DT_CPU;
  DeviceInfo device_info_{};
  std::string provider_{};
  std::string provider_device_{};
  AllocatorPtr allocator_{};
};

using DeviceContextVector = std::vector<DeviceContext>;

/// The 1.x form of `mindspore::Context`, which explains each setting.
struct Context {
  std::string vendor_name_;
  int thread_num_ = 2;
  bool enable_parallel_ = false;
  std::vector<int> affinity_core_list_;
  AllocatorPtr allocator;  ///< For each device that has none.
  DeviceContextVector device_list_ = DeviceContextVector(1);
  DelegatePtr delegate;
};

}  // namespace mindspore::lite
