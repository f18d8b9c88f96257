#include "system.h"

#ifdef _WIN32
#include <io.h>
#include <windows.h>
// After windows.h, which it needs.
#include <psapi.h>
#else
#include <unistd.h>
#endif

#include <csignal>
#include <fstream>

#include "text.h"

namespace sporeling::cli {

#ifdef _WIN32

uint64_t peak_resident_bytes() {
  PROCESS_MEMORY_COUNTERS counters{};
  if (!GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters))
    fail("this system does not report a process's peak memory");
  return counters.PeakWorkingSetSize;
}

bool sync_file(std::FILE* file) { return std::fflush(file) == 0 && _commit(_fileno(file)) == 0; }

void survive_file_size_limit() {}

void catch_stop_signals(void (*handler)(int)) {
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, handler);
}

#else

// getrusage would not do: its peak starts at that of the process that launched this one.
uint64_t peak_resident_bytes() {
  constexpr std::string_view kField = "\nVmHWM:";
  std::string status;
  std::getline(std::ifstream("/proc/self/status"), status, '\0');
  const size_t at = status.find(kField);
  if (at == std::string::npos) fail("this system does not report a process's peak memory");
  return std::strtoull(&status[at + kField.size()], nullptr, 10) * 1024;
}

bool sync_file(std::FILE* file) { return std::fflush(file) == 0 && fsync(fileno(file)) == 0; }

void survive_file_size_limit() { std::signal(SIGXFSZ, SIG_IGN); }

void catch_stop_signals(void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

#endif

}  // namespace sporeling::cli
