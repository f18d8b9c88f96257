#include "gpu/device.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/fingerprint.h"
#include "base/memory.h"

namespace sporeling::gpu {
namespace {

/// Past so many, the programs that no plan uses are dropped.
constexpr size_t kProgramsKept = 512;

std::string binary_of(cl_program program) {
  size_t size = 0;
  check(cl().GetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr), "give back a program");
  std::string binary(size, 0);
  char* start = binary.data();
  check(cl().GetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, nullptr), "give back a program");
  return binary;
}

std::string log_of(cl_program program, cl_device_id device) {
  size_t size = 0;
  check(cl().GetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size), "give its log");
  std::vector<char> log(size + 1);
  check(cl().GetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr), "give its log");
  return log.data();
}

}  // namespace

Owned<cl_kernel> Compiled::make_kernel() const {
  return create("make a kernel", cl().CreateKernel, program.get(), "run");
}

Device::Device(Description description, std::string cache_folder)
    : description_(std::move(description)),
      options_(
          concat("-w -cl-std=CL1.2", description_.divides_exactly ? " -cl-fp32-correctly-rounded-divide-sqrt" : "")),
      cache_(std::move(cache_folder),
             concat(description_.platform, "\n", description_.name, "\n", description_.driver, "\n", options_)),
      context_(create("open the device", cl().CreateContext, nullptr, 1, &description_.id, nullptr, nullptr)) {}

Device& Device::at(size_t index) {
  cl();  // In a forked child, the lock may have been left taken.
  static std::mutex mutex;
  static auto* const devices = new std::map<size_t, Device>;
  const std::lock_guard lock(mutex);
  return devices->try_emplace(index, all_devices().at(index), cache_folder()).first->second;
}

// Drivers promise more than they have, and may then end the process.
void Device::check_room_for(std::span<const int64_t> sizes) const {
  int64_t in_use = allocated_;
  for (const int64_t size : sizes) {
    if (size > description_.largest_buffer) {
      fail(Fault::kOutOfMemory, "cannot allocate ", size, " bytes on the GPU, whose largest buffer has ",
           description_.largest_buffer);
    }
    if (in_use + size > description_.memory_bytes) {
      fail(Fault::kOutOfMemory, "cannot allocate ", size, " bytes on the GPU beside the ", in_use, " in use: it has ",
           description_.memory_bytes);
    }
    in_use += size;
  }
}

Memory Device::allocate(int64_t size, const void* elements) {
  check_room_for({&size, 1});
  const size_t of_host = description_.shares_host_memory ? size : 0;
  sporeling::check_room_for(of_host);
  // In the host's memory it is taken at once, and so fails here and not in a run.
  const cl_mem_flags flags = (elements != nullptr ? CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE) |
                             (description_.shares_host_memory ? CL_MEM_ALLOC_HOST_PTR : 0);
  Owned<cl_mem> memory =
      create("allocate a buffer", cl().CreateBuffer, context_.get(), flags, size, const_cast<void*>(elements));
  count_memory(of_host);
  allocated_ += size;
  return {memory.release(), [this, size, of_host](cl_mem object) {
            Release()(object);
            allocated_ -= size;
            uncount_memory(of_host);
          }};
}

Owned<cl_command_queue> Device::make_queue(bool is_timed) const {
  return create("make a queue", cl().CreateCommandQueue, context_.get(), description_.id,
                is_timed ? CL_QUEUE_PROFILING_ENABLE : 0);
}

std::shared_ptr<const Compiled> Device::compile(const std::string& source) {
  cl();
  const std::lock_guard lock(mutex_);
  if (const auto found = programs_.find(source); found != programs_.end()) return found->second;
  const auto compiled = std::make_shared<Compiled>();
  compiled->fingerprint = fingerprint(source);
  if (const std::optional<std::string> binary = cache_.find(source)) compiled->program = restore(*binary);
  if (!compiled->program) {
    compiled->program = build(source);
    if (cache_.is_on()) cache_.store(source, binary_of(compiled->program.get()));
  }
  size_t largest = 0;
  check(cl().GetKernelWorkGroupInfo(compiled->make_kernel().get(), description_.id, CL_KERNEL_WORK_GROUP_SIZE,
                                    sizeof largest, &largest, nullptr),
        "describe a kernel");
  compiled->largest_group = std::clamp(static_cast<int64_t>(largest), int64_t{1}, description_.largest_group);
  if (programs_.size() >= kProgramsKept)
    std::erase_if(programs_, [](const auto& entry) { return entry.second.use_count() == 1; });
  return programs_[source] = compiled;
}

/// Null if the driver will not have it.
Owned<cl_program> Device::restore(const std::string& binary) const {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const size_t size = binary.size();
  cl_int status = CL_SUCCESS;
  Owned<cl_program> program(
      cl().CreateProgramWithBinary(context_.get(), 1, &description_.id, &size, &bytes, nullptr, &status));
  if (status == CL_SUCCESS)
    status = cl().BuildProgram(program.get(), 1, &description_.id, options_.c_str(), nullptr, nullptr);
  return status == CL_SUCCESS ? std::move(program) : nullptr;
}

Owned<cl_program> Device::build(const std::string& source) const {
  const char* text = source.c_str();
  Owned<cl_program> program = create("read a program", cl().CreateProgramWithSource, context_.get(), 1, &text, nullptr);
  const cl_int status = cl().BuildProgram(program.get(), 1, &description_.id, options_.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE)
    fail(Fault::kUnsupported, "the GPU's driver cannot compile a kernel: ", log_of(program.get(), description_.id));
  check(status, "compile a kernel");
  return program;
}

}  // namespace sporeling::gpu
