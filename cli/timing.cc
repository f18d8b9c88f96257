#include "timing.h"

#include <algorithm>
#include <numeric>

#include "include/sporeling/inspect.h"
#include "loaded_model.h"
#include "stopwatch.h"
#include "table.h"
#include "text.h"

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

/// Empty unless the model is quantized.
std::string quantized_shares(const std::vector<StepTiming>& steps, double total) {
  double integers = 0;
  double conversions = 0;
  for (const StepTiming& step : steps) {
    if (step.kernel.starts_with("int8 ")) integers += step.latency.p50;
    if (step.kernel.starts_with("quantize") || step.kernel.starts_with("dequantize")) conversions += step.latency.p50;
  }
  if (integers + conversions == 0) return "";
  return text("Steps in integers take {:.1f}%, and conversions to and from them {:.1f}%.\n", 100 * integers / total,
              100 * conversions / total);
}

}  // namespace

Latency time_calls(const Budget& budget, const std::function<void()>& call) {
  std::vector<double> times;
  repeat(budget, kMaxRuns, [&] {
    const Stopwatch stopwatch;
    call();
    times.push_back(stopwatch.seconds() * 1e3);
  });
  return summarize(std::move(times));
}

Latency time_runs(mindspore::Model& model, const Budget& budget) {
  return time_calls(budget, [&] { check(model.Predict()); });
}

void ProfiledRuns::add(std::vector<StepProfile> steps) {
  steps_ = std::move(steps);
  if (times_.size() != steps_.size())
    times_.assign(steps_.size(), {});  // The first run, or one that took another branch.
  for (size_t i = 0; i < steps_.size() && times_[i].size() < kMaxProfiledRuns; ++i)
    times_[i].push_back(steps_[i].seconds * 1e3);
}

std::vector<StepTiming> ProfiledRuns::timings() const {
  std::vector<StepTiming> timings;
  timings.reserve(steps_.size());
  for (size_t i = 0; i < steps_.size(); ++i)
    timings.push_back({steps_[i].kernel, steps_[i].node, steps_[i].flops, summarize(times_[i])});
  return timings;
}

std::vector<StepTiming> time_steps(mindspore::Model& model, const Budget& budget) {
  ProfiledRuns runs;
  repeat(budget, kMaxProfiledRuns, [&] {
    std::vector<StepProfile> steps;
    check(Profile(model, &steps));
    runs.add(std::move(steps));
  });
  return runs.timings();
}

std::string step_table(const std::vector<StepTiming>& steps) {
  double total = 0;
  for (const StepTiming& step : steps) total += step.latency.p50;
  std::vector<Row> rows = {{"Step", "Median ms", "Best ms", "Share", "GFLOP/s", "Kernel", "Node"}};
  for (const StepTiming& step : steps) {
    const Latency& latency = step.latency;
    rows.push_back({text("{}", rows.size() - 1), text("{:.4f}", latency.p50), text("{:.4f}", latency.min),
                    text("{:.1f}%", total > 0 ? 100 * latency.p50 / total : 0),
                    step.flops > 0 ? text("{:.1f}", gflops_per_second(step.flops, latency)) : "", step.kernel,
                    step.node});
  }
  rows.push_back({"Sum", text("{:.4f}", total)});
  return table(std::move(rows), ">>>>><<") + quantized_shares(steps, total);
}

double gflops_per_second(double flops, const Latency& latency) {
  return latency.p50 > 0 ? flops / (latency.p50 * 1e6) : 0;
}

}  // namespace sporeling::cli
