#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "ir/graph.h"
#include "runtime/plan.h"

namespace sporeling {

enum class Purpose {
  kSpeed,
  kObservation,  ///< Keeps the file's nodes apart, and shows each to the run's observer.
  kReference,    ///< The same, and computes by the primitives' own slow definitions.
};

/// A graph that is planned anew for each set of input types, and of the pinned inputs' elements.
struct Routine {
  std::shared_ptr<const Graph> graph;
  std::vector<bool> is_pinned;  ///< For each input, or empty if none is.
};

/// As much of a routine as can be planned from its inputs. For most models that is all of it. See passes/cut.h.
struct Phase {
  Plan plan;
  std::optional<Graph> open;             ///< None if the plan's outputs are the routine's.
  std::vector<Routine> rest;             ///< They run in turn, each on the last one's outputs.
  std::vector<TensorType> output_types;  ///< Of the routine, as far as they are known.
};

}  // namespace sporeling
