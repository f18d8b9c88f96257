#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "include/api/status.h"

namespace sporeling {

/// An OpenCL device that can run models.
struct GpuDevice {
  std::string name;
  std::string platform;
  std::string driver;
  bool is_gpu = false;               ///< OpenCL also has drivers for CPUs.
  bool has_half_arithmetic = false;  ///< Any device can store halves.
  int compute_units = 0;
  size_t memory_bytes = 0;
  size_t largest_buffer_bytes = 0;
};

/// In the order in which `GPUDeviceInfo::SetDeviceID` counts them, which has the real GPUs first. None is no failure.
MS_API mindspore::Status ListGpuDevices(std::vector<GpuDevice>* devices);

}  // namespace sporeling
