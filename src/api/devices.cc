#include "include/sporeling/devices.h"

#include "api/failure.h"
#include "gpu/devices.h"

mindspore::Status sporeling::ListGpuDevices(std::vector<GpuDevice>* devices) {
  return api::status_of([&] {
    std::vector<GpuDevice>& destination = api::non_null(devices, "the vector for the devices");
    std::vector<GpuDevice> result;
    for (const gpu::Description& each : gpu::all_devices()) {
      result.push_back({each.name, each.platform, each.driver, each.is_gpu, each.has_half_arithmetic,
                        static_cast<int>(each.compute_units), static_cast<size_t>(each.memory_bytes),
                        static_cast<size_t>(each.largest_buffer)});
    }
    destination = std::move(result);
  });
}
