#pragma once

#include <atomic>
#include <chrono>
#include <vector>

#include "include/api/model.h"
#include "include/api/model_parallel_runner.h"

// Bounds on a model's time and memory. It stays usable after any of them.

namespace sporeling {

inline constexpr mindspore::StatusCode kCancelled = mindspore::kMDInterrupted;
inline constexpr mindspore::StatusCode kDeadlineExceeded = mindspore::kMDTimeOut;

/// A run looks at these before each of its steps, in loops too. A step is a layer or a few, and is never cut short.
struct RunLimits {
  /// Any thread, or a signal handler, may set it to end the run with `kCancelled`. It must outlive the call.
  const std::atomic<bool>* cancel = nullptr;
  /// Once this has passed, the run ends with `kDeadlineExceeded`.
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
};

/// `Model::Predict` within limits. A run that ends early leaves the outputs' values unspecified, and the model's state
/// as it was.
MS_API mindspore::Status Predict(mindspore::Model& model, const std::vector<mindspore::MSTensor>& inputs,
                                 std::vector<mindspore::MSTensor>* outputs, const RunLimits& limits);
/// The same for a runner, where they also end the wait for a worker.
MS_API mindspore::Status Predict(mindspore::ModelParallelRunner& runner, const std::vector<mindspore::MSTensor>& inputs,
                                 std::vector<mindspore::MSTensor>* outputs, const RunLimits& limits);

/// What a run holds, in bytes. The graph and its plans are left out: they take about a kilobyte for each node.
struct MemoryUse {
  size_t weights = 0;    ///< Which a runner's workers and a group's members may share.
  size_t workspace = 0;  ///< What `MSModelCalcWorkspaceSize` gives.
  size_t tensors = 0;    ///< The inputs, the outputs and any state.
  /// False if a loop, a branch or a shape depends on data, so that a run may need more than this.
  bool is_complete = false;

  size_t total() const { return weights + workspace + tensors; }
};

/// At the model's present sizes, or at `shapes`, which has one for each input. Resizes nothing, and takes none of it.
MS_API mindspore::Status PeakMemory(const mindspore::Model& model, MemoryUse* use,
                                    const std::vector<std::vector<int64_t>>& shapes = {});

/// Gives back the workspace and the plans for other sizes. The tensors keep their data, and the next run takes what it
/// needs again.
MS_API mindspore::Status ReleaseMemory(mindspore::Model& model);
/// The same for each worker that is idle.
MS_API mindspore::Status ReleaseMemory(mindspore::ModelParallelRunner& runner);

}  // namespace sporeling
