#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "include/api/context.h"
#include "include/api/status.h"

namespace mindspore {

/// The settings of a `ModelParallelRunner`, which reads them once. Copies share them.
class MS_API RunnerConfig {
 public:
  struct Data;

  RunnerConfig();
  ~RunnerConfig();

  /// How many calls run at once, up to 1024. With 0, the default, as many as there are cores for.
  void SetWorkersNum(int32_t workers_num);
  int32_t GetWorkersNum() const;

  /// Its thread count is each worker's. With 0, or with no context, the workers divide the cores among them.
  void SetContext(const std::shared_ptr<Context>& context);
  std::shared_ptr<Context> GetContext() const;

  /// Sets one section, as `Model::UpdateConfig` would. `queue_size` in the section "runner" is how many callers may
  /// wait for a worker; the default is 1024. `signature` there is as `sporeling::ChooseSignature`.
  void SetConfigInfo(const std::string& section, const std::map<std::string, std::string>& config);
  std::map<std::string, std::map<std::string, std::string>> GetConfigInfo() const;

  /// An INI file of further settings. Those from `SetConfigInfo` win.
  void SetConfigPath(const std::string& config_path);
  std::string GetConfigPath() const;

 private:
  std::shared_ptr<Data> data_;
};

class ModelParallelRunnerImpl;

/// One model for any number of threads. Its workers share the weights, and each call runs on the caller's own thread.
///
/// Copies refer to the same runner. Destroying it waits for nothing: the calls that have begun finish as usual.
class MS_API ModelParallelRunner {
 public:
  ModelParallelRunner();
  ~ModelParallelRunner();

  /// Loads a model of any format, and fails as `Model::Build` does.
  Status Init(const std::string& model_path, const std::shared_ptr<RunnerConfig>& runner_config = nullptr);
  Status Init(const void* model_data, size_t data_size, const std::shared_ptr<RunnerConfig>& runner_config = nullptr);

  /// New tensors with the model's names, types and shapes, and no data. None before `Init`.
  std::vector<MSTensor> GetInputs();
  std::vector<MSTensor> GetOutputs();

  /// Runs the model at the shapes of `inputs`. Callers wait their turn for a worker, and get `kLiteServiceDeny` if the
  /// queue is full.
  ///
  /// An empty `outputs` receives new tensors. Otherwise it needs a tensor for each output, which takes that output's
  /// type and shape and is written in place. Memory that the caller gave it must be large enough, as its shape tells.
  Status Predict(const std::vector<MSTensor>& inputs, std::vector<MSTensor>* outputs,
                 const MSKernelCallBack& before = nullptr, const MSKernelCallBack& after = nullptr);

 private:
  friend class ModelParallelRunnerImpl;
  std::shared_ptr<ModelParallelRunnerImpl> model_parallel_runner_impl_;
};

}  // namespace mindspore
