#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

#include <filesystem>
#include <system_error>

#include "base/paths.h"
#include "base/system.h"

namespace sporeling::os {
namespace {

std::wstring wide(const std::string& path) { return path_of(path).make_preferred().native(); }

std::string last_error() { return std::system_category().message(static_cast<int>(GetLastError())); }

/// MinGW's own have destructors, which at exit wait for ever for a lock that a killed thread held.
struct Bed {
  SRWLOCK lock = SRWLOCK_INIT;
  CONDITION_VARIABLE changed = CONDITION_VARIABLE_INIT;
};

Bed& bed_for(const std::atomic<int>& word) {
  static Bed beds[61];  // A prime, so that words a cache line apart spread out.
  return beds[reinterpret_cast<uintptr_t>(&word) % std::size(beds)];
}

/// Removes from `pattern` what stands for one character, and says whether that is `letter`.
bool take_letter(std::string_view& pattern, char letter) {
  const bool is_negated = pattern.starts_with("[!") || pattern.starts_with("[^");
  const size_t first = is_negated ? 2 : 1;
  const size_t end = pattern[0] == '[' ? pattern.find(']', first + 1) : std::string_view::npos;
  if (end == std::string_view::npos) {
    const size_t length = pattern[0] == '\\' && pattern.size() > 1 ? 2 : 1;
    const bool is_same = pattern[0] == '?' || pattern[length - 1] == letter;
    pattern.remove_prefix(length);
    return is_same;
  }
  bool is_listed = false;
  for (size_t i = first; i < end; ++i) {
    const char low = pattern[i];
    if (i + 2 < end && pattern[i + 1] == '-') i += 2;
    is_listed = is_listed || (low <= letter && letter <= pattern[i]);
  }
  pattern.remove_prefix(end + 1);
  return is_listed != is_negated;
}

}  // namespace

std::FILE* create_file(const std::string& path) {
  const int number =
      _wopen(wide(path).c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
  return number < 0 ? nullptr : _fdopen(number, "wb");
}

bool sync(std::FILE* file) { return _commit(_fileno(file)) == 0; }

size_t usable_memory() {
  MEMORYSTATUSEX status = {.dwLength = sizeof status};
  return GlobalMemoryStatusEx(&status) ? status.ullTotalPhys : SIZE_MAX;
}

void* map_pages(size_t size) { return VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE); }

void unmap_pages(void* pages, size_t /*size*/) { VirtualFree(pages, 0, MEM_RELEASE); }

// They need a privilege that processes seldom have.
void prefer_huge_pages(void* /*pages*/, size_t /*size*/) {}

// This and the next three see only the process's own group of at most 64 CPUs.
int installed_cpus() {
  SYSTEM_INFO info;
  GetSystemInfo(&info);
  return static_cast<int>(info.dwNumberOfProcessors);
}

CpuSet cpus_of_this_thread() {
  GROUP_AFFINITY affinity{};
  GetThreadGroupAffinity(GetCurrentThread(), &affinity);
  return {affinity.Mask};
}

CpuSet cpus_of_main_thread() {
  DWORD_PTR own = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &own, &all);
  return {own};
}

bool keep_to(pthread_t thread, const CpuSet& cpus) {
  return SetThreadAffinityMask(pthread_gethandle(thread), (cpus & CpuSet(UINT64_MAX)).to_ullong()) != 0;
}

bool start_thread(pthread_t& thread, void* (*body)(void*), void* argument) {
  // The thread outlives any FreeLibrary, so its code must too. Detaching would close the handle that `keep_to` needs.
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                     reinterpret_cast<LPCWSTR>(body), &module);
  return pthread_create(&thread, nullptr, body, argument) == 0;
}

void sleep_while(const std::atomic<int>& word, int value) {
  Bed& bed = bed_for(word);
  AcquireSRWLockExclusive(&bed.lock);
  while (word == value) SleepConditionVariableSRW(&bed.changed, &bed.lock, INFINITE, 0);
  ReleaseSRWLockExclusive(&bed.lock);
}

void wake(std::atomic<int>& word) {
  Bed& bed = bed_for(word);
  AcquireSRWLockExclusive(&bed.lock);
  WakeAllConditionVariable(&bed.changed);
  ReleaseSRWLockExclusive(&bed.lock);
}

void at_fork(void (* /*before*/)(), void (* /*in_parent*/)(), void (* /*in_child*/)()) {}

void* open_library(const std::string& path) {
  if (!path.empty()) return LoadLibraryW(wide(path).c_str());
  HMODULE program = nullptr;
  GetModuleHandleExW(0, nullptr, &program);
  return program;
}

std::string library_error() { return last_error(); }

void* find_symbol(void* library, const std::string& name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name.c_str()));
}

void close_library(void* library) { FreeLibrary(static_cast<HMODULE>(library)); }

// Windows's own matching ignores case, and has no brackets.
bool matches_pattern(const std::string& pattern, const std::string& name) {
  std::string_view rest = pattern;
  std::string_view after_star;
  size_t star_end = std::string::npos;
  for (size_t at = 0; at < name.size();) {
    if (rest.starts_with('*')) {
      after_star = rest = rest.substr(1);
      star_end = at;
    } else if (!rest.empty() && take_letter(rest, name[at])) {
      ++at;
    } else if (star_end == std::string::npos) {
      return false;
    } else {
      rest = after_star;
      at = ++star_end;
    }
  }
  return rest.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace sporeling::os
#endif
