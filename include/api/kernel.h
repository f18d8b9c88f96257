#pragma once

#include <vector>

#include "include/api/context.h"
#include "include/api/kernel_api.h"
#include "include/schema/model_generated.h"

namespace mindspore::kernel {

/// What custom kernels and those of delegates derive from. The primitive is a `.ms` node's, whatever the model's
/// format, and may be null.
class MS_API Kernel : public IKernel<schema::Primitive> {
 public:
  Kernel() = default;
  Kernel(const std::vector<MSTensor>& inputs, const std::vector<MSTensor>& outputs, const schema::Primitive* primitive,
         const Context* ctx);

  /// Asks the `KernelInterface` that is registered for the primitive. `kLiteNotSupport` if there is none.
  int InferShape() override;

  virtual schema::PrimitiveType type() const { return type_; }
  virtual schema::QuantType quant_type() const { return quant_type_; }

 protected:
  /// Sets the type from the primitive.
  void Initialize();

  schema::PrimitiveType type_ = schema::PrimitiveType_NONE;
  schema::QuantType quant_type_ = schema::QuantType_QUANT_NONE;
};

}  // namespace mindspore::kernel
