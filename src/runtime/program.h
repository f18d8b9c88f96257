#pragma once

#include <memory>
#include <mutex>

#include "ir/graph.h"
#include "kernels/kernels.h"
#include "runtime/phase_cache.h"
#include "runtime/weights.h"

namespace sporeling {

/// A loaded model: its graphs, packed weights and plans. Any number of sessions and threads may share one.
class Program {
 public:
  /// Optimises `source` and packs its weights. Afterwards nothing refers to the file that it was read from.
  /// With an accelerator, they are packed when a plan shows where they are needed.
  explicit Program(Graph source, const kernels::Kernels& kernels = kernels::best(),
                   std::shared_ptr<const Accelerator> accelerator = nullptr);

  /// The model as it was read.
  const Graph& source() const { return source_; }
  const kernels::Kernels& kernel_table() const { return kernels_; }
  const std::shared_ptr<const Accelerator>& accelerator() const { return accelerator_; }

  /// Where a run begins, for inputs and then variables of these types. Their elements are not read. A phase must not
  /// outlive this. The latest few are kept.
  std::shared_ptr<const Phase> first_phase(Values inputs, Purpose purpose) const;
  /// The same for a loop's body, or the rest of a routine.
  std::shared_ptr<const Phase> later_phase(const Routine& routine, Values inputs, Purpose purpose) const;

  void forget_phases() const;

  /// The memory of the constants, in every form that is held while `plan` is.
  size_t weight_bytes(const Plan& plan) const;

 private:
  std::shared_ptr<const Phase> make_phase(const Routine& routine, Values inputs, Purpose purpose) const;

  const kernels::Kernels& kernels_;
  std::shared_ptr<const Accelerator> accelerator_;
  Graph source_;
  Routine optimized_;
  mutable Routine observed_;
  Weights weights_;
  mutable std::mutex mutex_;
  mutable size_t largest_arena_ = 0;
  mutable PhaseCache first_phases_;
  mutable PhaseCache later_phases_;
};

}  // namespace sporeling
