#include "gpu/device_lowering.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/integers.h"
#include "gpu/queue.h"
#include "gpu_sources.h"

namespace sporeling::gpu {
namespace {

/// Smaller constants save nothing as halves, and are often the ones that need their precision.
constexpr int64_t kLeastRounded = 4096;
/// A CPU takes long to start an item.
constexpr int64_t kSpanOnCpus = 4096;

/// Nodes with larger values stay on the CPU, but a step may need a larger copy.
void check_size(const Shape& shape) {
  require_support(element_count(shape) <= kMostElements, "a tensor of ", shape, " is too large for the GPU's kernels");
}

}  // namespace

Axes Axes::split(const Dims& order, int count) {
  const int first = std::max(order.rank() - count, 0);
  return {order.slice(0, first), order.slice(first, order.rank())};
}

Layout Axes::layout() const {
  Layout layout = Layout::loose(rows);
  layout.add(columns);
  return layout;
}

std::optional<View> Axes::table(const View& view) const {
  Layout at_any_stride = layout();
  at_any_stride.add({});
  std::optional<View> table = collapse(view, at_any_stride);
  if (!table) return std::nullopt;
  table->shape.erase(table->strides.rank() - 1);
  table->strides.erase(table->shape.rank());
  return table;
}

Axes longest_rows(const Dims& order, std::span<const View> views) {
  for (int count = order.rank();; --count) {
    const Axes axes = Axes::split(order, count);
    if (std::ranges::all_of(views, [&](const View& view) { return axes.table(view).has_value(); })) return axes;
  }
}

DeviceLowering::DeviceLowering(Lowering& host, const Weights& weights, Device& device, Residents& residents,
                               const Options& options)
    : Lowering(host.graph(), weights, host.kernels(), WithoutPorts()),
      host_(host),
      residents_(residents),
      options_(options),
      schedule_(std::make_shared<Schedule>(device)),
      users_(graph().nodes.size()) {
  for (ValueId value = 0; value < static_cast<ValueId>(users_.size()); ++value) {
    for (const ValueId operand : graph()[value].operands) users_[operand].push_back(value);
  }
}

int64_t DeviceLowering::width_for(int64_t columns) const {
  // GPUs that prefer scalars still load four floats at once.
  const int64_t widest = device().is_gpu ? 4 : std::bit_floor(std::clamp<uint64_t>(device().vector_floats, 4, 16));
  if (columns == 1) return 1;
  if (widest > 4 && columns % widest == widest / 2 && columns < 8 * widest) return widest / 2;
  return columns < widest ? 4 : widest;
}

View DeviceLowering::allocate(const TensorType& type, const Dims& order) {
  const bool is_rounded = options_.stores_halves && type.dtype == DType::kF32;
  return allocate_exact({is_rounded ? DType::kF16 : type.dtype, type.shape}, order);
}

View DeviceLowering::allocate_exact(const TensorType& type, const Dims& order) {
  check_size(type.shape);
  return Lowering::allocate(type, order);
}

View DeviceLowering::hold(const Tensor& tensor) {
  const std::shared_ptr<const void> elements(std::make_shared<const Tensor>(tensor), tensor.bytes());
  return resident(elements, concat(tensor.dtype(), tensor.count()), tensor.shape(), tensor.count() >= kLeastRounded,
                  [&] { return tensor; });
}

View DeviceLowering::resident(const std::shared_ptr<const void>& source, const std::string& form, const Shape& shape,
                              bool may_round, const std::function<Tensor()>& make) {
  check_size(shape);
  const std::shared_ptr<const Resident> found = residents_.find(source, form, may_round, make);
  const Address address = add_buffer({Buffer::Kind::kConstant});
  schedule_->homes.resize(address.buffer + 1);
  schedule_->homes.back().constant = Memory(found, found->memory.get());
  return {address, found->dtype, shape, dense_strides(shape)};
}

View DeviceLowering::table(const View& view, const Axes& axes) {
  if (const std::optional<View> as_it_is = axes.table(view)) return *as_it_is;
  return read(view, axes.layout());
}

void DeviceLowering::copy(const View& from, const View& to) {
  if (to.shape.contains(0) || (from.address == to.address && from.has_strides_of(to))) return;
  const Axes axes = longest_rows(to.memory_order(), std::array{from, to});
  const View target = table(to, axes);
  Call call = elementwise_call(target.shape, is_float(to.dtype));
  call.table("x", table(from, axes)).table("y", target, true);
  call.define("FINISH(value, row, column, count)", "STORE(y, row, column, count, LOAD(x, row, column, count))");
  launch(call, concat("copy ", to.shape));
}

Call DeviceLowering::elementwise_call(const Shape& table, bool is_of_floats) const {
  const int64_t columns = table.back();
  const int64_t rows = element_count(table) / columns;
  Call call(source::elementwise, is_of_floats ? width_for(columns) : 1);
  const int64_t span = device().is_gpu ? call.width() : kSpanOnCpus;
  call.number("rows", rows).number("columns", columns).number("span", span).over(ceil_div(columns, span), rows);
  return call;
}

void DeviceLowering::launch(const Call& call, const std::string& name, double flops) {
  const std::shared_ptr<const Launch> launch = call.compile(schedule_->device, flops);
  if (std::ranges::find(schedule_->programs, launch->compiled) == schedule_->programs.end())
    schedule_->programs.push_back(launch->compiled);
  command({.kernel = name, .touched = call.touched(), .flops = flops, .place = Place::kDevice}, {},
          [launch](const Frame& frame) { Queue::of(frame).launch(*launch); });
}

int64_t DeviceLowering::add_fault(std::string message) {
  schedule_->faults.push_back(std::move(message));
  return std::ssize(schedule_->faults) - 1;
}

void DeviceLowering::command(StepNeeds needs, std::vector<Address> of_host, std::function<void(const Frame&)> run) {
  emit({.touched = std::exchange(needs.touched, std::move(of_host))}, nullptr);  // For the buffers' lifetimes.
  needs.kernel = "gpu " + needs.kernel;
  host_.emit(std::move(needs), std::move(run));
  is_busy_ = true;
}

void DeviceLowering::wait(std::vector<Address> of_host) {
  const OriginId next = host_.attribute_to(kNoOrigin);  // A fault names its own node.
  command({.kernel = "wait", .place = Place::kCrossing}, std::move(of_host),
          [](const Frame& frame) { Queue::of(frame).wait(); });
  host_.attribute_to(next);
  is_busy_ = false;
}

std::shared_ptr<const Schedule> DeviceLowering::schedule() && {
  if (buffers().empty()) return nullptr;
  schedule_->plan_memory(buffers(), options_.keeps_apart);
  return std::move(schedule_);
}

}  // namespace sporeling::gpu
