// Windows lets nobody write to a file that is open as it is here, so a mapping is all that it takes.
#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "base/error.h"
#include "base/file_image.h"
#include "base/limits.h"
#include "base/paths.h"

namespace sporeling::os {
namespace {

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

[[noreturn]] void fail_to_read(const std::string& path) {
  const std::string cause = std::system_category().message(static_cast<int>(GetLastError()));
  fail(Fault::kFile, "cannot read '", path, "': ", cause);
}

}  // namespace

struct FileImage::State {
  Handle file{nullptr, CloseHandle};
  std::span<const std::byte> view;
};

FileImage::FileImage(const std::string& path) : state_(std::make_unique<State>()) {
  if (std::error_code ignored; std::filesystem::is_directory(path_of(path), ignored))
    fail(Fault::kFile, "cannot read '", path, "': it is not a regular file");
  const HANDLE file =
      CreateFileW(path_of(path).make_preferred().c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, nullptr,
                  OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (file == INVALID_HANDLE_VALUE) fail_to_read(path);
  state_->file.reset(file);
  if (GetFileType(file) != FILE_TYPE_DISK) fail(Fault::kFile, "cannot read '", path, "': it is not a regular file");
  LARGE_INTEGER size{};
  if (!GetFileSizeEx(file, &size)) fail_to_read(path);
  check_limit(Limit::kFileBytes, size.QuadPart, "'", path, "' has ", size.QuadPart, " bytes");
  if (size.QuadPart == 0) return;

  const Handle mapping(CreateFileMappingW(file, nullptr, PAGE_READONLY, 0, 0, nullptr), CloseHandle);
  const void* view = mapping ? MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, 0) : nullptr;
  if (view == nullptr) fail_to_read(path);
  state_->view = {static_cast<const std::byte*>(view), static_cast<size_t>(size.QuadPart)};
}

FileImage::~FileImage() {
  if (!state_->view.empty()) UnmapViewOfFile(state_->view.data());
}

std::span<const std::byte> FileImage::bytes() const { return state_->view; }

void FileImage::fetch(std::span<const std::byte> /*part*/) {}

bool FileImage::is_fetched(std::span<const std::byte> /*part*/) const { return true; }

// Unlocking pages that are not locked takes them out of the working set.
void FileImage::evict(std::span<const std::byte> part) {
  VirtualUnlock(const_cast<std::byte*>(part.data()), part.size());
}

void FileImage::copy(std::span<const std::byte> part, std::byte* destination) const {
  std::ranges::copy(part, destination);
}

}  // namespace sporeling::os
#endif
