#include "gpu/crossings.h"

#include <utility>

#include "gpu/queue.h"

namespace sporeling::gpu {

void Crossings::bring_operands(ValueId value, bool to_device) {
  for (const ValueId operand : host_[value].operands) {
    if (host_.is_ready(operand) == device_.is_ready(operand) || device_.is_ready(operand) == to_device) continue;
    if (host_.shape(operand).contains(0)) continue;  // Only a concatenation takes it, and never looks.
    host_.attribute_to(host_[value].origin);
    to_device ? upload(operand) : download(operand);
  }
}

void Crossings::await_results() {
  if (expects_results_) wait();
}

void Crossings::finish() {
  for (const Port& output : host_.graph().outputs) {
    host_.attribute_to(host_[output.value].origin);
    if (!host_.is_ready(output.value)) download(output.value);
  }
  if (device_.is_busy()) wait();
}

void Crossings::upload(ValueId value) {
  const View there = host_.view(value);
  const Dims order = there.memory_order();
  const Address from = host_.read(there, {order}).address;
  const View to = device_.allocate_exact(host_[value].type, order);
  device_.define(value, to);
  device_.command({.kernel = concat("upload ", to.shape), .touched = {to.address}, .place = Place::kCrossing}, {from},
                  [from, to = to.address, size = byte_size(host_[value].type)](const Frame& frame) {
                    Queue::of(frame).upload(frame.bytes(from), to, size);
                  });
  in_flight_.push_back(from);
}

void Crossings::download(ValueId value) {
  const TensorType& type = host_[value].type;
  View from = device_.view(value);
  const View to = host_.is_output(value) ? host_.place(value, Layout::dense(from.rank()))
                                         : host_.allocate(type, from.memory_order());
  host_.define(value, to);
  if (from.dtype != to.dtype || !from.has_strides_of(to)) {
    const View arranged = device_.allocate_exact(type, to.memory_order());
    device_.copy(std::exchange(from, arranged), arranged);
  }
  device_.command({.kernel = concat("download ", to.shape), .touched = {from.address}, .place = Place::kCrossing},
                  {to.address}, [from = from.address, to = to.address, size = byte_size(type)](const Frame& frame) {
                    Queue::of(frame).download(from, frame.bytes(to), size);
                  });
  in_flight_.push_back(to.address);
  expects_results_ = true;
}

void Crossings::wait() {
  device_.wait(std::exchange(in_flight_, {}));
  expects_results_ = false;
}

}  // namespace sporeling::gpu
