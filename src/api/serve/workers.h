#pragma once

#include <deque>

#include "api/built_model.h"
#include "api/serve/queue.h"
#include "include/api/model_parallel_runner.h"

namespace sporeling::api {

/// Instances of one program, which any number of threads may call.
class Workers {
 public:
  /// Refuses before `Init`.
  static std::shared_ptr<Workers> of(const mindspore::ModelParallelRunner& runner);

  Workers(const Loaded& loaded, const Settings& settings, size_t count, size_t most_waiting);

  /// New tensors, as the model's were before any resize.
  std::vector<mindspore::MSTensor> inputs() const;
  std::vector<mindspore::MSTensor> outputs() const;

  void predict(const std::vector<mindspore::MSTensor>& inputs, std::vector<mindspore::MSTensor>* outputs,
               const mindspore::MSKernelCallBack& before, const mindspore::MSKernelCallBack& after,
               const Interrupts& interrupts);
  void release_memory();

 private:
  void fit(BuiltModel& model, const std::vector<mindspore::MSTensor>& inputs) const;

  std::deque<BuiltModel> models_;
  std::vector<mindspore::MSTensor> inputs_;
  std::vector<mindspore::MSTensor> outputs_;
  Queue queue_;
};

}  // namespace sporeling::api
