#include "runtime/phase_cache.h"

#include <algorithm>
#include <string_view>
#include <utility>

namespace sporeling {
namespace {

std::string_view pinned_bytes_of(const Routine& routine, Values inputs, size_t index) {
  if (routine.is_pinned.empty() || !routine.is_pinned[index]) return {};
  const Tensor& tensor = inputs[index].tensor();
  return {reinterpret_cast<const char*>(tensor.bytes()), byte_size(tensor.type())};
}

/// Its steps' closures cannot be measured, but they grow with its buffers.
size_t rough_size(const Plan& plan) {
  constexpr size_t kBytesPerBuffer = 600;
  size_t bytes = plan.buffers.size() * kBytesPerBuffer;
  for (const Tensor& constant : plan.constants) bytes += constant.is_shared() ? 0 : byte_size(constant.type());
  return bytes;
}

}  // namespace

bool PhaseCache::Entry::suits(const Routine& routine, Values inputs) const {
  if (graph.owner_before(routine.graph) || routine.graph.owner_before(graph)) return false;
  std::string_view rest = pinned_bytes;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::string_view bytes = pinned_bytes_of(routine, inputs, i);
    if (inputs[i].type() != types[i] || !rest.starts_with(bytes)) return false;
    rest.remove_prefix(bytes.size());
  }
  return true;
}

std::shared_ptr<const Phase> PhaseCache::find(const Routine& routine, Values inputs, Purpose purpose) {
  const auto found = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    return entry.purpose == purpose && entry.suits(routine, inputs);
  });
  if (found == entries_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found);
  return found->phase;
}

void PhaseCache::add(const Routine& routine, Values inputs, Purpose purpose, std::shared_ptr<const Phase> phase) {
  Entry entry{.graph = routine.graph, .purpose = purpose, .phase = std::move(phase)};
  entry.bytes = rough_size(entry.phase->plan);
  for (size_t i = 0; i < inputs.size(); ++i) {
    entry.types.push_back(inputs[i].type());
    entry.pinned_bytes += pinned_bytes_of(routine, inputs, i);
  }
  entries_.remove_if([](const Entry& each) { return each.graph.expired(); });
  entries_.push_front(std::move(entry));
  if (entries_.size() > capacity_) entries_.pop_back();
}

void PhaseCache::trim(size_t bytes) {
  size_t total = 0;
  for (const Entry& entry : entries_) total += entry.bytes;
  for (; total > bytes && entries_.size() > 2; entries_.pop_back()) total -= entries_.back().bytes;
}

}  // namespace sporeling
