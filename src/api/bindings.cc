#include "api/bindings.h"

#include <algorithm>

#include "base/memory.h"

namespace sporeling::api {

Bindings::Bindings(size_t input_count, size_t output_count)
    : input_count_(input_count), slots_(input_count + output_count), addresses_(slots_.size()) {
  by_address_.reserve(slots_.size());
}

void Bindings::set_input(size_t index, const TensorType& type, std::byte* data) {
  Slot& slot = slots_[index];
  slot.data = data;
  slot.size = byte_size(type);
  slot.needs_stand_in = data == nullptr || slot.start() % size_of(type.dtype) != 0;
}

void Bindings::set_output(size_t index, const TensorType& type, std::byte* data) {
  set_input(input_count_ + index, type, data);
}

void Bindings::mark_overlapping_outputs() {
  by_address_.clear();
  for (size_t index = 0; index < slots_.size(); ++index) {
    if (slots_[index].size > 0) by_address_.push_back(index);
  }
  std::ranges::sort(by_address_, {}, [&](size_t index) { return slots_[index].start(); });

  uintptr_t reach = 0;  // The furthest end of the buffers that start earlier.
  for (size_t place = 0; place < by_address_.size(); ++place) {
    Slot& slot = slots_[by_address_[place]];
    const uintptr_t end = slot.start() + slot.size;
    const bool meets_next = place + 1 < by_address_.size() && slots_[by_address_[place + 1]].start() < end;
    if (by_address_[place] >= input_count_ && (slot.start() < reach || meets_next)) slot.needs_stand_in = true;
    reach = std::max(reach, end);
  }
}

void Bindings::begin_run() {
  mark_overlapping_outputs();
  for (size_t index = 0; index < slots_.size(); ++index) {
    Slot& slot = slots_[index];
    addresses_[index] = slot.data;
    if (!slot.needs_stand_in) continue;
    if (!slot.stand_in) slot.stand_in = allocate_bytes(slot.size);
    addresses_[index] = slot.stand_in.get();
    if (index < input_count_) std::copy_n(slot.data, slot.size, slot.stand_in.get());
  }
}

void Bindings::end_run() {
  for (const Slot& slot : std::span(slots_).subspan(input_count_)) {
    if (slot.needs_stand_in) std::copy_n(slot.stand_in.get(), slot.size, slot.data);
  }
}

void Bindings::release_stand_ins() {
  for (Slot& slot : slots_) slot.stand_in = nullptr;
}

}  // namespace sporeling::api
