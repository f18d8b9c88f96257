#ifndef _WIN32
#include <dlfcn.h>
#include <fnmatch.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <csignal>

#include "base/system.h"

namespace sporeling::os {
namespace {

CpuSet cpus_of(pid_t thread) {
  // The call fails unless there is room for every CPU that Linux can be built for.
  std::array<cpu_set_t, 8> sets{};
  sched_getaffinity(thread, sizeof sets, sets.data());
  return std::bit_cast<CpuSet>(sets[0]);
}

}  // namespace

std::FILE* create_file(const std::string& path) { return std::fopen(path.c_str(), "wbxe"); }

bool sync(std::FILE* file) { return fsync(fileno(file)) == 0; }

size_t usable_memory() {
  size_t bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit cap{}; getrlimit(resource, &cap) == 0) bytes = std::min<size_t>(bytes, cap.rlim_cur);
  }
  return bytes;
}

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

void sleep_while(const std::atomic<int>& word, int value) { word.wait(value); }

void wake(std::atomic<int>& word) { word.notify_one(); }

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
