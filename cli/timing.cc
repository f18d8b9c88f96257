#include "timing.h"

#include <algorithm>
#include <numeric>

#include "include/sporeling/inspect.h"
#include "loaded_model.h"
#include "stopwatch.h"

namespace sporeling::cli {
namespace {

/// A profile keeps a time for each step of each run, and its medians have long settled by then.
constexpr size_t kMaxProfiledRuns = 1000;

template <typename Run>
void repeat(const Budget& budget, size_t max_runs, const Run& run) {
  const Stopwatch stopwatch;
  for (size_t done = 1; done <= max_runs; ++done) {
    run();
    if (budget.runs > 0 ? done == budget.runs : stopwatch.seconds() >= budget.seconds) return;
  }
}

Latency summarize(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  const auto percentile = [&](size_t percent) { return times[(times.size() * percent + 99) / 100 - 1]; };
  return {.runs = times.size(),
          .min = times.front(),
          .p50 = percentile(50),
          .p90 = percentile(90),
          .p99 = percentile(99),
          .max = times.back(),
          .mean = std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size())};
}

}  // namespace

Latency time_runs(mindspore::Model& model, const Budget& budget) {
  std::vector<double> times;
  repeat(budget, kMaxRuns, [&] {
    const Stopwatch stopwatch;
    check(model.Predict());
    times.push_back(stopwatch.seconds() * 1e3);
  });
  return summarize(std::move(times));
}

std::vector<StepTiming> time_steps(mindspore::Model& model, const Budget& budget) {
  std::vector<StepProfile> steps;
  std::vector<std::vector<double>> times;
  repeat(budget, kMaxProfiledRuns, [&] {
    steps.clear();
    check(Profile(model, &steps));
    if (times.size() != steps.size())
      times.assign(steps.size(), {});  // The first run, or one that took another branch.
    for (size_t i = 0; i < steps.size(); ++i) times[i].push_back(steps[i].seconds * 1e3);
  });
  std::vector<StepTiming> timings;
  timings.reserve(steps.size());
  for (size_t i = 0; i < steps.size(); ++i) {
    timings.push_back({steps[i].kernel, steps[i].node, steps[i].flops, summarize(std::move(times[i]))});
  }
  return timings;
}

double gflops_per_second(double flops, const Latency& latency) {
  return latency.p50 > 0 ? flops / (latency.p50 * 1e6) : 0;
}

}  // namespace sporeling::cli
