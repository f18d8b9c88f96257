#include "gpu/harness.h"

#include <map>

#include "runtime/harness.h"
#include "runtime/reference_run.h"
#include "support/graph_text.h"

namespace sporeling::gpu {

Description description_as(Style style) {
  Description description = all_devices().at(0);
  description.is_gpu = style == Style::kAsOnAGpu;
  description.vector_floats = description.is_gpu ? 1 : 16;
  if (description.is_gpu) {
    description.compute_units = 1;
    description.largest_group = 16;
    description.local_bytes = 1024;
  }
  return description;
}

Device& device_as(Style style) {
  static auto* const devices = new std::map<Style, Device>;
  return devices->try_emplace(style, description_as(style), "").first->second;
}

Session session_on(Device& device, const Graph& graph, const Options& options) {
  return {std::make_shared<const Program>(graph, kernels::best(), make_accelerator(device, options)), {}};
}

std::vector<StepTime> profile_of(Session& session, std::span<const Tensor> inputs) {
  const Buffers buffers(session, inputs);
  return session.profile(buffers.inputs, buffers.outputs);
}

std::string steps_in(Session& session, std::span<const Tensor> inputs) {
  std::string names;
  for (const StepTime& step : profile_of(session, inputs)) names += step.kernel + "\n";
  return names;
}

std::string check_on(Device& device, const Graph& graph, std::span<const Tensor> inputs, const Options& options) {
  constexpr float kOfHalves = 8 * 0x1p-11F;  // A few units in the last place.
  const std::vector<Tensor> expected = evaluate_graph(graph, inputs);
  SCOPED_TRACE(describe(graph));
  Session session = session_on(device, graph, options);
  const Buffers buffers(session, inputs);
  std::string steps;
  for (const StepTime& step : session.profile(buffers.inputs, buffers.outputs)) steps += step.kernel + "\n";
  for (size_t i = 0; i < graph.outputs.size(); ++i) {
    EXPECT_TRUE(
        is_close(buffers.results[i], expected[graph.outputs[i].value], options.stores_halves ? kOfHalves : kTolerance))
        << "in output " << i << " of\n"
        << steps;
  }
  EXPECT_TRUE(buffers.is_blank_outside());
  return steps;
}

}  // namespace sporeling::gpu
