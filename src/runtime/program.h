#pragma once

#include <memory>

#include "ir/graph.h"

namespace sporeling {

/// A loaded model: its graphs, packed weights and plans. Any number of sessions and threads may share one.
class Program {
 public:
  /// Optimises `source` and packs its weights. Afterwards nothing refers to the file that it was read from.
  explicit Program(Graph source);
};

}  // namespace sporeling
