#include "formats/storage.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/error.h"
#include "base/integers.h"
#include "base/limits.h"
#include "base/paths.h"

namespace sporeling {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& path) {
  std::error_code error;
  fs::path real = fs::canonical(path, error);
  if (error) fail(Fault::kFile, "cannot read '", path.string(), "': ", error.message());
  return real;
}

bool is_inside(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

std::string find_beside(const std::string& model_path, std::string_view location) {
  const fs::path model = path_of(model_path);
  const fs::path relative = path_of(location);
  require(!location.empty() && location.find('\0') == location.npos && relative.is_relative() &&
              !is_inside(relative.lexically_normal(), ".."),
          "its external data '", location, "' is outside the model's folder");
  const fs::path folder = resolved(model.has_parent_path() ? model.parent_path() : ".");
  const fs::path target = resolved(folder / relative);
  require(is_inside(target, folder) || is_inside(target, resolved(model).parent_path()), "its external data '",
          location, "' is a link that leads outside the model's folder");
  return target.string();
}

}  // namespace

Storage::Storage(std::shared_ptr<const FileBytes> file, Secret secret)
    : file_(std::move(file)), secret_(std::move(secret)), unpacking_(file_ ? file_->size() : 0) {}

std::shared_ptr<Constant> Storage::lend(const TensorType& type, std::string_view bytes) const {
  if (file_) return std::make_shared<Constant>(type, std::as_bytes(std::span(bytes)), file_);
  const auto lender = std::make_shared<const FileBytes>(std::as_bytes(std::span(bytes)));
  return std::make_shared<Constant>(Constant(type, lender->bytes(), lender).tensor());
}

Storage::Part Storage::external(std::string_view location, uint64_t offset, uint64_t size) {
  require_support(file_ && !file_->path().empty(), "its elements are in the file '", location,
                  "', so the model must be built from its path and not from memory");
  auto found = opened_.find(location);
  if (found == opened_.end()) {
    auto file = std::make_shared<const FileBytes>(find_beside(file_->path(), location));
    found = opened_.emplace(location, secret_.key.empty() ? std::move(file) : decrypt(*file, secret_)).first;
  }
  const size_t whole = found->second->size();
  require(offset <= whole && size <= whole - offset, "its external data takes ", size, " bytes from offset ", offset,
          ", but '", location, "' has only ", whole);
  return {{reinterpret_cast<const char*>(found->second->addresses().data() + offset), size}, found->second};
}

void Unpacking::count(size_t bytes) {
  constexpr int64_t kGrowth = 256;
  bytes_ = checked_add(bytes_, static_cast<int64_t>(bytes));
  check_limit(Limit::kUnpackedBytes, bytes_ - kGrowth * file_size_,
              "the file's sparse, compressed or shared parts take ", bytes_, " bytes once unpacked");
}

}  // namespace sporeling
