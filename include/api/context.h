#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "include/api/types.h"

namespace mindspore {

enum DeviceType {
  kCPU = 0,
  kGPU = 1,
  kKirinNPU = 2,
  kAscend = 3,
  kAscend910 = 4,
  kAscend310 = 5,
  kCustomDevice = 6,
  kAllDevice = 7,
  kInvalidDeviceType = 100,
};

enum DelegateMode { kNoDelegate = 0, kCoreML = 1, kNNAPI = 2 };

class AbstractDelegate;
class Delegate;
class DeviceInfoContext;

/// How a model is to run. Copies share their settings.
///
/// `Model::Build` checks and reads them once, and writes back the defaults that it chose: the thread counts, and an
/// allocator for the device.
class MS_API Context {
 public:
  Context();
  Context(const Context&) = default;
  Context& operator=(const Context&) = default;
  ~Context() = default;

  /// 0, the default, means one thread for each physical core that the process may use. At most 256 are used.
  void SetThreadNum(int32_t thread_num);
  int32_t GetThreadNum() const;

  /// 0 runs anywhere, 1 on the fastest cores and 2 on the slowest. Where all cores are alike, so are the three.
  void SetThreadAffinity(int mode);
  int GetThreadAffinityMode() const;
  /// Runs on these CPUs, whatever the mode is.
  void SetThreadAffinity(const std::vector<int>& core_list);
  std::vector<int32_t> GetThreadAffinityCoreList() const;

  /// These permit what the engine does not need: all its threads work on one node at a time, and every model computes
  /// in its file's own types. Building brings the number to between 1 and the thread count.
  void SetInterOpParallelNum(int32_t parallel_num);
  int32_t GetInterOpParallelNum() const;
  void SetEnableParallel(bool is_parallel);
  bool GetEnableParallel() const;
  void SetMultiModalHW(bool float_mode);
  bool GetMultiModalHW() const;

  /// Is offered the nodes of each model that is built from now on. The two pairs are one setting.
  void SetDelegate(const std::shared_ptr<Delegate>& delegate);
  std::shared_ptr<Delegate> GetDelegate() const;
  void set_delegate(const std::shared_ptr<AbstractDelegate>& delegate);
  std::shared_ptr<AbstractDelegate> get_delegate() const;

  /// Neither of these exists here, so a model runs on the devices below.
  void SetBuiltInDelegate(DelegateMode mode);
  DelegateMode GetBuiltInDelegate() const;

  /// One to three devices, in order of preference. A model runs on the first that this machine can offer.
  std::vector<std::shared_ptr<DeviceInfoContext>>& MutableDeviceInfo();

 private:
  struct Data;

  std::shared_ptr<Data> data_;
};

/// The settings of one device. Copies share them.
class MS_API DeviceInfoContext : public std::enable_shared_from_this<DeviceInfoContext> {
 public:
  struct Data;

  DeviceInfoContext();
  virtual ~DeviceInfoContext();

  virtual enum DeviceType GetDeviceType() const = 0;

  /// This as a `T`; null if it is another kind of device, or if no `shared_ptr` holds it.
  template <class T>
  std::shared_ptr<T> Cast() {
    static_assert(std::is_base_of<DeviceInfoContext, T>::value, "T must be a kind of device info");
    return T().GetDeviceType() == GetDeviceType() ? std::static_pointer_cast<T>(weak_from_this().lock()) : nullptr;
  }

  /// Whose kernels to prefer. The built-in ones run whatever that provider lacks.
  void SetProvider(const std::string& provider);
  std::string GetProvider() const;
  void SetProviderDevice(const std::string& device);
  std::string GetProviderDevice() const;

  void SetAllocator(const std::shared_ptr<Allocator>& allocator);
  std::shared_ptr<Allocator> GetAllocator() const;

 protected:
  std::shared_ptr<Data> data_;
};

/// Leaves the choice of device to the library.
class MS_API AutoDeviceInfo : public DeviceInfoContext {
 public:
  enum DeviceType GetDeviceType() const override;
};

class MS_API CPUDeviceInfo : public DeviceInfoContext {
 public:
  enum DeviceType GetDeviceType() const override;

  /// Permits 16-bit arithmetic in the models built from now on, and does not demand it. On a CPU with AVX512-BF16,
  /// convolutions and matrix products may then round their operands to bfloat16, and sum in float32. Off by default.
  void SetEnableFP16(bool is_fp16);
  bool GetEnableFP16() const;
};

/// An OpenCL device. Listed ahead of the CPU, it is passed over unless it is a real GPU. Alone, it may be any OpenCL
/// device, and without one a model fails to build.
class MS_API GPUDeviceInfo : public DeviceInfoContext {
 public:
  enum DeviceType GetDeviceType() const override;

  /// A position in the list that `sporeling::ListGpuDevices` gives.
  void SetDeviceID(uint32_t device_id);
  uint32_t GetDeviceID() const;
  /// Keeps weights and activations as float16, as does the precision mode "preferred_fp16".
  void SetEnableFP16(bool is_fp16);
  bool GetEnableFP16() const;
  void SetPrecisionMode(const std::string& precision_mode);
  std::string GetPrecisionMode() const;
  /// A process works alone: it is rank 0 in a group of 1.
  int GetRankID() const;
  int GetGroupSize() const;
};

// Models do not run on the devices below. They hold their settings, so that a program which lists one ahead of the CPU
// compiles and falls back to the CPU.

class MS_API KirinNPUDeviceInfo : public DeviceInfoContext {
 public:
  enum DeviceType GetDeviceType() const override;

  void SetEnableFP16(bool is_fp16);
  bool GetEnableFP16() const;
  /// From 1, the most frugal, to 4, the fastest. The default is 3.
  void SetFrequency(int frequency);
  int GetFrequency() const;
};

class MS_API AscendDeviceInfo : public DeviceInfoContext {
 public:
  enum DeviceType GetDeviceType() const override;

  void SetDeviceID(uint32_t device_id);
  uint32_t GetDeviceID() const;
  void SetInsertOpConfigPath(const std::string& cfg_path);
  std::string GetInsertOpConfigPath() const;
  void SetInputFormat(const std::string& format);
  std::string GetInputFormat() const;
  void SetInputShape(const std::string& shape);
  std::string GetInputShape() const;
  void SetInputShapeMap(const std::map<int, std::vector<int>>& shape);
  std::map<int, std::vector<int>> GetInputShapeMap() const;
  void SetDynamicBatchSize(const std::vector<size_t>& dynamic_batch_size);
  /// The sizes, with commas between them.
  std::string GetDynamicBatchSize() const;
  void SetDynamicImageSize(const std::string& dynamic_image_size);
  std::string GetDynamicImageSize() const;
  void SetOutputType(enum DataType output_type);
  enum DataType GetOutputType() const;
  void SetPrecisionMode(const std::string& precision_mode);
  std::string GetPrecisionMode() const;
  void SetOpSelectImplMode(const std::string& op_select_impl_mode);
  std::string GetOpSelectImplMode() const;
  void SetFusionSwitchConfigPath(const std::string& cfg_path);
  std::string GetFusionSwitchConfigPath() const;
  void SetBufferOptimizeMode(const std::string& buffer_optimize_mode);
  std::string GetBufferOptimizeMode() const;
};

using Ascend310DeviceInfo = AscendDeviceInfo;
using Ascend910DeviceInfo = AscendDeviceInfo;

}  // namespace mindspore
