#include "bench.h"

#include <cstdlib>

#include "include/sporeling/inspect.h"
#include "json.h"
#include "made_up_inputs.h"
#include "system.h"
#include "table.h"
#include "text.h"

namespace sporeling::cli {
namespace {

BenchResult measure(const BenchOptions& options) {
  LoadedModel model(options.model, options.engine);
  load_or_make_up_inputs(model, options.inputs, options.shapes);
  BenchResult result{ports_of(model.api().GetInputs()), model.engine(), model.load_seconds() * 1e3};
  result.first_run_ms = time_runs(model.api(), {.runs = 1}).min;
  check(model.api().Predict());
  result.peak_memory_bytes = peak_resident_bytes();  // Before the times of the runs take memory of their own.
  result.latency = time_runs(model.api(), options.budget);
  if (options.profile) result.steps = time_steps(model.api(), options.budget);
  ModelSummary summary;
  check(Summarize(model.api(), &summary));
  result.flops = summary.flops;
  return result;
}

std::string to_text(const BenchResult& result) {
  const Latency& latency = result.latency;
  std::vector<Row> rows = {
      {"Engine", engine_text(result.engine)},
      {"Load", text("{:.3f} ms", result.load_ms)},
      {"First run", text("{:.3f} ms", result.first_run_ms)},
      {"Latency", text("p50 {:.3f}, p90 {:.3f}, p99 {:.3f} ms", latency.p50, latency.p90, latency.p99)},
      {"", text("min {:.3f}, mean {:.3f}, max {:.3f} ms over {}", latency.min, latency.mean, latency.max,
                counted(latency.runs, "run"))},
      {"Peak memory", byte_size(result.peak_memory_bytes)},
  };
  if (const double flops = result.flops.value_or(0); flops > 0) {
    rows.push_back({"Speed", text("{:.1f} GFLOP/s", gflops_per_second(flops, latency))});
  }
  return text("Inputs\n{}\n{}{}", port_table(result.inputs), result.steps ? step_table(*result.steps) + "\n" : "",
              table(std::move(rows), "<<"));
}

}  // namespace

void bench(const BenchOptions& options) {
  const BenchResult result = measure(options);
  print(options.json ? to_json(result) : to_text(result));
}

}  // namespace sporeling::cli
