#include "gpu/devices.h"

#include <algorithm>

#include "base/error.h"
#include "gpu/opencl.h"

namespace sporeling::gpu {
namespace {

constexpr std::string_view kDescribe = "describe a device";

template <typename T>
T value_of(cl_device_id device, cl_device_info what) {
  T value{};
  check(cl().GetDeviceInfo(device, what, sizeof value, &value, nullptr), kDescribe);
  return value;
}

/// An answer whose length a first call gives.
template <typename T, typename Query, typename Object>
std::vector<T> list_of(Query query, Object object, cl_uint what) {
  size_t size = 0;
  check(query(object, what, 0, nullptr, &size), kDescribe);
  std::vector<T> items(size / sizeof(T) + 1);
  check(query(object, what, size, items.data(), nullptr), kDescribe);
  return items;
}

std::string text_of(cl_device_id device, cl_device_info what) {
  return list_of<char>(cl().GetDeviceInfo, device, what).data();
}

bool has_extension(cl_device_id device, const char* name) {
  return text_of(device, CL_DEVICE_EXTENSIONS).find(name) != std::string::npos;
}

bool is_usable(cl_device_id device) {
  return value_of<cl_bool>(device, CL_DEVICE_AVAILABLE) != 0 &&
         value_of<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != 0 &&
         value_of<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) != 0 &&
         text_of(device, CL_DEVICE_OPENCL_C_VERSION) >= "OpenCL C 1.2" &&
         (text_of(device, CL_DEVICE_PROFILE) == "FULL_PROFILE" || has_extension(device, "cles_khr_int64"));
}

Description describe(cl_platform_id platform, cl_device_id id) {
  const auto bytes = [&](cl_device_info what) { return static_cast<int64_t>(value_of<cl_ulong>(id, what)); };
  Description device = {.id = id,
                        .is_gpu = (value_of<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0,
                        .has_half_arithmetic = has_extension(id, "cl_khr_fp16"),
                        .divides_exactly = (value_of<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG) &
                                            CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
                        .shares_host_memory = value_of<cl_bool>(id, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
                        .compute_units = value_of<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS),
                        .vector_floats = value_of<cl_uint>(id, CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT),
                        .memory_bytes = bytes(CL_DEVICE_GLOBAL_MEM_SIZE),
                        .largest_buffer = bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                        .local_bytes = bytes(CL_DEVICE_LOCAL_MEM_SIZE),
                        .largest_group = static_cast<int64_t>(value_of<size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE))};
  device.name = text_of(id, CL_DEVICE_NAME);
  device.platform = list_of<char>(cl().GetPlatformInfo, platform, CL_PLATFORM_NAME).data();
  device.driver = concat(text_of(id, CL_DRIVER_VERSION), ", ", text_of(id, CL_DEVICE_VERSION));
  std::vector<size_t> sides = list_of<size_t>(cl().GetDeviceInfo, id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  sides.resize(device.largest_group_sides.size());
  std::ranges::copy(sides, device.largest_group_sides.begin());
  return device;
}

void add_devices(cl_platform_id platform, std::vector<Description>& found) {
  cl_uint count = 0;
  check(cl().GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count), "list its devices");
  std::vector<cl_device_id> ids(count);
  check(cl().GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr), "list its devices");
  for (cl_device_id id : ids) {
    if (!is_usable(id)) continue;
    Description device = describe(platform, id);
    const auto place = device.is_gpu ? std::ranges::find(found, false, &Description::is_gpu) : found.end();
    found.insert(place, std::move(device));
  }
}

/// OpenCL reports having no platform, or no device, as a failure. One driver's failure must not hide another's devices.
std::vector<Description> find_devices() {
  std::vector<Description> found;
  cl_uint count = 0;
  if (!has_opencl() || cl().GetPlatformIDs(0, nullptr, &count) != CL_SUCCESS) return found;
  std::vector<cl_platform_id> platforms(count);
  if (cl().GetPlatformIDs(count, platforms.data(), nullptr) != CL_SUCCESS) return found;
  for (cl_platform_id platform : platforms) {
    try {
      add_devices(platform, found);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    }
  }
  return found;
}

}  // namespace

const std::vector<Description>& all_devices() {
  static const auto* const devices = new std::vector(find_devices());  // A static object's model may outlive it.
  return *devices;
}

}  // namespace sporeling::gpu
