#include "base/cpus.h"

#ifdef _WIN32
#include <windows.h>
#endif

#include <algorithm>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>

#include "base/control_groups.h"
#include "base/system.h"
#include "base/system_files.h"
#include "base/text.h"

namespace sporeling {
namespace {

using std::filesystem::path;

/// Cores of one design differ by a few percent in their top frequency, and are still of one class.
constexpr double kLeastClassRatio = 1.1;

std::string read_attribute(const path& root, int cpu, std::string_view name) {
  return read_system_file(root / concat("sys/devices/system/cpu/cpu", cpu, "/", name));
}

/// Each CPU's speed, by the first measure that all have and that tells them apart. Empty if there is none.
std::vector<int64_t> speeds_of(const path& root, const std::vector<int>& cpus) {
  for (const char* measure : {"cpu_capacity", "cpufreq/cpuinfo_max_freq"}) {
    std::vector<int64_t> speeds(cpus.size());
    for (size_t i = 0; i < cpus.size(); ++i) speeds[i] = leading_number(read_attribute(root, cpus[i], measure));
    if (speeds.empty()) break;
    const auto [slowest, fastest] = std::minmax_element(speeds.begin(), speeds.end());
    if (*slowest > 0 && *fastest > kLeastClassRatio * *slowest) return speeds;
  }
  return {};
}

/// Where there are more than two speeds, each CPU joins the extreme that it is nearer to.
std::vector<int> select_class(const path& root, const std::vector<int>& cpus, CoreClass core_class) {
  const std::vector<int64_t> speeds = speeds_of(root, cpus);
  const auto [slowest, fastest] = std::minmax_element(speeds.begin(), speeds.end());
  std::vector<int> members;
  for (size_t i = 0; i < speeds.size(); ++i) {
    const bool is_fast = speeds[i] - *slowest >= *fastest - speeds[i];
    if (is_fast == (core_class == CoreClass::kFastest)) members.push_back(cpus[i]);
  }
  return members;
}

#ifdef _WIN32
int count_cores(const path& /*root*/, const std::vector<int>& cpus) {
  std::vector<SYSTEM_LOGICAL_PROCESSOR_INFORMATION> parts(1024);
  auto size = static_cast<DWORD>(parts.size() * sizeof parts[0]);
  if (!GetLogicalProcessorInformation(parts.data(), &size)) return static_cast<int>(cpus.size());
  parts.resize(size / sizeof parts[0]);
  return static_cast<int>(std::ranges::count_if(parts, [&](const auto& part) {
    return part.Relationship == RelationProcessorCore &&
           std::ranges::any_of(cpus, [&](int cpu) { return (part.ProcessorMask >> cpu & 1) != 0; });
  }));
}
#else
int count_cores(const path& root, const std::vector<int>& cpus) {
  std::set<std::string> cores;
  for (int cpu : cpus) {
    const std::string siblings = read_attribute(root, cpu, "topology/thread_siblings_list");
    cores.insert(siblings.empty() ? concat(cpu) : siblings);
  }
  return static_cast<int>(cores.size());
}
#endif

}  // namespace

std::vector<int> allowed_cpus() {
  const os::CpuSet allowed = os::cpus_of_this_thread();
  std::vector<int> cpus;
  for (int cpu = 0; cpu < static_cast<int>(allowed.size()); ++cpu) {
    if (allowed.any() ? allowed[cpu] : cpu < os::installed_cpus()) cpus.push_back(cpu);
  }
  return cpus;
}

std::vector<int> cpus_of_class(CoreClass core_class) { return select_class("/", allowed_cpus(), core_class); }

int default_thread_count() {
  const int cores = count_cores("/", allowed_cpus());
  return std::min(cores, cpu_quota().value_or(cores));
}

}  // namespace sporeling
