#pragma once

#include <string>
#include <vector>

#include "include/registry/register_kernel.h"
#include "include/registry/register_kernel_interface.h"

// What a context picks from the registered kernels and shape rules.

namespace sporeling::api {

struct Provider {
  std::string name;
  std::string arch;
};

/// Those of its devices, in order. It may be null.
std::vector<Provider> providers_of(const mindspore::Context* context);

/// Whether some kernel serves this type of custom node, for any type of element.
bool has_custom_kernel(const std::string& type);
/// Whether some kernel of one of these replaces a built-in operator.
bool replaces_operators(const std::vector<Provider>& providers);

/// Both are empty if there is none.
mindspore::registry::CreateKernel find_creator(const std::vector<Provider>& providers,
                                               const mindspore::schema::Primitive* primitive, mindspore::DataType type);
std::shared_ptr<mindspore::kernel::KernelInterface> find_interface(const std::vector<Provider>& providers,
                                                                   const mindspore::schema::Primitive* primitive);

}  // namespace sporeling::api
