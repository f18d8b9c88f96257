// Linux lets any writer cut or change a file under its mapping, so the fetched pages are private copies.
#ifndef _WIN32
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <optional>
#include <system_error>
#include <vector>

#include "base/error.h"
#include "base/file_image.h"
#include "base/integers.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/system.h"

namespace sporeling::os {
namespace {

/// A model may have a file for each weight. Past this number, a file is opened anew whenever it is needed.
constexpr int kMostKeptDescriptors = 512;

[[noreturn]] void fail_to_read(const std::string& path) {
  const Fault fault = errno == ENOMEM ? Fault::kOutOfMemory : Fault::kFile;
  fail(fault, "cannot read '", path, "': ", std::generic_category().message(errno));
}

class Descriptor {
 public:
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  explicit Descriptor(const std::string& path) : number_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int number() const { return number_; }

 private:
  int number_;
};

}  // namespace

struct FileImage::State {
  std::string path;
  std::optional<Descriptor> kept;
  struct stat status {};
  int64_t page = sysconf(_SC_PAGESIZE);
  void* mapping = nullptr;
  std::byte* start = nullptr;
  std::vector<bool> is_fetched;  ///< For each page.

  ~State() {
    if (mapping != nullptr) munmap(mapping, status.st_size + 2 * kHugePage);
  }

  int descriptor(std::optional<Descriptor>& opened) const { return (kept ? *kept : opened.emplace(path)).number(); }

  bool is_unchanged(int file) const {
    struct stat now {};
    return fstat(file, &now) == 0 && now.st_ino == status.st_ino && now.st_size == status.st_size &&
           now.st_mtim.tv_sec == status.st_mtim.tv_sec && now.st_mtim.tv_nsec == status.st_mtim.tv_nsec;
  }

  /// Whether it could put fresh memory, or else those pages of `file`, in the place of these.
  bool replace(int64_t first, int64_t end, int file = -1) {
    const int access = file < 0 ? PROT_READ | PROT_WRITE : PROT_READ;
    const int flags = MAP_PRIVATE | MAP_FIXED | (file < 0 ? MAP_ANONYMOUS : 0);
    return mmap(start + first * page, (end - first) * page, access, flags, file, file < 0 ? 0 : first * page) !=
           MAP_FAILED;
  }
};

FileImage::FileImage(const std::string& path) : state_(new State{path}) {
  State& state = *state_;
  const int file = state.kept.emplace(path).number();
  if (file < 0 || fstat(file, &state.status) != 0) fail_to_read(path);
  if (!S_ISREG(state.status.st_mode)) fail(Fault::kFile, "cannot read '", path, "': it is not a regular file");
  if (file > kMostKeptDescriptors) state.kept.reset();
  check_limit(Limit::kFileBytes, state.status.st_size, "'", path, "' has ", state.status.st_size, " bytes");
  if (state.status.st_size == 0) return;

  void* const mapping =
      mmap(nullptr, state.status.st_size + 2 * kHugePage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) fail_to_read(path);
  state.mapping = mapping;
  state.start = reinterpret_cast<std::byte*>(round_up(reinterpret_cast<intptr_t>(mapping), kHugePage));
  state.is_fetched.resize(ceil_div(state.status.st_size, state.page));
}

FileImage::~FileImage() = default;

std::span<const std::byte> FileImage::bytes() const {
  return {state_->start, static_cast<size_t>(state_->status.st_size)};
}

void FileImage::fetch(std::span<const std::byte> part) {
  if (part.empty()) return;
  State& state = *state_;
  const int64_t offset = part.data() - state.start;
  const int64_t last = ceil_div(offset + std::ssize(part), state.page);
  for (int64_t first = offset / state.page, end = 0; first < last; first = end + 1) {
    for (end = first; end < last && !state.is_fetched[end];) ++end;
    if (end == first) continue;
    std::byte* const pages = state.start + first * state.page;
    const size_t size = std::min(end * state.page, std::ssize(bytes())) - first * state.page;
    check_room_for(size);
    if (!state.replace(first, end)) fail_to_read(state.path);
    if (size >= kHugePage) prefer_huge_pages(pages, (end - first) * state.page);
    copy({pages, size}, pages);
    std::fill(state.is_fetched.begin() + first, state.is_fetched.begin() + end, true);
  }
}

bool FileImage::is_fetched(std::span<const std::byte> part) const {
  if (part.empty()) return true;
  const int64_t offset = part.data() - state_->start;
  const auto end = state_->is_fetched.begin() + ceil_div(offset + std::ssize(part), state_->page);
  return std::find(state_->is_fetched.begin() + offset / state_->page, end, false) == end;
}

void FileImage::evict(std::span<const std::byte> part) {
  State& state = *state_;
  const int64_t offset = part.data() - state.start;
  const int64_t first = ceil_div(offset, state.page);
  const int64_t end = (offset + std::ssize(part)) / state.page;
  if (first >= end) return;
  // The file's own pages stand in, because a FlatBuffer may lay a weight over a table that is still to be read.
  std::optional<Descriptor> opened;
  const int file = state.descriptor(opened);
  if (state.is_unchanged(file) && state.replace(first, end, file))
    std::fill(state.is_fetched.begin() + first, state.is_fetched.begin() + end, false);
}

void FileImage::copy(std::span<const std::byte> part, std::byte* destination) const {
  const State& state = *state_;
  std::optional<Descriptor> opened;
  const int file = state.descriptor(opened);
  if (file < 0) fail_to_read(state.path);
  size_t done = 0;
  for (ssize_t count = 1; count != 0 && done < part.size();) {
    count = pread(file, destination + done, part.size() - done, part.data() + done - state.start);
    if (count < 0 && errno != EINTR) fail_to_read(state.path);
    done += std::max<ssize_t>(count, 0);
  }
  if (done < part.size() || !state.is_unchanged(file))
    fail(Fault::kFile, "cannot read '", state.path, "': it has been changed since it was opened");
}

}  // namespace sporeling::os
#endif
