#pragma once

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "ir/value.h"
#include "runtime/phase.h"

namespace sporeling {

/// The phases that were used last.
class PhaseCache {
 public:
  explicit PhaseCache(size_t capacity) : capacity_(capacity) {}

  /// Null if there is none. Allocates nothing.
  std::shared_ptr<const Phase> find(const Routine& routine, Values inputs, Purpose purpose);
  void add(const Routine& routine, Values inputs, Purpose purpose, std::shared_ptr<const Phase> phase);
  /// Drops the oldest until the rest take about so many bytes, but keeps two, so that a caller can alternate.
  void trim(size_t bytes);

 private:
  struct Entry {
    std::weak_ptr<const Graph> graph;  ///< The rest of a routine goes when the phase before it does.
    Purpose purpose;
    std::vector<TensorType> types;
    std::string pinned_bytes;
    std::shared_ptr<const Phase> phase;
    size_t bytes = 0;

    bool suits(const Routine& routine, Values inputs) const;
  };

  size_t capacity_;
  std::list<Entry> entries_;  ///< The most recently used first.
};

}  // namespace sporeling
