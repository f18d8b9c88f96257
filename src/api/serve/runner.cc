#include <charconv>

#include "api/failure.h"
#include "api/serve/workers.h"

namespace mindspore {

using sporeling::api::refuse;
using sporeling::api::Source;
using sporeling::api::status_of;
using sporeling::api::value_of;
using sporeling::api::Workers;

struct __attribute__((visibility("hidden"))) RunnerConfig::Data {
  int32_t workers = 0;
  std::shared_ptr<Context> context;
  sporeling::Config config;
  std::string config_path;
};

class ModelParallelRunnerImpl {
 public:
  static const std::shared_ptr<ModelParallelRunnerImpl>& of(const ModelParallelRunner& runner) {
    return runner.model_parallel_runner_impl_;
  }

  std::shared_ptr<Workers> workers() {
    const std::lock_guard lock(mutex_);
    if (!workers_) refuse(kLiteNullptr, "the runner has not been initialised");
    return workers_;
  }

  void init(const std::function<Source(const sporeling::Config&)>& open, const RunnerConfig& given) {
    require_new();
    sporeling::Config config = config_of(given);
    const size_t most_waiting = queue_size(config);
    int count = given.GetWorkersNum();
    if (count < 0 || count > kMostWorkers)
      refuse(kLiteParamInvalid, "the number of workers is ", count, ", and must be from 0 to ", kMostWorkers);

    Context context = given.GetContext() ? *given.GetContext() : Context();
    if (!given.GetContext()) context.MutableDeviceInfo().push_back(std::make_shared<CPUDeviceInfo>());
    sporeling::api::Settings settings(context);
    const int cores = settings.cores();
    if (count == 0) count = std::max(cores / std::max(context.GetThreadNum(), 1), 1);
    if (context.GetThreadNum() == 0) settings.set_threads(std::max(cores / count, 1));

    Source source = open(config);
    source.options.signature = config["runner"]["signature"];
    const sporeling::api::Loaded loaded = load(source, settings, config);
    const auto made = std::make_shared<Workers>(loaded, settings, count, most_waiting);
    const std::lock_guard lock(mutex_);
    require_new();
    workers_ = made;
  }

 private:
  static constexpr int kMostWorkers = 1024;
  static constexpr size_t kUsualQueueSize = 1024;

  void require_new() {
    const std::lock_guard lock(mutex_);
    if (workers_) refuse(kLiteModelRebuild, "the runner is initialised already");
  }

  static sporeling::Config config_of(const RunnerConfig& given) {
    sporeling::Config config;
    const Status read =
        given.GetConfigPath().empty() ? Status() : sporeling::ReadConfig(given.GetConfigPath(), &config);
    if (!read) refuse(read.StatusCode(), read.GetErrDescription());
    for (const auto& [section, keys] : given.GetConfigInfo()) {
      for (const auto& [key, value] : keys) config[section][key] = value;
    }
    return config;
  }

  static size_t queue_size(sporeling::Config config) {
    if (!config["runner"].contains("queue_size")) return kUsualQueueSize;
    const std::string& text = config["runner"]["queue_size"];
    size_t size = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
    if (error != std::errc() || *end != 0)
      refuse(kLiteParamInvalid, "queue_size must be a whole number, not '", text, "'");
    return size;
  }

  std::recursive_mutex mutex_;
  std::shared_ptr<Workers> workers_;
};

RunnerConfig::RunnerConfig() : data_(std::make_shared<Data>()) {}
RunnerConfig::~RunnerConfig() = default;

void RunnerConfig::SetWorkersNum(int32_t workers_num) { data_->workers = workers_num; }
int32_t RunnerConfig::GetWorkersNum() const { return data_->workers; }
void RunnerConfig::SetContext(const std::shared_ptr<Context>& context) { data_->context = context; }
std::shared_ptr<Context> RunnerConfig::GetContext() const { return data_->context; }
void RunnerConfig::SetConfigInfo(const std::string& section, const std::map<std::string, std::string>& config) {
  data_->config[section] = config;
}
sporeling::Config RunnerConfig::GetConfigInfo() const { return data_->config; }
void RunnerConfig::SetConfigPath(const std::string& config_path) { data_->config_path = config_path; }
std::string RunnerConfig::GetConfigPath() const { return data_->config_path; }

ModelParallelRunner::ModelParallelRunner() : model_parallel_runner_impl_(std::make_shared<ModelParallelRunnerImpl>()) {}
ModelParallelRunner::~ModelParallelRunner() = default;

Status ModelParallelRunner::Init(const std::string& model_path, const std::shared_ptr<RunnerConfig>& runner_config) {
  const auto open = [&](const sporeling::Config&) { return Source::of_path(model_path); };
  return status_of([&] { model_parallel_runner_impl_->init(open, runner_config ? *runner_config : RunnerConfig()); });
}

Status ModelParallelRunner::Init(const void* model_data, size_t data_size,
                                 const std::shared_ptr<RunnerConfig>& runner_config) {
  const auto open = [&](const sporeling::Config& config) { return Source::of_buffer(model_data, data_size, config); };
  return status_of([&] { model_parallel_runner_impl_->init(open, runner_config ? *runner_config : RunnerConfig()); });
}

std::vector<MSTensor> ModelParallelRunner::GetInputs() {
  return value_of([&] { return Workers::of(*this)->inputs(); });
}

std::vector<MSTensor> ModelParallelRunner::GetOutputs() {
  return value_of([&] { return Workers::of(*this)->outputs(); });
}

Status ModelParallelRunner::Predict(const std::vector<MSTensor>& inputs, std::vector<MSTensor>* outputs,
                                    const MSKernelCallBack& before, const MSKernelCallBack& after) {
  return status_of([&] { Workers::of(*this)->predict(inputs, outputs, before, after, {}); });
}

}  // namespace mindspore

std::shared_ptr<sporeling::api::Workers> sporeling::api::Workers::of(const mindspore::ModelParallelRunner& runner) {
  // A reference of its own lets the runner be destroyed from here on.
  const std::shared_ptr<mindspore::ModelParallelRunnerImpl> own = mindspore::ModelParallelRunnerImpl::of(runner);
  return own->workers();
}
