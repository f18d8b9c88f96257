// ModelParallelRunner has no C API, so this gives the benchmark one. Each caller has tensors of its own.

#include <cstring>

#include "include/api/model_parallel_runner.h"

namespace {

struct Caller {
  mindspore::ModelParallelRunner runner;
  std::vector<mindspore::MSTensor> inputs;
  std::vector<mindspore::MSTensor> outputs;
};

}  // namespace

extern "C" {

/// Null on failure. Its workers have one thread each, and last as long as the process.
MS_API void* open_runner(const char* path, int workers) {
  const auto context = std::make_shared<mindspore::Context>();
  context->SetThreadNum(1);
  context->MutableDeviceInfo().push_back(std::make_shared<mindspore::CPUDeviceInfo>());
  const auto config = std::make_shared<mindspore::RunnerConfig>();
  config->SetContext(context);
  config->SetWorkersNum(workers);
  mindspore::ModelParallelRunner runner;
  return runner.Init(path, config) ? new mindspore::ModelParallelRunner(runner) : nullptr;
}

/// Borrows the inputs, which have the model's own shapes.
MS_API void* add_caller(void* runner, void** inputs) {
  auto* caller = new Caller{*static_cast<mindspore::ModelParallelRunner*>(runner), {}, {}};
  caller->inputs = caller->runner.GetInputs();
  for (mindspore::MSTensor& input : caller->inputs) input.SetData(*inputs++, false);
  return caller;
}

MS_API bool predict(void* handle) {
  Caller& caller = *static_cast<Caller*>(handle);
  return caller.runner.Predict(caller.inputs, &caller.outputs).IsOk();
}

MS_API void copy_output(void* handle, size_t index, void* destination) {
  const mindspore::MSTensor& output = static_cast<Caller*>(handle)->outputs.at(index);
  std::memcpy(destination, output.Data().get(), output.DataSize());
}
}
