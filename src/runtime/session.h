#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/tensor.h"
#include "ir/graph.h"
#include "runtime/observer.h"

namespace sporeling {

class Program;
class Team;
struct Frame;
struct Plan;
struct Step;

struct SessionOptions {
  int threads = 1;
  std::vector<int> cpus;  ///< Where the threads may run, the caller's included; empty for anywhere.
  /// Supplies the arena, at any alignment, or fails. Without it the library allocates.
  std::function<std::shared_ptr<std::byte>(size_t)> allocate;
};

struct StepTime {
  std::string kernel;  ///< What ran, and at what size.
  std::string node;    ///< The name of the file's node that it came from.
  double flops = 0;
  double seconds = 0;
};

/// One instance of a model: its present sizes and its arena. For one thread at a time.
class Session {
 public:
  /// Plans for the declared sizes at once, if they are all static.
  Session(std::shared_ptr<const Program> program, SessionOptions options);

  /// The model as it was read.
  const Graph& graph() const;

  /// Whether the inputs have static shapes, which running needs.
  bool is_sized() const { return plan_ != nullptr; }
  const std::vector<TensorType>& input_types() const { return input_types_; }
  const std::vector<TensorType>& output_types() const { return output_types_; }
  /// Of a sized session: the multiplies and adds that its convolutions and matrix products stand for.
  double flops() const;

  /// Gives each input a static shape of its declared rank. Extents that the file fixes may change too, if every node
  /// can follow. Fails with `kInvalidInput` if not, and any failure leaves the session as it was.
  void resize(std::span<const Shape> shapes);

  /// Each pointer is to a dense tensor of the matching type, aligned for its elements. No output may overlap an input.
  void run(std::span<const void* const> inputs, std::span<void* const> outputs);
  /// Runs node by node, which is slower, since nothing is fused across the file's nodes.
  void observe(std::span<const void* const> inputs, std::span<void* const> outputs, const Observer& observer);
  /// Runs once, and times each step.
  std::vector<StepTime> profile(std::span<const void* const> inputs, std::span<void* const> outputs);

 private:
  /// Makes the arena large enough for `plan`, and points the buffers into it. Changes nothing if it fails.
  void bind(const std::shared_ptr<const Plan>& plan);
  Frame enter(const std::shared_ptr<const Plan>& plan, std::span<const void* const> inputs,
              std::span<void* const> outputs, Team& team);
  void run_step(const Step& step, const Frame& frame) const;

  std::shared_ptr<const Program> program_;
  SessionOptions options_;
  std::shared_ptr<const Plan> plan_;
  std::vector<TensorType> input_types_;
  std::vector<TensorType> output_types_;
  std::shared_ptr<const Plan> bound_plan_;
  std::shared_ptr<std::byte> arena_;
  size_t arena_size_ = 0;
  std::byte* scratch_ = nullptr;
  std::vector<std::byte*> buffers_;
};

}  // namespace sporeling
