
#include "ir/ops/probe.h"
#include "passes/pipeline.h"
#include "passes/rewrite.h"

namespace sporeling {

Graph insert_probes(const Graph& graph) {
  Rewriter rewriter(graph);
  for (size_t index = 0; index < graph.origins->size(); ++index) {
    const Origin& origin = (*graph.origins)[index];
    if (is_folded(graph, origin)) continue;
    std::vector<ValueId> shown;
    for (const bool has_run : {false, true}) {
      for (const Port& port : has_run ? origin.outputs : origin.inputs)
        shown.push_back(rewriter.copy_through(port.value));
      Builder& builder = rewriter.builder();
      builder.set_origin(static_cast<OriginId>(index));
      builder.effect(builder.add(Probe{has_run}, shown));
    }
  }
  return rewriter.finish();
}

}  // namespace sporeling
