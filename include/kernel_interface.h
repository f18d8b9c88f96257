#pragma once

#include <vector>

#include "include/api/status.h"
#include "include/api/types.h"
#include "include/schema/model_generated.h"

namespace mindspore::kernel {

class Kernel;

/// The shape rule of a custom operator. Override either form.
class MS_API KernelInterface {
 public:
  virtual ~KernelInterface() = default;

  /// Gives the outputs their types and shapes, or returns `kLiteInferInvalid` if only a run can. Of the inputs, only
  /// the constants have data.
  virtual Status Infer(std::vector<MSTensor>* /*inputs*/, std::vector<MSTensor>* /*outputs*/,
                       const schema::Primitive* /*primitive*/) {
    return kSuccess;
  }
  virtual Status Infer(std::vector<MSTensor>* inputs, std::vector<MSTensor>* outputs,
                       const schema::Primitive* primitive, const Kernel* /*kernel*/) {
    return Infer(inputs, outputs, primitive);
  }
};

}  // namespace mindspore::kernel
