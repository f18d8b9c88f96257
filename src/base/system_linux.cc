#ifndef _WIN32
#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "base/error.h"
#include "base/system.h"

namespace sporeling::os {
namespace {

struct Descriptor {
  int number;
  ~Descriptor() { close(number); }
};

[[noreturn]] void fail_to_read(const std::string& path) {
  fail(Fault::kFile, "cannot read '", path, "': ", std::generic_category().message(errno));
}

CpuSet cpus_of(pid_t thread) {
  // The call fails unless there is room for every CPU that Linux can be built for.
  std::array<cpu_set_t, 8> sets{};
  sched_getaffinity(thread, sizeof sets, sets.data());
  return std::bit_cast<CpuSet>(sets[0]);
}

}  // namespace

std::span<const std::byte> map_file(const std::string& path) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  const int number = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (number < 0) fail_to_read(path);
  const Descriptor file{number};
  struct stat status {};
  if (fstat(file.number, &status) != 0) fail_to_read(path);
  if (!S_ISREG(status.st_mode)) fail(Fault::kFile, "cannot read '", path, "': it is not a regular file");
  if (status.st_size == 0) return {};

  const void* mapping = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.number, 0);
  if (mapping == MAP_FAILED) fail_to_read(path);
  return {static_cast<const std::byte*>(mapping), static_cast<size_t>(status.st_size)};
}

void unmap_file(std::span<const std::byte> mapping) { munmap(const_cast<std::byte*>(mapping.data()), mapping.size()); }

void evict(std::span<const std::byte> part) {
  const size_t lead = reinterpret_cast<uintptr_t>(part.data()) % sysconf(_SC_PAGESIZE);
  madvise(const_cast<std::byte*>(part.data() - lead), lead + part.size(), MADV_DONTNEED);
}

std::FILE* create_file(const std::string& path) { return std::fopen(path.c_str(), "wbxe"); }

bool sync(std::FILE* file) { return fsync(fileno(file)) == 0; }

size_t installed_memory() { return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

void* map_pages(size_t size) {
  void* const pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages == MAP_FAILED ? nullptr : pages;
}

void unmap_pages(void* pages, size_t size) { munmap(pages, size); }

void prefer_huge_pages(void* pages, size_t size) { madvise(pages, size, MADV_HUGEPAGE); }

int installed_cpus() { return static_cast<int>(sysconf(_SC_NPROCESSORS_CONF)); }

CpuSet cpus_of_this_thread() { return cpus_of(0); }

CpuSet cpus_of_main_thread() { return cpus_of(getpid()); }

bool keep_to(pthread_t thread, const CpuSet& cpus) {
  const auto set = std::bit_cast<cpu_set_t>(cpus);
  return pthread_setaffinity_np(thread, sizeof set, &set) == 0;
}

bool start_thread(pthread_t& thread, void* (*body)(void*), void* argument) {
  // A thread inherits its mask.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int error = pthread_create(&thread, nullptr, body, argument);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (error == 0) pthread_detach(thread);
  return error == 0;
}

void at_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) { pthread_atfork(before, in_parent, in_child); }

void* open_library(const std::string& path) {
  return dlopen(path.empty() ? nullptr : path.c_str(), RTLD_NOW | RTLD_LOCAL);
}

std::string library_error() { return dlerror(); }

void* find_symbol(void* library, const std::string& name) { return dlsym(library, name.c_str()); }

void close_library(void* library) { dlclose(library); }

bool matches_pattern(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

}  // namespace sporeling::os
#endif
