#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/tensor.h"

namespace sporeling::api {

/// The addresses that a run reads and writes. The engine needs them aligned, and the outputs clear of everything else;
/// a caller's buffer that is not gets a stand-in, which is kept for the next run.
class Bindings {
 public:
  Bindings(size_t input_count, size_t output_count);

  /// `data` may be null if the type has no elements.
  void set_input(size_t index, const TensorType& type, std::byte* data);
  void set_output(size_t index, const TensorType& type, std::byte* data);

  /// Once all are set: chooses the addresses below, and fills the inputs' stand-ins.
  void begin_run();
  std::span<const void* const> inputs() const { return {addresses_.data(), input_count_}; }
  std::span<void* const> outputs() const { return std::span(addresses_).subspan(input_count_); }
  /// Copies the outputs' stand-ins to the caller's buffers, in order.
  void end_run();

  /// Must be called when the types change.
  void release_stand_ins();

 private:
  struct Slot {
    std::byte* data = nullptr;
    size_t size = 0;
    bool needs_stand_in = false;
    std::shared_ptr<std::byte> stand_in;

    uintptr_t start() const { return reinterpret_cast<uintptr_t>(data); }
  };

  void mark_overlapping_outputs();

  size_t input_count_;
  std::vector<Slot> slots_;  ///< The inputs, then the outputs.
  std::vector<void*> addresses_;
  std::vector<size_t> by_address_;
};

}  // namespace sporeling::api
