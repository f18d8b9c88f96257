#include "api/extend/registry.h"

#include <algorithm>

#include "api/failure.h"
#include "api/locks.h"

namespace sporeling::api {
namespace {

namespace schema = mindspore::schema;
using mindspore::DataType;
using mindspore::registry::CreateKernel;
using mindspore::registry::KernelInterfaceCreator;

struct OperatorKey {
  int type = schema::PrimitiveType_Custom;
  std::string custom_type;

  static OperatorKey of(const schema::Primitive& primitive) {
    const schema::Custom* custom = primitive.value_as_Custom();
    return {primitive.value_type(), custom != nullptr ? flatbuffers::GetString(custom->type()) : ""};
  }
  bool is_custom() const { return type == schema::PrimitiveType_Custom; }
  friend bool operator==(const OperatorKey&, const OperatorKey&) = default;
};

/// A kernel or a shape rule. Entries are never changed or freed, since a static model may outlive anything else.
struct Entry {
  Provider provider;
  OperatorKey key;
  DataType data_type = DataType::kTypeUnknown;
  CreateKernel create_kernel;
  KernelInterfaceCreator create_interface;
  const Entry* earlier = nullptr;

  bool is_from(const Provider& wanted) const {
    return (wanted.name.empty() || wanted.name == provider.name) &&
           (wanted.arch.empty() || wanted.arch == provider.arch);
  }
};

std::atomic<const Entry*> latest = nullptr;

template <typename Suits>
const Entry* find_entry(const Suits& suits) {
  const Entry* entry = latest;
  while (entry != nullptr && !suits(*entry)) entry = entry->earlier;
  return entry;
}

mindspore::Status add(const Entry& given) {
  return status_of([&] {
    if (!given.create_kernel && !given.create_interface) refuse(mindspore::kLiteNullptr, "the creator is empty");
    const OperatorKey& key = given.key;
    if (key.is_custom() ? key.custom_type.empty()
                        : key.type <= schema::PrimitiveType_MIN || key.type > schema::PrimitiveType_MAX) {
      refuse(mindspore::kLiteParamInvalid, "an operator needs a built-in type, or the name of a custom one");
    }
    auto* entry = new Entry(given);
    const auto lock = lock_bookkeeping();
    entry->earlier = latest;
    latest = entry;
  });
}

}  // namespace

std::vector<Provider> providers_of(const mindspore::Context* context) {
  std::vector<Provider> providers;
  if (context == nullptr) return providers;
  mindspore::Context same = *context;
  for (const auto& device : same.MutableDeviceInfo()) {
    if (device && !device->GetProvider().empty())
      providers.push_back({device->GetProvider(), device->GetProviderDevice()});
  }
  return providers;
}

bool has_custom_kernel(const std::string& type) {
  return find_entry([&](const Entry& entry) {
           return entry.create_kernel && entry.key == OperatorKey{.custom_type = type};
         }) != nullptr;
}

bool replaces_operators(const std::vector<Provider>& providers) {
  return find_entry([&](const Entry& entry) {
           return entry.create_kernel && !entry.key.is_custom() &&
                  std::ranges::any_of(providers, [&](const Provider& each) { return entry.is_from(each); });
         }) != nullptr;
}

CreateKernel find_creator(const std::vector<Provider>& providers, const schema::Primitive* primitive, DataType type) {
  std::vector<Provider> tried = providers;
  if (primitive->value_type() == schema::PrimitiveType_Custom) tried.emplace_back();
  for (const Provider& provider : tried) {
    mindspore::registry::KernelDesc wanted{type, primitive->value_type(), provider.arch, provider.name};
    if (CreateKernel creator = mindspore::registry::RegisterKernel::GetCreator(primitive, &wanted)) return creator;
  }
  return nullptr;
}

std::shared_ptr<mindspore::kernel::KernelInterface> find_interface(const std::vector<Provider>& providers,
                                                                   const schema::Primitive* primitive) {
  using mindspore::registry::RegisterKernelInterface;
  for (const Provider& provider : providers) {
    if (auto found = RegisterKernelInterface::GetKernelInterface(provider.name, primitive)) return found;
  }
  return RegisterKernelInterface::GetKernelInterface("", primitive);
}

}  // namespace sporeling::api

namespace mindspore::registry {

using sporeling::api::add;
using sporeling::api::Entry;
using sporeling::api::find_entry;
using sporeling::api::OperatorKey;
using sporeling::api::Provider;

Status RegisterKernel::RegKernel(const std::string& arch, const std::string& provider, DataType data_type, int type,
                                 const CreateKernel& creator) {
  return add({Provider{provider, arch}, OperatorKey{type}, data_type, creator});
}

Status RegisterKernel::RegCustomKernel(const std::string& arch, const std::string& provider, DataType data_type,
                                       const std::string& type, const CreateKernel& creator) {
  return add({Provider{provider, arch}, OperatorKey{.custom_type = type}, data_type, creator});
}

CreateKernel RegisterKernel::GetCreator(const schema::Primitive* primitive, KernelDesc* desc) {
  if (primitive == nullptr || desc == nullptr) return nullptr;
  const OperatorKey key = OperatorKey::of(*primitive);
  if (desc->provider.empty() && !key.is_custom()) return nullptr;
  const Entry* found = find_entry([&](const Entry& entry) {
    return entry.create_kernel && entry.key == key && entry.data_type == desc->data_type &&
           entry.is_from({desc->provider, desc->arch});
  });
  if (found == nullptr) return nullptr;
  desc->arch = found->provider.arch;
  return found->create_kernel;
}

Status RegisterKernelInterface::CustomReg(const std::string& provider, const std::string& op_type,
                                          const KernelInterfaceCreator& creator) {
  return add({.provider = Provider{provider}, .key = OperatorKey{.custom_type = op_type}, .create_interface = creator});
}

Status RegisterKernelInterface::Reg(const std::string& provider, int op_type, const KernelInterfaceCreator& creator) {
  return add({.provider = Provider{provider}, .key = OperatorKey{op_type}, .create_interface = creator});
}

std::shared_ptr<kernel::KernelInterface> RegisterKernelInterface::GetKernelInterface(const std::string& provider,
                                                                                     const schema::Primitive* primitive,
                                                                                     const kernel::Kernel* kernel) {
  if (primitive == nullptr && kernel != nullptr) primitive = kernel->primitive();
  if (primitive == nullptr) return nullptr;
  const OperatorKey key = OperatorKey::of(*primitive);
  const Entry* found = find_entry(
      [&](const Entry& entry) { return entry.create_interface && entry.key == key && entry.is_from({provider}); });
  return found != nullptr ? found->create_interface() : nullptr;
}

}  // namespace mindspore::registry
