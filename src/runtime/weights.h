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
  Weights(const Graph& model, const kernels::Kernels& kernels);

  size_t bytes() const { return bytes_; }

  struct Entry {
    Packing packing;
    int64_t offset = 0;
  };
  /// Null unless `constant` was packed like that.
  const Entry* find(const Constant* constant, const Packing& packing) const;
  const float* data(const Entry& entry) const { return floats() + entry.offset; }

  struct Late {
    std::shared_ptr<Constant> constant;
    Packing packing;
    Tensor packed;
  };
  /// For a constant whose use shows only when a plan is made. Plans share the result for as long as any holds it. Not
  /// for two threads at once.
  std::shared_ptr<const Late> pack_late(const std::shared_ptr<Constant>& constant, const Packing& packing) const;

 private:
  float* floats() const { return reinterpret_cast<float*>(block_.get()); }

  std::unordered_multimap<const Constant*, Entry> entries_;
  std::shared_ptr<std::byte> block_;
  size_t bytes_ = 0;
  mutable std::unordered_multimap<const Constant*, std::weak_ptr<const Late>> late_;
  mutable size_t late_after_sweep_ = 0;
};

}  // namespace sporeling
