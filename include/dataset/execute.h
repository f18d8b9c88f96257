#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "include/api/status.h"
#include "include/api/types.h"
#include "include/dataset/transforms.h"

namespace mindspore {
namespace dataset {

/// Applies transforms to one sample at a time. Threads may share it. Its n-th call draws from the seed and n alone.
class DATASET_API Execute {
 public:
  explicit Execute(TensorTransform* op, MapTargetDevice device_type = MapTargetDevice::kCpu, uint32_t device_id = 0)
      : Execute(detail::Parsed{}, {detail::Parsed::Of(op)}, device_type, device_id) {}
  explicit Execute(const std::shared_ptr<TensorTransform>& op, MapTargetDevice device_type = MapTargetDevice::kCpu,
                   uint32_t device_id = 0)
      : Execute(op.get(), device_type, device_id) {}
  explicit Execute(const std::reference_wrapper<TensorTransform>& op,
                   MapTargetDevice device_type = MapTargetDevice::kCpu, uint32_t device_id = 0)
      : Execute(&op.get(), device_type, device_id) {}
  explicit Execute(const std::vector<TensorTransform*>& ops, MapTargetDevice device_type = MapTargetDevice::kCpu,
                   uint32_t device_id = 0)
      : Execute(detail::Parsed{}, detail::Parsed::Of(ops), device_type, device_id) {}
  explicit Execute(const std::vector<std::shared_ptr<TensorTransform>>& ops,
                   MapTargetDevice device_type = MapTargetDevice::kCpu, uint32_t device_id = 0)
      : Execute(detail::Parsed{}, detail::Parsed::Of(ops), device_type, device_id) {}
  explicit Execute(const std::vector<std::reference_wrapper<TensorTransform>>& ops,
                   MapTargetDevice device_type = MapTargetDevice::kCpu, uint32_t device_id = 0)
      : Execute(detail::Parsed{}, detail::Parsed::Of(ops), device_type, device_id) {}

  /// The input and the output may be one object. A failure leaves the output as it was.
  Status operator()(const MSTensor& input, MSTensor* output);
  Status operator()(const std::vector<MSTensor>& input_tensor_list, std::vector<MSTensor>* out);

  /// Applies each in turn.
  static Status Run(const std::vector<std::shared_ptr<Execute>>& data_graph, const std::vector<MSTensor>& inputs,
                    std::vector<MSTensor>* outputs);

 private:
  Execute(detail::Parsed, const std::vector<std::shared_ptr<TensorOperation>>& operations, MapTargetDevice device_type,
          uint32_t device_id);

  std::shared_ptr<TensorOperation> operation_;
  uint64_t seed_;
  std::shared_ptr<std::atomic<uint64_t>> calls_;
};

}  // namespace dataset
}  // namespace mindspore
