#include "parallel.h"

#include <future>

#include "../stopwatch.h"
#include "../text.h"
#include "include/api/model_parallel_runner.h"

namespace sporeling::cli {

double time_parallel_calls(const std::string& path, const EngineOptions& engine, const ParallelLoad& load,
                           const std::vector<mindspore::MSTensor>& inputs) {
  if (engine.key.len > 0) fail("--enableParallelPredict cannot open an encrypted model");
  const auto config = std::make_shared<mindspore::RunnerConfig>();
  config->SetContext(context_for(engine));
  config->SetWorkersNum(load.workers);
  config->SetConfigPath(engine.config);
  mindspore::ModelParallelRunner runner;
  check(runner.Init(path, config));

  const auto serve = [&](int calls) {
    const auto call = [&] {
      std::vector<mindspore::MSTensor> outputs;
      for (int i = 0; i < calls; ++i) check(runner.Predict(inputs, &outputs));
    };
    std::vector<std::future<void>> callers(load.callers);
    for (std::future<void>& caller : callers) caller = std::async(std::launch::async, call);
    for (std::future<void>& caller : callers) caller.get();
  };
  serve(1);
  const Stopwatch stopwatch;
  serve(load.calls_each);
  return stopwatch.seconds();
}

}  // namespace sporeling::cli
