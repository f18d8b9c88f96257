#include <utility>

#include "api/locks.h"
#include "include/api/context.h"

namespace mindspore {

/// The settings of every kind of device.
struct __attribute__((visibility("hidden"))) DeviceInfoContext::Data {
  std::string provider;
  std::string provider_device;
  std::shared_ptr<Allocator> allocator;  ///< Needs the bookkeeping lock, since building writes it back.
  bool allows_fp16 = false;
  uint32_t device_id = 0;
  std::string precision_mode;
  int frequency = 3;

  std::string insert_op_config_path;
  std::string input_format;
  std::string input_shape;
  std::map<int, std::vector<int>> input_shape_map;
  std::string dynamic_batch_size;
  std::string dynamic_image_size;
  DataType output_type = DataType::kTypeUnknown;
  std::string op_select_impl_mode;
  std::string fusion_switch_config_path;
  std::string buffer_optimize_mode;
};

DeviceInfoContext::DeviceInfoContext() : data_(std::make_shared<Data>()) {}
DeviceInfoContext::~DeviceInfoContext() = default;

void DeviceInfoContext::SetProvider(const std::string& provider) { data_->provider = provider; }
std::string DeviceInfoContext::GetProvider() const { return data_->provider; }
void DeviceInfoContext::SetProviderDevice(const std::string& device) { data_->provider_device = device; }
std::string DeviceInfoContext::GetProviderDevice() const { return data_->provider_device; }

void DeviceInfoContext::SetAllocator(const std::shared_ptr<Allocator>& allocator) {
  std::shared_ptr<Allocator> previous;  // Destroyed after the lock.
  const auto lock = sporeling::api::lock_bookkeeping();
  previous = std::exchange(data_->allocator, allocator);
}

std::shared_ptr<Allocator> DeviceInfoContext::GetAllocator() const {
  const auto lock = sporeling::api::lock_bookkeeping();
  return data_->allocator;
}

DeviceType AutoDeviceInfo::GetDeviceType() const { return kAllDevice; }

DeviceType CPUDeviceInfo::GetDeviceType() const { return kCPU; }
void CPUDeviceInfo::SetEnableFP16(bool is_fp16) { data_->allows_fp16 = is_fp16; }
bool CPUDeviceInfo::GetEnableFP16() const { return data_->allows_fp16; }

DeviceType GPUDeviceInfo::GetDeviceType() const { return kGPU; }
void GPUDeviceInfo::SetDeviceID(uint32_t device_id) { data_->device_id = device_id; }
uint32_t GPUDeviceInfo::GetDeviceID() const { return data_->device_id; }
void GPUDeviceInfo::SetEnableFP16(bool is_fp16) { data_->allows_fp16 = is_fp16; }
bool GPUDeviceInfo::GetEnableFP16() const { return data_->allows_fp16; }
void GPUDeviceInfo::SetPrecisionMode(const std::string& precision_mode) { data_->precision_mode = precision_mode; }
std::string GPUDeviceInfo::GetPrecisionMode() const { return data_->precision_mode; }
int GPUDeviceInfo::GetRankID() const { return 0; }
int GPUDeviceInfo::GetGroupSize() const { return 1; }

DeviceType KirinNPUDeviceInfo::GetDeviceType() const { return kKirinNPU; }
void KirinNPUDeviceInfo::SetEnableFP16(bool is_fp16) { data_->allows_fp16 = is_fp16; }
bool KirinNPUDeviceInfo::GetEnableFP16() const { return data_->allows_fp16; }
void KirinNPUDeviceInfo::SetFrequency(int frequency) { data_->frequency = frequency; }
int KirinNPUDeviceInfo::GetFrequency() const { return data_->frequency; }

DeviceType AscendDeviceInfo::GetDeviceType() const { return kAscend; }
void AscendDeviceInfo::SetDeviceID(uint32_t device_id) { data_->device_id = device_id; }
uint32_t AscendDeviceInfo::GetDeviceID() const { return data_->device_id; }
void AscendDeviceInfo::SetInsertOpConfigPath(const std::string& cfg_path) { data_->insert_op_config_path = cfg_path; }
std::string AscendDeviceInfo::GetInsertOpConfigPath() const { return data_->insert_op_config_path; }
void AscendDeviceInfo::SetInputFormat(const std::string& format) { data_->input_format = format; }
std::string AscendDeviceInfo::GetInputFormat() const { return data_->input_format; }
void AscendDeviceInfo::SetInputShape(const std::string& shape) { data_->input_shape = shape; }
std::string AscendDeviceInfo::GetInputShape() const { return data_->input_shape; }
void AscendDeviceInfo::SetInputShapeMap(const std::map<int, std::vector<int>>& shape) {
  data_->input_shape_map = shape;
}
std::map<int, std::vector<int>> AscendDeviceInfo::GetInputShapeMap() const { return data_->input_shape_map; }
void AscendDeviceInfo::SetDynamicBatchSize(const std::vector<size_t>& dynamic_batch_size) {
  std::string sizes;
  for (const size_t size : dynamic_batch_size) sizes += (sizes.empty() ? "" : ",") + std::to_string(size);
  data_->dynamic_batch_size = std::move(sizes);
}
std::string AscendDeviceInfo::GetDynamicBatchSize() const { return data_->dynamic_batch_size; }
void AscendDeviceInfo::SetDynamicImageSize(const std::string& dynamic_image_size) {
  data_->dynamic_image_size = dynamic_image_size;
}
std::string AscendDeviceInfo::GetDynamicImageSize() const { return data_->dynamic_image_size; }
void AscendDeviceInfo::SetOutputType(DataType output_type) { data_->output_type = output_type; }
DataType AscendDeviceInfo::GetOutputType() const { return data_->output_type; }
void AscendDeviceInfo::SetPrecisionMode(const std::string& precision_mode) { data_->precision_mode = precision_mode; }
std::string AscendDeviceInfo::GetPrecisionMode() const { return data_->precision_mode; }
void AscendDeviceInfo::SetOpSelectImplMode(const std::string& op_select_impl_mode) {
  data_->op_select_impl_mode = op_select_impl_mode;
}
std::string AscendDeviceInfo::GetOpSelectImplMode() const { return data_->op_select_impl_mode; }
void AscendDeviceInfo::SetFusionSwitchConfigPath(const std::string& cfg_path) {
  data_->fusion_switch_config_path = cfg_path;
}
std::string AscendDeviceInfo::GetFusionSwitchConfigPath() const { return data_->fusion_switch_config_path; }
void AscendDeviceInfo::SetBufferOptimizeMode(const std::string& buffer_optimize_mode) {
  data_->buffer_optimize_mode = buffer_optimize_mode;
}
std::string AscendDeviceInfo::GetBufferOptimizeMode() const { return data_->buffer_optimize_mode; }

}  // namespace mindspore
