#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "include/api/kernel.h"

namespace mindspore::registry {

/// What a kernel is registered under.
struct KernelDesc {
  DataType data_type;  ///< Of the node's first input, or of its first output if it has none.
  int type;            ///< A `schema::PrimitiveType`.
  std::string arch;    ///< What `DeviceInfoContext::SetProviderDevice` is given.
  std::string provider;
};

/// May be called again for one node, where several workers run it at once.
using CreateKernel = std::function<std::shared_ptr<kernel::Kernel>(
    const std::vector<MSTensor>& inputs, const std::vector<MSTensor>& outputs, const schema::Primitive* primitive,
    const Context* ctx)>;

/// The process's kernels, for the models that are built from now on. The latest registration wins.
class MS_API RegisterKernel {
 public:
  /// Replaces a built-in operator, in models whose context has a device with this provider.
  static Status RegKernel(const std::string& arch, const std::string& provider, DataType data_type, int type,
                          const CreateKernel& creator);
  /// Serves the `Custom` nodes of `.ms` that have this type, and the ONNX nodes of this name in any domain that is not
  /// built in. The context's providers come first, and then any other.
  static Status RegCustomKernel(const std::string& arch, const std::string& provider, DataType data_type,
                                const std::string& type, const CreateKernel& creator);
  /// Empty if there is none. An empty `arch` matches any, as does an empty `provider` for a custom primitive;
  /// `desc->arch` is then set.
  static CreateKernel GetCreator(const schema::Primitive* primitive, KernelDesc* desc);
};

/// Registers a kernel when it is constructed.
class KernelReg {
 public:
  KernelReg(const std::string& arch, const std::string& provider, DataType data_type, int op_type,
            const CreateKernel& creator) {
    RegisterKernel::RegKernel(arch, provider, data_type, op_type, creator);
  }
  KernelReg(const std::string& arch, const std::string& provider, DataType data_type, const std::string& op_type,
            const CreateKernel& creator) {
    RegisterKernel::RegCustomKernel(arch, provider, data_type, op_type, creator);
  }
};

}  // namespace mindspore::registry

/// For namespace scope. `arch` and `provider` are bare words, and `data_type` and `op_type` unqualified names.
#define REGISTER_KERNEL(arch, provider, data_type, op_type, creator)                                \
  static const mindspore::registry::KernelReg kernel_##arch##_##provider##_##data_type##_##op_type( \
      #arch, #provider, data_type, op_type, creator);

/// The same, where `op_type` is a bare word too.
#define REGISTER_CUSTOM_KERNEL(arch, provider, data_type, op_type, creator)                                \
  static const mindspore::registry::KernelReg custom_kernel_##arch##_##provider##_##data_type##_##op_type( \
      #arch, #provider, data_type, #op_type, creator);
