#include "gpu/queue.h"

#include "base/error.h"
#include "base/integers.h"
#include "gpu/tuning.h"

namespace sporeling::gpu {
namespace {

constexpr int32_t kNoFault = INT32_MAX;

cl_ulong time_of(cl_event event, cl_profiling_info moment) {
  cl_ulong nanoseconds = 0;
  check(cl().GetEventProfilingInfo(event, moment, sizeof nanoseconds, &nanoseconds, nullptr), "time a command");
  return nanoseconds;
}

}  // namespace

std::unique_ptr<DeviceQueue> Schedule::make_queue() const { return std::make_unique<Queue>(device); }

Queue::Queue(Device& device)
    : device_(device), plain_(device.make_queue(false)), fault_word_(device.allocate(sizeof fault_)) {}

void Queue::prepare(const DevicePlan& plan) {
  const auto& schedule = static_cast<const Schedule&>(plan);
  for (const std::shared_ptr<const Compiled>& compiled : schedule.programs) {
    if (!kernels_.contains(compiled)) kernels_.emplace(compiled, compiled->make_kernel());
  }
  std::vector<Slab> grown = slabs_;
  grown.resize(std::max(grown.size(), schedule.slab_bytes.size()));
  for (size_t index = 0; index < schedule.slab_bytes.size(); ++index) {
    const int64_t size = schedule.slab_bytes[index];
    if (size > grown[index].size) grown[index] = {device_.allocate(size), size};
  }
  slabs_ = std::move(grown);
}

void Queue::begin(const DevicePlan& plan, bool is_timed) {
  if (is_timed && !timed_) timed_ = device_.make_queue(true);
  schedule_ = &static_cast<const Schedule&>(plan);
  queue_ = is_timed ? timed_.get() : plain_.get();
  events_.clear();
  if (schedule_->faults.empty()) return;
  check(
      cl().EnqueueWriteBuffer(queue_, fault_word_.get(), CL_FALSE, 0, sizeof kNoFault, &kNoFault, 0, nullptr, nullptr),
      "take an input");
}

double Queue::take_seconds() {
  finish();
  cl_ulong nanoseconds = 0;
  for (const Owned<cl_event>& event : events_)
    nanoseconds += time_of(event.get(), CL_PROFILING_COMMAND_END) - time_of(event.get(), CL_PROFILING_COMMAND_START);
  events_.clear();
  return 1e-9 * static_cast<double>(nanoseconds);
}

void Queue::abandon() noexcept {
  try {
    if (queue_ != nullptr) finish();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report.
  }
}

void Queue::launch(const Launch& launch) {
  cl_kernel kernel = kernels_.at(launch.compiled).get();
  set_arguments(kernel, launch);
  if (launch.chosen < 0) {
    launch.chosen = choose_group(device_.cache(), launch, [&](const Sides& group) {
      enqueue(kernel, launch.items, group, nullptr);
      finish();
    });
  }
  record(false, [&](cl_event* event) { enqueue(kernel, launch.items, launch.groups[launch.chosen], event); });
}

void Queue::upload(const std::byte* from, Address to, size_t size) {
  const Place place = find(to);
  record(false, [&](cl_event* event) {
    check(cl().EnqueueWriteBuffer(queue_, place.memory, CL_FALSE, place.offset, size, from, 0, nullptr, event),
          "take an input");
  });
}

void Queue::download(Address from, std::byte* to, size_t size) {
  const Place place = find(from);
  // Only its event says whether a result is whole.
  record(true, [&](cl_event* event) {
    check(cl().EnqueueReadBuffer(queue_, place.memory, CL_FALSE, place.offset, size, to, 0, nullptr, event),
          "give back a result");
  });
}

void Queue::wait() {
  fault_ = kNoFault;
  if (!schedule_->faults.empty()) {
    check(cl().EnqueueReadBuffer(queue_, fault_word_.get(), CL_FALSE, 0, sizeof fault_, &fault_, 0, nullptr, nullptr),
          "give back a result");
  }
  finish();
  if (queue_ == plain_.get()) events_.clear();
  if (fault_ != kNoFault) fail(Fault::kInvalidInput, schedule_->faults.at(fault_));
}

Queue::Place Queue::find(Address address) const {
  const Schedule::Home& home = schedule_->homes[address.buffer];
  return {(home.constant ? home.constant : slabs_[home.slab].memory).get(), home.offset + address.offset};
}

void Queue::set_arguments(cl_kernel kernel, const Launch& launch) const {
  cl_uint index = 0;
  const auto set = [&]<typename T>(const T& value) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed as its handle.
    check(cl().SetKernelArg(kernel, index++, sizeof(T), &value), "take a kernel's argument");
  };
  for (const Argument& argument : launch.arguments) {
    if (const auto* address = std::get_if<Address>(&argument)) {
      const Place place = find(*address);
      set(place.memory);
      set(place.offset);
    } else if (const auto* integer = std::get_if<int32_t>(&argument)) {
      set(*integer);
    } else if (const auto* real = std::get_if<float>(&argument)) {
      set(*real);
    } else {
      set(fault_word_.get());
    }
  }
}

void Queue::enqueue(cl_kernel kernel, const Sides& items, const Sides& group, cl_event* event) {
  Sides whole{};
  for (size_t axis = 0; axis < whole.size(); ++axis)
    whole[axis] = round_up(static_cast<int64_t>(items[axis]), static_cast<int64_t>(group[axis]));
  check(cl().EnqueueNDRangeKernel(queue_, kernel, whole.size(), nullptr, whole.data(), group.data(), 0, nullptr, event),
        "run a kernel");
}

template <typename Command>
void Queue::record(bool is_wanted, const Command& command) {
  if (!is_wanted && queue_ == plain_.get()) return command(nullptr);
  Owned<cl_event>& kept = events_.emplace_back();
  cl_event event = nullptr;
  command(&event);
  kept.reset(event);
}

void Queue::finish() {
  check(cl().Finish(queue_), "finish its work");
  for (const Owned<cl_event>& event : events_) {
    cl_int status = CL_COMPLETE;
    check(cl().GetEventInfo(event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr),
          "finish its work");
    check(std::min(status, CL_SUCCESS), "finish its work");
  }
}

}  // namespace sporeling::gpu
