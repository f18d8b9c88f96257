#pragma once

#include <memory>
#include <unordered_map>

#include "ir/graph.h"
#include "runtime/packing.h"

namespace sporeling {

/// A model's packed weights, in one block and in the order of their use. They suit inputs of any size, so every plan
/// shares them.
class Weights {
 public:
  Weights() = default;
  /// Packs the constants that the graph's convolutions and matrix products read. One that nothing else reads gives up
  /// its own elements, and gets them back from here on demand.
  Weights(const Graph& graph, const kernels::Kernels& kernels);

  struct Entry {
    Packing packing;
    int64_t offset = 0;
  };
  /// Null unless `constant` was packed like that.
  const Entry* find(const Constant* constant, const Packing& packing) const;
  const float* data(const Entry& entry) const { return floats() + entry.offset; }

 private:
  float* floats() const { return reinterpret_cast<float*>(block_.get()); }

  std::unordered_multimap<const Constant*, Entry> entries_;
  std::shared_ptr<std::byte> block_;
};

}  // namespace sporeling
