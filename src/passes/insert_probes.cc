#include <algorithm>
#include <utility>

#include "ir/ops/probe.h"
#include "passes/pipeline.h"
#include "passes/rewrite.h"

namespace sporeling {

Graph insert_probes(const Graph& graph) {
  Rewriter rewriter(graph);
  const auto is_folded = [&](const Port& port) { return graph[port.value].is_constant(); };
  for (size_t index = 0; index < graph.origins->size(); ++index) {
    const Origin& origin = (*graph.origins)[index];
    if (std::all_of(origin.outputs.begin(), origin.outputs.end(), is_folded)) continue;
    std::vector<ValueId> shown;
    for (const bool has_run : {false, true}) {
      for (const Port& port : has_run ? origin.outputs : origin.inputs)
        shown.push_back(rewriter.copy_through(port.value));
      Builder& builder = rewriter.builder();
      builder.set_origin(static_cast<OriginId>(index));
      builder.effect(builder.add(Probe{has_run}, shown));
    }
  }
  return std::move(rewriter).finish();
}

}  // namespace sporeling
