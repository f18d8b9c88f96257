#include "runtime/program.h"

#include <algorithm>
#include <utility>

#include "passes/pipeline.h"
#include "runtime/planner.h"

namespace sporeling {
namespace {

constexpr size_t kPlansKept = 16;

}  // namespace

Program::Program(Graph source, const kernels::Kernels& kernels)
    : kernels_(kernels), source_(std::move(source)), optimized_(optimize(source_)), weights_(optimized_, kernels) {
  for (const Node& node : source_.nodes) {
    if (node.value) node.value->end_loan();
  }
}

std::shared_ptr<const Plan> Program::plan(std::span<const Shape> shapes, Purpose purpose) const {
  const std::lock_guard lock(mutex_);
  const auto cached = std::find_if(plans_.begin(), plans_.end(), [&](const CachedPlan& entry) {
    return entry.purpose == purpose && std::equal(shapes.begin(), shapes.end(), entry.shapes.begin());
  });
  if (cached != plans_.end()) {
    plans_.splice(plans_.begin(), plans_, cached);
    return cached->plan;
  }
  const Graph graph = purpose == Purpose::kSpeed ? specialize_and_optimize(optimized_, shapes)
                                                 : specialize(insert_probes(source_), shapes);
  plans_.push_front(
      {{shapes.begin(), shapes.end()}, purpose, std::make_shared<const Plan>(make_plan(graph, weights_, kernels_))});
  if (plans_.size() > kPlansKept) plans_.pop_back();
  return plans_.front().plan;
}

}  // namespace sporeling
