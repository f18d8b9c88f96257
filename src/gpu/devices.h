#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

struct
    _cl_device_id;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming,clang-diagnostic-reserved-identifier)

namespace sporeling::gpu {

/// What a driver says of one of its devices.
struct Description {
  _cl_device_id* id = nullptr;
  std::string name;
  std::string platform;
  std::string driver;  ///< Its version, and that of the device.
  bool is_gpu = false;
  bool has_half_arithmetic = false;
  bool divides_exactly = false;
  bool shares_host_memory = false;
  int64_t compute_units = 1;
  int64_t vector_floats = 1;  ///< The width that it prefers.
  int64_t memory_bytes = 0;
  int64_t largest_buffer = 0;
  int64_t local_bytes = 0;
  int64_t largest_group = 1;  ///< Of work-items.
  std::array<int64_t, 3> largest_group_sides{};
};

/// Those that are available and can compile OpenCL C 1.2, with the real GPUs first. None if there is no OpenCL.
const std::vector<Description>& all_devices();

}  // namespace sporeling::gpu
