#include "gpu/opencl.h"

#include <atomic>
#include <optional>

#include "base/error.h"
#include "base/system.h"

namespace sporeling::gpu {
namespace {

#ifdef _WIN32
constexpr const char* kLibraries[] = {"OpenCL.dll"};
#else
/// What the process has already comes first, since a tracer or a checker is preloaded. Boards' have no version.
constexpr const char* kLibraries[] = {"", "libOpenCL.so.1", "libOpenCL.so"};
#endif

std::atomic<bool> is_forked = false;

std::optional<OpenCl> load() {
  for (const char* path : kLibraries) {
    void* const library = os::open_library(path);
    if (library == nullptr) continue;
    OpenCl functions;
    bool is_whole = true;
    const auto find = [&]<typename Function>(Function& function, const char* name) {
      function = reinterpret_cast<Function>(os::find_symbol(library, name));
      is_whole = is_whole && function != nullptr;
    };
#define SPORELING_FIND(name) find(functions.name, "cl" #name);
    SPORELING_OPENCL_FUNCTIONS(SPORELING_FIND)
#undef SPORELING_FIND
    if (is_whole) {
      os::at_fork([] {}, [] {}, [] { is_forked = true; });
      return functions;
    }
    os::close_library(library);
  }
  return std::nullopt;
}

const std::optional<OpenCl>& loaded() {
  static std::optional<OpenCl> functions = load();  // Not const, so that a test can make them fail.
  return functions;
}

/// A release fails only for what is no object, and a destructor could do nothing about that.
template <typename Function, typename Handle>
void release(Function OpenCl::*function, Handle object) noexcept {
  if (!is_forked) ((*loaded()).*function)(object);
}

}  // namespace

bool has_opencl() { return loaded().has_value(); }

const OpenCl& cl() {
  require_support(has_opencl(), "OpenCL is not installed");
  require_support(!is_forked, "OpenCL cannot be used in a process that was forked after its first use");
  return *loaded();
}

void check(cl_int status, std::string_view action) {
  if (status == CL_SUCCESS) return;
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY)
    fail(Fault::kOutOfMemory, "the GPU has too little memory to ", action, " (OpenCL error ", status, ")");
  fail(Fault::kUnsupported, "the GPU's driver failed to ", action, " (OpenCL error ", status, ")");
}

void Release::operator()(cl_context object) const noexcept { release(&OpenCl::ReleaseContext, object); }
void Release::operator()(cl_command_queue object) const noexcept { release(&OpenCl::ReleaseCommandQueue, object); }
void Release::operator()(cl_mem object) const noexcept { release(&OpenCl::ReleaseMemObject, object); }
void Release::operator()(cl_program object) const noexcept { release(&OpenCl::ReleaseProgram, object); }
void Release::operator()(cl_kernel object) const noexcept { release(&OpenCl::ReleaseKernel, object); }
void Release::operator()(cl_event object) const noexcept { release(&OpenCl::ReleaseEvent, object); }

}  // namespace sporeling::gpu
