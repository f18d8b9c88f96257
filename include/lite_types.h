#pragma once

#include <memory>

namespace mindspore {

class Allocator;
class Delegate;
using AllocatorPtr = std::shared_ptr<Allocator>;
using DelegatePtr = std::shared_ptr<Delegate>;

namespace lite {

/// `HIGHER_CPU` keeps to the fastest cores. The other two run anywhere.
enum CpuBindMode { NO_BIND, HIGHER_CPU, MID_CPU };
enum DeviceType { DT_CPU, DT_GPU, DT_NPU, DT_ASCEND };

}  // namespace lite
}  // namespace mindspore
