#include "base/file_bytes.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/error.h"

namespace sporeling {
namespace {

struct Descriptor {
  int number;
  ~Descriptor() { close(number); }
};

[[noreturn]] void fail_to_read(const std::string& path) {
  fail(Fault::kFile, "cannot read '", path, "': ", std::generic_category().message(errno));
}

}  // namespace

FileBytes::FileBytes(const std::string& path) : path_(path) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  const int number = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (number < 0) fail_to_read(path);
  const Descriptor file{number};
  struct stat status {};
  if (fstat(file.number, &status) != 0) fail_to_read(path);
  if (!S_ISREG(status.st_mode)) fail(Fault::kFile, "cannot read '", path, "': it is not a regular file");
  if (status.st_size == 0) return;

  const void* mapping = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.number, 0);
  if (mapping == MAP_FAILED) fail_to_read(path);
  bytes_ = {static_cast<const std::byte*>(mapping), static_cast<size_t>(status.st_size)};
  mapped_ = true;
}

FileBytes::~FileBytes() {
  if (mapped_) munmap(const_cast<std::byte*>(bytes_.data()), bytes_.size());
}

void FileBytes::evict(std::span<const std::byte> part) const {
  if (!mapped_) return;
  const size_t lead = (part.data() - bytes_.data()) % sysconf(_SC_PAGESIZE);
  madvise(const_cast<std::byte*>(part.data() - lead), lead + part.size(), MADV_DONTNEED);
}

}  // namespace sporeling
