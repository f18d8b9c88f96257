#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ir/graph.h"
#include "runtime/observer.h"

namespace sporeling {

class Team;
struct Phase;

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

/// What all the plans of one run share.
struct RunContext {
  const Graph& source;  ///< Names the nodes in messages.
  Team& team;
  const Observer* observer = nullptr;
  std::vector<StepTime>* times = nullptr;  ///< If set, gets an entry for each step.
};

/// Runs plans, one at a time, in an arena that grows to suit the largest.
class Executor {
 public:
  explicit Executor(SessionOptions options);

  const SessionOptions& options() const { return options_; }

  /// Makes the arena large enough for the phase's plan, and points the buffers into it. Changes nothing if it fails.
  void bind(const std::shared_ptr<const Phase>& phase);
  /// Of the bound plan: where its inputs and then its outputs are. They are to be set before each run.
  std::span<std::byte*> ports();
  void run(const RunContext& context);

 private:
  SessionOptions options_;
  std::shared_ptr<const Phase> bound_;
  std::shared_ptr<std::byte> arena_;
  size_t arena_size_ = 0;
  std::byte* scratch_ = nullptr;
  std::vector<std::byte*> buffers_;
};

}  // namespace sporeling
