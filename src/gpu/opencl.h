#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string_view>
#include <type_traits>

namespace sporeling::gpu {

// clang-format off
#define SPORELING_OPENCL_FUNCTIONS(EACH) \
  EACH(GetPlatformIDs) EACH(GetPlatformInfo) EACH(GetDeviceIDs) EACH(GetDeviceInfo) EACH(CreateContext) \
  EACH(ReleaseContext) EACH(CreateCommandQueue) EACH(ReleaseCommandQueue) EACH(CreateBuffer) EACH(ReleaseMemObject) \
  EACH(CreateProgramWithSource) EACH(CreateProgramWithBinary) EACH(BuildProgram) EACH(GetProgramInfo) \
  EACH(GetProgramBuildInfo) EACH(ReleaseProgram) EACH(CreateKernel) EACH(SetKernelArg) EACH(GetKernelWorkGroupInfo) \
  EACH(ReleaseKernel) EACH(EnqueueNDRangeKernel) EACH(EnqueueReadBuffer) EACH(EnqueueWriteBuffer) EACH(Finish) \
  EACH(GetEventInfo) EACH(GetEventProfilingInfo) EACH(ReleaseEvent)
// clang-format on

/// The functions of OpenCL 1.2 that we call, without their prefix.
struct OpenCl {
#define SPORELING_DECLARE(name) decltype(&cl##name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  SPORELING_OPENCL_FUNCTIONS(SPORELING_DECLARE)
#undef SPORELING_DECLARE
};

/// Whether the system has the library, which the first call loads.
bool has_opencl();
/// Fails if it has not, or in a forked child of the process that loaded it, where a driver's threads are gone.
const OpenCl& cl();

/// Fails unless `status` is success: with `kOutOfMemory` if it means that, and otherwise with `kUnsupported`.
void check(cl_int status, std::string_view action);

struct Release {
  void operator()(cl_context object) const noexcept;
  void operator()(cl_command_queue object) const noexcept;
  void operator()(cl_mem object) const noexcept;
  void operator()(cl_program object) const noexcept;
  void operator()(cl_kernel object) const noexcept;
  void operator()(cl_event object) const noexcept;
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Calls one of the functions that give an object, and their status in a last argument.
template <typename Function, typename... Arguments>
auto create(std::string_view action, Function function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Owned<decltype(function(arguments..., &status))> object(function(arguments..., &status));
  check(status, action);
  return object;
}

}  // namespace sporeling::gpu
