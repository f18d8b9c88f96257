// What the public base classes of kernels and delegates do not define themselves.

#include "api/extend/registry.h"
#include "include/api/delegate.h"

namespace mindspore {

kernel::Kernel::Kernel(const std::vector<MSTensor>& inputs, const std::vector<MSTensor>& outputs,
                       const schema::Primitive* primitive, const Context* ctx)
    : IKernel(inputs, outputs, primitive, ctx) {
  Initialize();
}

void kernel::Kernel::Initialize() {
  if (primitive_ != nullptr) type_ = primitive_->value_type();
}

int kernel::Kernel::InferShape() {
  const auto rule = sporeling::api::find_interface(sporeling::api::providers_of(context_), primitive_);
  return static_cast<int>(rule ? rule->Infer(&inputs_, &outputs_, primitive_, this).StatusCode() : kLiteNotSupport);
}

CoreMLDelegate::CoreMLDelegate() = default;
Status CoreMLDelegate::Init() { return {kLiteNotSupport, "CoreML is not available"}; }
Status CoreMLDelegate::Build(LiteDelegateGraph* /*model*/) { return Init(); }

}  // namespace mindspore
