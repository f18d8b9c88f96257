#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "runtime/program.h"
#include "runtime/session.h"
#include "support/guarded_bytes.h"

namespace sporeling {

std::vector<const kernels::Kernels*> kernel_sets();

/// A caller's memory for one run. Each tensor has a guard page at one end, and the inputs cannot be written.
class Buffers {
 public:
  Buffers(const Session& session, std::span<const Tensor> values,
          GuardedBytes::Guard guard = GuardedBytes::Guard::kAfter);

  std::vector<const void*> inputs;
  std::vector<void*> outputs;
  std::vector<Tensor> results;  ///< The outputs, for as long as this lasts.

  bool is_blank_outside() const;

 private:
  std::vector<GuardedBytes> memory_;
};

/// Some hundreds of units in the last place, which is what Winograd's transforms may lose.
inline constexpr float kTolerance = 1e-4F;

/// Whether no float32 element is off by more than `tolerance` times one or the largest, and any other is equal.
testing::AssertionResult is_close(const Tensor& actual, const Tensor& expected, float tolerance = kTolerance);

/// The names of the steps that `graph` runs as.
std::vector<std::string> steps_of(const Graph& graph, const kernels::Kernels& kernels = kernels::best());

/// Adds a failure, with the graph, unless for every set of kernels, and with bfloat16 products if it has any:
/// - a run's outputs, and each value that an observer sees, are those of reference evaluation;
/// - the outputs' bits depend neither on the number of threads nor on what the arena held;
/// - no memory is touched beside the tensors and the arena, and a second run allocates none.
void check_graph(const Graph& graph, std::span<const Tensor> inputs);
void check_graph(const Graph& graph);

}  // namespace sporeling
