#include "include/api/context.h"

#include <atomic>

namespace mindspore {

struct __attribute__((visibility("hidden"))) Context::Data {
  // Building writes these two back, and several threads may build with one context.
  std::atomic<int32_t> threads = 0;
  std::atomic<int32_t> inter_op_threads = 0;
  int affinity_mode = 0;
  std::vector<int32_t> cores;
  bool is_parallel = false;
  bool is_multi_modal = false;
  std::shared_ptr<AbstractDelegate> delegate;
  DelegateMode built_in_delegate = kNoDelegate;
  std::vector<std::shared_ptr<DeviceInfoContext>> devices;
};

Context::Context() : data_(std::make_shared<Data>()) {}

void Context::SetThreadNum(int32_t thread_num) { data_->threads = thread_num; }
int32_t Context::GetThreadNum() const { return data_->threads; }

void Context::SetThreadAffinity(int mode) { data_->affinity_mode = mode; }
int Context::GetThreadAffinityMode() const { return data_->affinity_mode; }
void Context::SetThreadAffinity(const std::vector<int>& core_list) { data_->cores = core_list; }
std::vector<int32_t> Context::GetThreadAffinityCoreList() const { return data_->cores; }

void Context::SetInterOpParallelNum(int32_t parallel_num) { data_->inter_op_threads = parallel_num; }
int32_t Context::GetInterOpParallelNum() const { return data_->inter_op_threads; }
void Context::SetEnableParallel(bool is_parallel) { data_->is_parallel = is_parallel; }
bool Context::GetEnableParallel() const { return data_->is_parallel; }
void Context::SetMultiModalHW(bool float_mode) { data_->is_multi_modal = float_mode; }
bool Context::GetMultiModalHW() const { return data_->is_multi_modal; }

void Context::set_delegate(const std::shared_ptr<AbstractDelegate>& delegate) { data_->delegate = delegate; }
std::shared_ptr<AbstractDelegate> Context::get_delegate() const { return data_->delegate; }

void Context::SetBuiltInDelegate(DelegateMode mode) { data_->built_in_delegate = mode; }
DelegateMode Context::GetBuiltInDelegate() const { return data_->built_in_delegate; }

std::vector<std::shared_ptr<DeviceInfoContext>>& Context::MutableDeviceInfo() { return data_->devices; }

}  // namespace mindspore
