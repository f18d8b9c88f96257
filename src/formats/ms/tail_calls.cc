#include "formats/ms/tail_calls.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/limits.h"
#include "formats/ms/operator_table.h"
#include "formats/node_log.h"

namespace sporeling::ms {
namespace {

Trait trait_of(const FileNode& node) { return node.op != nullptr ? node.op->trait : Trait::kNone; }

std::optional<size_t> last_call(const Function& function) {
  for (size_t i = function.nodes.size(); i-- > 0;) {
    const FileNode& node = function.nodes[i];
    if (trait_of(node) == Trait::kCall && !node.inputs.empty() && node.outputs == function.outputs) return i;
    if (trait_of(node) != Trait::kTuple && trait_of(node) != Trait::kTupleItem) break;
  }
  return std::nullopt;
}

/// The functions that `callee` may be, in the order of the choices. None if that cannot be told.
std::vector<FunctionId> targets_of(const Model& model, const Function& function, TensorId callee) {
  std::unordered_map<TensorId, std::vector<FunctionId>> known;
  const auto targets = [&](TensorId tensor) {
    if (tensor == kNoTensor) return std::vector<FunctionId>();
    return model.tensors[tensor].function != kNoFunction ? std::vector{model.tensors[tensor].function} : known[tensor];
  };
  for (const FileNode& node : function.nodes) {
    const Trait trait = trait_of(node);
    const bool chooses = trait == Trait::kSwitch || trait == Trait::kSwitchLayer;
    if (node.inputs.empty() || node.outputs.empty() || !(chooses || trait == Trait::kPartial || trait == Trait::kTuple))
      continue;
    std::vector<FunctionId> all;
    for (size_t i = chooses ? 1 : 0; i < (trait == Trait::kPartial ? 1 : node.inputs.size()); ++i) {
      const std::vector<FunctionId> some = targets(node.inputs[i]);
      all.insert(all.end(), some.begin(), some.end());
      if (some.empty() || std::ssize(all) > limit_of(Limit::kNesting)) {
        all.clear();
        break;
      }
    }
    known[node.outputs[0]] = std::move(all);
  }
  return targets(callee);
}

}  // namespace

TailCalls::TailCalls(const Model& model) {
  for (const Function& function : model.functions) {
    const std::optional<size_t> call = last_call(function);
    successors_.push_back(call ? targets_of(model, function, function.nodes[*call].inputs[0])
                               : std::vector<FunctionId>());
    tails_.push_back(successors_.back().empty() ? std::nullopt : call);
  }
  for (std::vector<FunctionId>& next : successors_) {
    if (next.empty()) next.push_back(exit());
  }
  find_joins();
}

/// By the iterative method of Cooper, Harvey and Kennedy, on the reversed calls.
void TailCalls::find_joins() {
  std::vector<std::vector<FunctionId>> callers(exit() + 1);
  for (FunctionId caller = 0; caller < exit(); ++caller) {
    for (const FunctionId callee : successors_[caller]) callers[callee].push_back(caller);
  }
  std::vector<FunctionId> finished;
  std::vector<size_t> place(callers.size());
  std::vector<bool> is_seen(callers.size());
  for (std::vector<FunctionId> path = {exit()}; !path.empty();) {
    std::vector<FunctionId>& left = callers[path.back()];
    if (left.empty()) {
      place[path.back()] = finished.size();
      finished.push_back(path.back());
      path.pop_back();
      continue;
    }
    if (!is_seen[left.back()]) path.push_back(left.back());
    is_seen[left.back()] = true;
    left.pop_back();
  }
  joins_.assign(callers.size(), kNoFunction);
  joins_[exit()] = exit();
  const auto common = [&](FunctionId a, FunctionId b) {
    while (a != b) place[a] < place[b] ? a = joins_[a] : b = joins_[b];
    return a;
  };
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (auto each = finished.rbegin() + 1; each != finished.rend(); ++each) {
      FunctionId join = kNoFunction;
      for (const FunctionId next : successors_[*each]) {
        if (joins_[next] != kNoFunction) join = join == kNoFunction ? next : common(join, next);
      }
      has_changed = std::exchange(joins_[*each], join) != join || has_changed;
    }
  }
}

std::optional<size_t> TailCalls::looping_side(FunctionId function) const {
  if (successors_[function].size() != 2) return std::nullopt;
  for (size_t side = 0; side < 2; ++side) {
    FunctionId at = successors_[function][side];
    while (at != function && at != joins_[function] && at != kNoFunction && at != exit()) at = joins_[at];
    if (at == function) return side;
  }
  return std::nullopt;
}

}  // namespace sporeling::ms
