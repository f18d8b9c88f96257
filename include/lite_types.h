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
enum ModelType { MT_TRAIN, MT_INFERENCE };
enum QuantizationType { QT_DEFAULT, QT_NONE, QT_WEIGHT };
enum FormatType { FT_FLATBUFFERS, FT_PROTOBUF };

enum DeviceType { DT_CPU, DT_GPU, DT_NPU, DT_ASCEND };

}  // namespace lite
}  // namespace mindspore
