#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "include/api/model.h"
#include "include/sporeling/inspect.h"

namespace sporeling::cli {

constexpr size_t kMaxRuns = 1'000'000;

/// How long to measure. There is always at least one run.
struct Budget {
  size_t runs = 0;  ///< With 0, `seconds` decides.
  double seconds = 2;
};

/// Times are in milliseconds. Each percentile is a time that was measured: the one of nearest rank.
struct Latency {
  size_t runs = 0;
  double min = 0;
  double p50 = 0;
  double p90 = 0;
  double p99 = 0;
  double max = 0;
  double mean = 0;
};

struct StepTiming {
  std::string kernel;
  std::string node;
  double flops = 0;
  Latency latency;
};

/// Gathers the profiles of several runs.
class ProfiledRuns {
 public:
  void add(std::vector<StepProfile> steps);
  std::vector<StepTiming> timings() const;

 private:
  std::vector<StepProfile> steps_;
  std::vector<std::vector<double>> times_;
};

std::string step_table(const std::vector<StepTiming>& steps);

Latency time_calls(const Budget& budget, const std::function<void()>& call);

/// These run the model on its own input tensors.
Latency time_runs(mindspore::Model& model, const Budget& budget);
std::vector<StepTiming> time_steps(mindspore::Model& model, const Budget& budget);

/// At the median time; 0 if that is too short for the clock.
double gflops_per_second(double flops, const Latency& latency);

}  // namespace sporeling::cli
