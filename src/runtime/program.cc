#include "runtime/program.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "ir/ops/control.h"
#include "passes/cut.h"
#include "passes/pipeline.h"
#include "runtime/planner.h"

namespace sporeling {
namespace {

constexpr size_t kFirstPhasesKept = 16;
constexpr size_t kLaterPhasesKept = 128;
/// Plans for many shapes may add only a little to what the model takes at one.
constexpr size_t kLeastCacheBytes = size_t{128} << 10;
constexpr size_t kModelBytesPerCacheByte = 25;

Routine routine_of(const Graph& source, Graph (*pass)(const Graph&)) {
  return {std::make_shared<const Graph>(source.variables.empty() ? pass(source) : pass(expose_variables(source)))};
}

Graph with_probes(const Graph& graph) { return widen_halves(insert_probes(graph)); }

std::vector<Argument> arguments_of(const Routine& routine, Values inputs) {
  std::vector<Argument> arguments;
  for (size_t i = 0; i < inputs.size(); ++i) {
    Argument& argument = arguments.emplace_back(Argument{inputs[i].type()});
    if (routine.is_pinned.empty() || !routine.is_pinned[i]) continue;
    argument.value = std::make_shared<Constant>(Tensor::copy_of(argument.type, inputs[i].tensor().bytes()));
  }
  return arguments;
}

/// Whether the rest will know more than this phase did. Otherwise a run would never end.
bool makes_progress(const Cut& cut, const std::vector<bool>& is_pinned) {
  return !cut.planned.outputs.empty() || !cut.planned.effects.empty() ||
         std::any_of(cut.open.nodes.begin(), cut.open.nodes.end(), [](const Node& node) { return bool(node.op); }) ||
         std::find(is_pinned.begin(), is_pinned.end(), true) != is_pinned.end();
}

}  // namespace

Program::Program(Graph source, const kernels::Kernels& kernels, std::shared_ptr<const Accelerator> accelerator)
    : kernels_(kernels),
      accelerator_(std::move(accelerator)),
      source_(std::move(source)),
      optimized_(routine_of(source_, optimize_to_run)),
      weights_(accelerator_ ? Weights() : Weights(*optimized_.graph, kernels)),
      first_phases_(kFirstPhasesKept),
      later_phases_(kLaterPhasesKept) {
  end_loans(source_);
}

std::shared_ptr<const Phase> Program::first_phase(Values inputs, Purpose purpose) const {
  const std::lock_guard lock(mutex_);
  if (purpose != Purpose::kSpeed && !observed_.graph) observed_ = routine_of(source_, with_probes);
  const Routine& routine = purpose == Purpose::kSpeed ? optimized_ : observed_;
  std::shared_ptr<const Phase> phase = first_phases_.find(routine, inputs, purpose);
  if (phase) return phase;
  first_phases_.add(routine, inputs, purpose, phase = make_phase(routine, inputs, purpose));
  largest_arena_ = std::max(largest_arena_, phase->plan.arena_bytes);
  first_phases_.trim(kLeastCacheBytes + (weights_.bytes() + largest_arena_) / kModelBytesPerCacheByte);
  return phase;
}

std::shared_ptr<const Phase> Program::later_phase(const Routine& routine, Values inputs, Purpose purpose) const {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const Phase> phase = later_phases_.find(routine, inputs, purpose);
  if (!phase) later_phases_.add(routine, inputs, purpose, phase = make_phase(routine, inputs, purpose));
  return phase;
}

void Program::forget_phases() const {
  const std::lock_guard lock(mutex_);
  first_phases_ = PhaseCache(kFirstPhasesKept);
  later_phases_ = PhaseCache(kLaterPhasesKept);
  observed_ = {};
}

size_t Program::weight_bytes(const Plan& plan) const {
  size_t bytes = weights_.bytes();
  std::unordered_set<const std::byte*> seen = {nullptr};
  const auto count = [&](const Tensor& tensor) {
    bytes += seen.insert(tensor.bytes()).second ? byte_size(tensor.type()) : 0;
  };
  for (const Graph* graph : {&source_, optimized_.graph.get()}) {
    for_each_graph(*graph, [&](const Graph& each) {
      for (const Node& node : each.nodes) {
        if (node.value) count(node.value->held());
        if (node.value && node.value->quantized() != nullptr) count(node.value->quantized()->elements->held());
      }
    });
  }
  for (const Tensor& constant : plan.constants) count(constant);
  for (const auto& late : plan.late_weights) count(static_cast<const Weights::Late*>(late.get())->packed);
  return bytes;
}

std::shared_ptr<const Phase> Program::make_phase(const Routine& routine, Values inputs, Purpose purpose) const {
  const std::vector<Argument> arguments = arguments_of(routine, inputs);
  const Graph graph = purpose == Purpose::kSpeed ? specialize_and_optimize(*routine.graph, arguments)
                                                 : specialize(*routine.graph, arguments);
  const auto plan = [&](const Graph& part) {
    if (purpose == Purpose::kReference) return make_plan(part, weights_, kernels_, Arithmetic::kReference);
    return accelerator_ ? accelerator_->plan(part, weights_, kernels_) : make_plan(part, weights_, kernels_);
  };
  const auto phase = std::make_shared<Phase>();
  phase->output_types = types_of(graph, graph.outputs);
  if (is_whole(graph)) {
    phase->plan = plan(graph);
    return phase;
  }
  Cut cut = cut_at_unknowns(graph);
  phase->plan = plan(cut.planned);
  if (cut.rest) {
    const bool advances = makes_progress(cut, deciding_inputs(*cut.rest));
    require_support(advances, "the shapes in the model cannot be determined");
    for (Graph& part : halve_if_deep(std::move(*cut.rest))) {
      std::vector<bool> is_pinned = deciding_inputs(part);
      phase->rest.push_back({std::make_shared<const Graph>(std::move(part)), std::move(is_pinned)});
    }
  }
  phase->open = std::move(cut.open);
  return phase;
}

}  // namespace sporeling
