#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "ir/graph.h"
#include "kernels/arguments.h"
#include "kernels/byte_arguments.h"
#include "runtime/accelerator.h"
#include "runtime/observer.h"
#include "runtime/view.h"

namespace sporeling {

/// A matrix in one of a plan's buffers.
struct Matrix {
  Matrix() = default;
  /// Of a view that has been collapsed to rows and columns.
  explicit Matrix(const View& view) : address(view.address), step(view.strides[0]) {}

  Address address;
  int64_t step = 0;
};

/// What one run lends to the steps of a plan.
struct Frame {
  std::byte* const* buffers;
  Team& team;
  std::byte* scratch_start;
  size_t scratch_bytes;
  const Observer* observer;
  DeviceQueue* device;  ///< Null unless the plan uses one.

  std::byte* bytes(Address address) const { return address ? buffers[address.buffer] + address.offset : nullptr; }
  float* floats(Address address) const { return reinterpret_cast<float*>(bytes(address)); }
  kernels::ConstRows read(const Matrix& matrix) const { return {floats(matrix.address), matrix.step}; }
  kernels::Rows write(const Matrix& matrix) const { return {floats(matrix.address), matrix.step}; }
  kernels::ConstByteRows read_bytes(const Matrix& matrix) const {
    return {reinterpret_cast<const uint8_t*>(bytes(matrix.address)), matrix.step};
  }
  /// Memory for one member of the team alone, which keeps nothing from one step to the next.
  float* scratch(int member) const { return reinterpret_cast<float*>(scratch_start + member * scratch_bytes); }
};

enum class Place : uint8_t {
  kCpu,
  kDevice,    ///< It only gives the device a command, as does the next.
  kCrossing,  ///< A copy to the device or back.
};

struct Step {
  /// Allocates nothing unless it calls the user's code, and gives the same bits for any size of team.
  std::function<void(const Frame&)> run;
  std::string kernel;
  double flops = 0;
  OriginId origin = kNoOrigin;
  bool calls_observer = false;
  Place place = Place::kCpu;
};

struct Buffer {
  enum class Kind { kInput, kOutput, kConstant, kArena };
  Kind kind = Kind::kArena;
  const std::byte* constant = nullptr;
  // For the arena's buffers:
  size_t size = 0;
  size_t offset = 0;
  int first_step = -1;
  int last_step = -1;
  int may_replace = -1;  ///< A buffer whose memory this can take over, if it is as large and ends where this begins.
};

/// A model for one set of input shapes, as a flat list of steps. Immutable, so any number of runs may share it.
struct Plan {
  std::vector<Step> steps;
  std::vector<Buffer> buffers;  ///< The inputs, then the outputs, then the rest.
  std::vector<Tensor> constants;
  std::vector<std::shared_ptr<const void>> late_weights;
  std::vector<TensorType> input_types;
  std::vector<TensorType> output_types;
  std::shared_ptr<const DevicePlan> device;  ///< Null if the CPU does it all.
  size_t arena_bytes = 0;
  size_t scratch_bytes = 0;  ///< For each thread.
  double flops = 0;
  double work = 0;
};

}  // namespace sporeling
