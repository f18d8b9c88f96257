#include "runtime/weights.h"

#include <unordered_set>
#include <utility>
#include <vector>

#include "base/integers.h"
#include "base/memory.h"
#include "ir/ops/control.h"

namespace sporeling {

Weights::Weights(const Graph& model, const kernels::Kernels& kernels) {
  std::vector<std::pair<Constant*, Entry>> in_order;
  std::unordered_set<const Constant*> needed_whole;
  int64_t size = 0;
  for_each_graph(model, [&](const Graph& graph) {
    std::vector<int> other_uses = count_uses(graph);
    for (const Node& node : graph.nodes) {
      const ValueId weights = Packing::weights_of(node);
      if (weights == kNoValue || !graph[weights].is_constant()) continue;
      std::optional<Packing> packing = Packing::of_weights(kernels, graph, node);
      if (!packing) continue;
      packing = packing->reduced().value_or(*packing);
      --other_uses[weights];
      Constant* constant = graph[weights].value.get();
      if (find(constant, *packing) != nullptr) continue;
      entries_.emplace(constant, Entry{*packing, size});
      in_order.emplace_back(constant, Entry{*packing, size});
      size = checked_add(size, round_up(packing->floats(), kernels::kLineFloats));
    }
    for (size_t value = 0; value < graph.nodes.size(); ++value) {
      if (other_uses[value] > 0) needed_whole.insert(graph.nodes[value].value.get());
    }
  });

  bytes_ = checked_mul(size, sizeof(float));
  block_ = allocate_bytes(bytes_);
  for (const auto& job : in_order) {
    Constant* constant = job.first;
    const Packing& packing = job.second.packing;
    float* packed = floats() + job.second.offset;
    packing.pack(*constant, packed);
    Constant* stored = packing.is_quantized() ? constant->quantized()->elements.get() : constant;
    if (!needed_whole.contains(constant) && !needed_whole.contains(stored))
      packing.stand_behind(*stored, {block_, packed});
  }
}

const Weights::Entry* Weights::find(const Constant* constant, const Packing& packing) const {
  for (auto [entry, end] = entries_.equal_range(constant); entry != end; ++entry) {
    if (entry->second.packing.is_like(packing)) return &entry->second;
  }
  return nullptr;
}

std::shared_ptr<const Weights::Late> Weights::pack_late(const std::shared_ptr<Constant>& constant,
                                                        const Packing& packing) const {
  for (auto [entry, end] = late_.equal_range(constant.get()); entry != end; ++entry) {
    std::shared_ptr<const Late> kept = entry->second.lock();
    if (kept && kept->packing.is_like(packing)) return kept;
  }
  if (late_.size() > 2 * late_after_sweep_) {
    std::erase_if(late_, [](const auto& entry) { return entry.second.expired(); });
    late_after_sweep_ = late_.size();
  }
  auto late = std::make_shared<const Late>(Late{constant, packing, Tensor({DType::kF32, {packing.floats()}})});
  packing.pack(*constant, late->packed.elements<float>().data());
  late_.emplace(constant.get(), late);
  return late;
}

}  // namespace sporeling
