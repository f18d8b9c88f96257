#pragma once

#include <functional>
#include <memory>
#include <string>

#include "include/kernel_interface.h"

namespace mindspore::registry {

using KernelInterfaceCreator = std::function<std::shared_ptr<kernel::KernelInterface>()>;

/// The process's shape rules, which `Kernel::InferShape` asks. The latest registration wins.
class MS_API RegisterKernelInterface {
 public:
  static Status CustomReg(const std::string& provider, const std::string& op_type,
                          const KernelInterfaceCreator& creator);
  /// For a `schema::PrimitiveType`. A model still takes that node's shapes from the operator's definition.
  static Status Reg(const std::string& provider, int op_type, const KernelInterfaceCreator& creator);
  /// A new one, or null. An empty provider matches any, and without a primitive the kernel's is taken.
  static std::shared_ptr<kernel::KernelInterface> GetKernelInterface(const std::string& provider,
                                                                     const schema::Primitive* primitive,
                                                                     const kernel::Kernel* kernel = nullptr);
};

/// Registers a shape rule when it is constructed.
class KernelInterfaceReg {
 public:
  KernelInterfaceReg(const std::string& provider, int op_type, const KernelInterfaceCreator& creator) {
    RegisterKernelInterface::Reg(provider, op_type, creator);
  }
  KernelInterfaceReg(const std::string& provider, const std::string& op_type, const KernelInterfaceCreator& creator) {
    RegisterKernelInterface::CustomReg(provider, op_type, creator);
  }
};

}  // namespace mindspore::registry

/// For namespace scope. `provider` is a bare word, and `op_type` an unqualified name.
#define REGISTER_KERNEL_INTERFACE(provider, op_type, creator) \
  static const mindspore::registry::KernelInterfaceReg interface_##provider##_##op_type(#provider, op_type, creator);

/// The same, where `op_type` is a bare word too.
#define REGISTER_CUSTOM_KERNEL_INTERFACE(provider, op_type, creator)                                                \
  static const mindspore::registry::KernelInterfaceReg custom_interface_##provider##_##op_type(#provider, #op_type, \
                                                                                               creator);
