// Serves a model to four threads, each with a batch size of its own and a deadline.
// Usage: serve MODEL, where the model's one input is float32 and only its first extent is open.

#include <future>
#include <iostream>

#include "include/sporeling/control.h"

namespace {

std::string answer(mindspore::ModelParallelRunner& runner, int64_t batch) {
  std::vector<mindspore::MSTensor> inputs = runner.GetInputs();
  std::vector<int64_t> shape = inputs[0].Shape();
  shape[0] = batch;
  inputs[0].SetShape(shape);
  std::fill_n(static_cast<float*>(inputs[0].MutableData()), inputs[0].ElementNum(), 1.0F);

  sporeling::RunLimits limits;
  limits.deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  std::vector<mindspore::MSTensor> outputs;
  const mindspore::Status status = sporeling::Predict(runner, inputs, &outputs, limits);
  return status ? std::to_string(outputs[0].ElementNum()) + " values" : status.ToString();
}

}  // namespace

int main(int argc, char** argv) {
  const auto config = std::make_shared<mindspore::RunnerConfig>();
  config->SetWorkersNum(2);
  mindspore::ModelParallelRunner runner;
  if (const mindspore::Status status = runner.Init(argc > 1 ? argv[1] : "model.onnx", config); !status) {
    std::cerr << status << '\n';
    return 1;
  }

  std::vector<std::future<std::string>> answers;
  for (int64_t batch = 1; batch <= 4; ++batch)
    answers.push_back(std::async(std::launch::async, answer, std::ref(runner), batch));
  for (std::future<std::string>& each : answers) std::cout << each.get() << '\n';
}
