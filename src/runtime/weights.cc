#include "runtime/weights.h"

#include <unordered_set>
#include <utility>
#include <vector>

#include "base/integers.h"
#include "base/memory.h"

namespace sporeling {

Weights::Weights(const Graph& graph, const kernels::Kernels& kernels) {
  std::vector<std::pair<Constant*, Entry>> in_order;
  std::vector<int> other_uses = count_uses(graph);
  int64_t size = 0;
  for (const Node& node : graph.nodes) {
    if (node.operands.size() < 2 || !graph[node.operands[1]].is_constant()) continue;
    std::optional<Packing> packing = Packing::of_weights(kernels, graph, node);
    if (!packing) continue;
    packing = packing->reduced().value_or(*packing);
    --other_uses[node.operands[1]];
    Constant* constant = graph[node.operands[1]].value.get();
    if (find(constant, *packing) != nullptr) continue;
    entries_.emplace(constant, Entry{*packing, size});
    in_order.emplace_back(constant, Entry{*packing, size});
    size = checked_add(size, round_up(packing->floats(), kernels::kLineFloats));
  }
  std::unordered_set<const Constant*> needed_whole;
  for (size_t value = 0; value < graph.nodes.size(); ++value) {
    if (other_uses[value] > 0) needed_whole.insert(graph.nodes[value].value.get());
  }

  block_ = allocate_bytes(checked_mul(size, sizeof(float)));
  for (const auto& job : in_order) {
    Constant* constant = job.first;
    const Packing& packing = job.second.packing;
    float* packed = floats() + job.second.offset;
    constant->read([&](const std::byte* elements) {
      packing.is_reduced ? packing.pack_reduced(elements, packed) : packing.pack(elements, packed);
    });
    if (packing.is_reduced || needed_whole.contains(constant)) continue;
    constant->replace([type = constant->type(), packing, packed, keep_alive = block_] {
      Tensor tensor(type);
      packing.unpack(packed, tensor.bytes());
      return tensor;
    });
  }
}

const Weights::Entry* Weights::find(const Constant* constant, const Packing& packing) const {
  for (auto [entry, end] = entries_.equal_range(constant); entry != end; ++entry) {
    if (entry->second.packing.is_like(packing)) return &entry->second;
  }
  return nullptr;
}

}  // namespace sporeling
