#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ir/graph.h"
#include "runtime/interrupts.h"
#include "runtime/observer.h"

namespace sporeling {

class DeviceQueue;
class Team;
struct Phase;
struct Plan;

struct SessionOptions {
  int threads = 1;
  std::vector<int> cpus;  ///< Where the threads may run, the caller's included; empty for anywhere.
  /// Supplies the arena, at any alignment, or fails. Without it the library allocates.
  std::function<std::shared_ptr<std::byte>(size_t)> allocate;
  const std::atomic<bool>* is_cancelled = nullptr;  ///< For `Session::compute`.
};

/// The memory of an arena, which keeps nothing from one run to the next. Sessions that take turns may share one.
struct Workspace {
  std::shared_ptr<std::byte> memory;
  size_t size = 0;
};

struct StepTime {
  std::string kernel;  ///< What ran, and at what size.
  std::string node;    ///< The name of the file's node that it came from.
  double flops = 0;
  double seconds = 0;
};

/// What all the plans of one run share.
struct RunContext {
  const Graph& source;  ///< Names the nodes in messages.
  Team& team;
  Interrupts interrupts;
  const Observer* observer = nullptr;
  std::vector<StepTime>* times = nullptr;  ///< If set, gets an entry for each step.
  mutable double work = 0;                 ///< Of the plans so far.
};

/// Runs plans, one at a time, in an arena that grows to suit the largest.
class Executor {
 public:
  /// Without a workspace it has one of its own.
  Executor(SessionOptions options, std::shared_ptr<Workspace> workspace);

  const SessionOptions& options() const { return options_; }

  /// What a plan's arena takes, at any alignment.
  size_t bytes_for(const Plan& plan) const;
  /// Runs the plans that fit into `memory` there, until the next call.
  void borrow(std::span<std::byte> memory);
  std::span<std::byte> borrowed() const { return borrowed_; }
  void share(std::shared_ptr<Workspace> workspace) { workspace_ = std::move(workspace); }
  /// Frees the workspace, which the next `bind` takes again.
  void release();

  /// Makes the arena large enough for the phase's plan, and points the buffers into it. Changes nothing if it fails.
  void bind(const std::shared_ptr<const Phase>& phase);
  /// Of the bound plan: where its inputs and then its outputs are. They are to be set before each run.
  std::span<std::byte*> ports();
  void run(const RunContext& context);

 private:
  SessionOptions options_;
  std::shared_ptr<const Phase> bound_;
  std::shared_ptr<Workspace> workspace_;
  std::span<std::byte> borrowed_;
  std::byte* scratch_ = nullptr;
  std::vector<std::byte*> buffers_;
  std::shared_ptr<DeviceQueue> device_;  ///< Made for the first plan that needs one.
};

}  // namespace sporeling
