#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "ir/graph.h"
#include "kernels/kernels.h"
#include "runtime/weights.h"

namespace sporeling {

struct Plan;

/// A loaded model: its graphs, packed weights and plans. Any number of sessions and threads may share one.
class Program {
 public:
  /// Optimises `source` and packs its weights. Afterwards nothing refers to the file that it was read from.
  explicit Program(Graph source, const kernels::Kernels& kernels = kernels::best());

  /// The model as it was read.
  const Graph& source() const { return source_; }
  const kernels::Kernels& kernel_table() const { return kernels_; }

  enum class Purpose {
    kSpeed,
    kObservation,  ///< Keeps the file's nodes apart, and shows each to the run's observer.
  };
  /// For inputs of these static shapes. The plan must not outlive this. The latest few are kept.
  std::shared_ptr<const Plan> plan(std::span<const Shape> shapes, Purpose purpose) const;

 private:
  struct CachedPlan {
    std::vector<Shape> shapes;
    Purpose purpose;
    std::shared_ptr<const Plan> plan;
  };

  const kernels::Kernels& kernels_;
  Graph source_;
  Graph optimized_;
  Weights weights_;
  mutable std::mutex mutex_;
  mutable std::list<CachedPlan> plans_;  ///< The most recently used first.
};

}  // namespace sporeling
