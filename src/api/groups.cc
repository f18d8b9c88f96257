#include "api/groups.h"

#include <algorithm>
#include <filesystem>
#include <list>

#include "api/failure.h"
#include "api/model_access.h"
#include "base/paths.h"
#include "include/api/model_group.h"

namespace sporeling::api {
namespace {

/// A path, or else a buffer.
struct Listing {
  std::string path;
  std::pair<const void*, size_t> buffer;
  const mindspore::ModelGroupImpl* group = nullptr;
  std::shared_ptr<Commons> commons;
};

/// Needs the bookkeeping lock. Never destroyed: a static group may outlive anything else.
std::list<Listing>& listings() {
  static auto* const all = new std::list<Listing>;
  return *all;
}

std::string canonical(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::canonical(path_of(path), ignored).string();
}

}  // namespace

std::shared_ptr<Commons> group_listing(const Source& source) {
  if (!source.file) return nullptr;
  const std::string path = source.is_path ? canonical(source.file->path()) : "";
  const std::pair<const void*, size_t> buffer{source.file->addresses().data(), source.file->size()};
  const auto lock = lock_bookkeeping();
  const auto found = std::ranges::find_if(
      listings(), [&](const Listing& each) { return path.empty() ? each.buffer == buffer : each.path == path; });
  return found != listings().end() ? found->commons : nullptr;
}

}  // namespace sporeling::api

namespace mindspore {

using sporeling::api::Commons;
using sporeling::api::Listing;
using sporeling::api::listings;
using sporeling::api::lock_bookkeeping;
using sporeling::api::ModelAccess;
using sporeling::api::non_null;
using sporeling::api::refuse;
using sporeling::api::status_of;

class ModelGroupImpl {
 public:
  explicit ModelGroupImpl(ModelGroupFlag flag) : flag_(flag), commons_(std::make_shared<Commons>()) {
    if (flag != ModelGroupFlag::kShareWeight) commons_->workspace = std::make_shared<sporeling::Workspace>();
  }
  ModelGroupImpl(const ModelGroupImpl&) = delete;
  ModelGroupImpl& operator=(const ModelGroupImpl&) = delete;
  ~ModelGroupImpl() {
    const auto lock = lock_bookkeeping();
    listings().remove_if([this](const Listing& each) { return each.group == this; });
  }

  void list(std::list<Listing> sources) const {
    check(sources.size());
    for (Listing& source : sources) source.group = this, source.commons = commons_;
    const auto lock = lock_bookkeeping();
    listings().splice(listings().begin(), sources);
  }

  void add(const std::vector<Model>& models) const {
    check(models.size());
    for (const Model& model : models)
      ModelAccess(model).require_free_to_join(commons_, flag_ == ModelGroupFlag::kShareWorkspace);
    for (const Model& model : models) ModelAccess(model).join(commons_);
  }

  void reserve(Context& context) const {
    std::vector<Listing> own;
    {
      const auto lock = lock_bookkeeping();
      std::ranges::copy_if(listings(), std::back_inserter(own),
                           [this](const Listing& each) { return each.group == this; });
    }
    if (own.empty()) refuse(kLiteParamInvalid, "no path or buffer has been added to the group");
    const sporeling::api::Settings settings(context);
    size_t largest = 0;
    for (const Listing& each : own) {
      const sporeling::api::Source source =
          each.path.empty() ? sporeling::api::Source::of_buffer(each.buffer.first, each.buffer.second)
                            : sporeling::api::Source::of_path(each.path);
      const sporeling::api::BuiltModel model(load(source, settings, {}, commons_.get()), settings.without_allocator());
      if (model.session().is_sized()) largest = std::max(largest, model.session().workspace_bytes());
    }
    const sporeling::api::ModelMutex::Lock turn(commons_->turn);
    if (turn.is_nested()) refuse(kLiteReentrantError, "a callback may not resize its model's workspace");
    if (commons_->workspace && largest > commons_->workspace->size)
      *commons_->workspace = {settings.session_options().allocate(largest), largest};
  }

 private:
  void check(size_t count) const {
    if (flag_ <= ModelGroupFlag::kUnknown || flag_ > ModelGroupFlag::kShareWeightAndWorkspace)
      refuse(kLiteParamInvalid, "the group's flag, ", static_cast<int>(flag_), ", shares nothing");
    if (count == 0) refuse(kLiteParamInvalid, "the list of models is empty");
  }

  ModelGroupFlag flag_;
  std::shared_ptr<Commons> commons_;
};

ModelGroup::ModelGroup(ModelGroupFlag flags) : impl_(std::make_shared<ModelGroupImpl>(flags)) {}

Status ModelGroup::AddModel(const std::vector<std::string>& model_path_list) {
  return status_of([&] {
    std::list<Listing> sources;
    for (const std::string& path : model_path_list)
      sources.push_back({sporeling::api::canonical(sporeling::FileBytes(path).path())});
    impl_->list(std::move(sources));
  });
}

Status ModelGroup::AddModel(const std::vector<std::pair<const void*, size_t>>& model_buff_list) {
  return status_of([&] {
    std::list<Listing> sources;
    for (const auto& [data, size] : model_buff_list)
      sources.push_back({"", {&non_null(static_cast<const char*>(data), "a model's buffer"), size}});
    impl_->list(std::move(sources));
  });
}

Status ModelGroup::AddModel(const std::vector<Model>& model_list) {
  return status_of([&] { impl_->add(model_list); });
}

Status ModelGroup::CalMaxSizeOfWorkspace(ModelType /*model_type*/, const std::shared_ptr<Context>& ms_context) {
  return status_of([&] { impl_->reserve(non_null(ms_context.get(), "the context")); });
}

}  // namespace mindspore
