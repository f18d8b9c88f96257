#include "base/cpus.h"

#ifdef _WIN32
#include <windows.h>
#endif

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <limits>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "base/integers.h"
#include "base/system.h"
#include "base/text.h"

namespace sporeling {
namespace {

using std::filesystem::path;

/// Cores of one design differ by a few percent in their top frequency, and are still of one class.
constexpr double kLeastClassRatio = 1.1;

/// Empty if the file cannot be read.
std::string read_text(const path& file_path) {
  const auto close = [](FILE* file) { std::fclose(file); };
  const std::unique_ptr<FILE, decltype(close)> file(std::fopen(file_path.string().c_str(), "re"), close);
  std::string text;
  if (!file) return text;
  std::array<char, 4096> block{};
  while (const size_t size = std::fread(block.data(), 1, block.size(), file.get())) text.append(block.data(), size);
  return text;
}

/// Removes the text up to the next separator, and returns it.
std::string_view take_field(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

bool list_contains(std::string_view list, std::string_view name) {
  while (!list.empty()) {
    if (take_field(list, ',') == name) return true;
  }
  return false;
}

/// Zero if `text` does not start with a number.
int64_t leading_number(std::string_view text, int base = 10) {
  int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

/// The mount table spells spaces and backslashes in octal, as "\040".
path unescape(std::string_view field) {
  std::string text(take_field(field, '\\'));
  while (field.size() >= 3) {
    text += static_cast<char>(leading_number(field.substr(0, 3), 8));
    field.remove_prefix(3);
    text += take_field(field, '\\');
  }
  return text;
}

enum class Hierarchy { kV1, kV2 };

/// The process's group in the hierarchy that may limit CPU time. Lines read "id:controllers:group".
path own_group(std::string_view memberships, Hierarchy hierarchy) {
  while (!memberships.empty()) {
    std::string_view line = take_field(memberships, '\n');
    take_field(line, ':');
    const std::string_view controllers = take_field(line, ':');
    if (hierarchy == Hierarchy::kV2 ? controllers.empty() : list_contains(controllers, "cpu")) return line;
  }
  return {};
}

std::optional<int> quota_of_group(const path& folder, Hierarchy hierarchy) {
  int64_t time = 0;
  int64_t period = 0;
  if (hierarchy == Hierarchy::kV2) {
    const std::string text = read_text(folder / "cpu.max");
    std::string_view fields = text;
    time = leading_number(take_field(fields, ' '));
    period = leading_number(fields);
  } else {
    time = leading_number(read_text(folder / "cpu.cfs_quota_us"));
    period = leading_number(read_text(folder / "cpu.cfs_period_us"));
  }
  if (time <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::min<int64_t>(ceil_div(time, period), std::numeric_limits<int>::max()));
}

std::optional<int> tighter(std::optional<int> a, std::optional<int> b) { return !a || (b && *b < *a) ? b : a; }

/// The limit on the process that one line of the mount table leads to. A line reads
/// "id parent device shown-group mount-point options... - type source controllers".
std::optional<int> quota_of_mount(const path& root, std::string_view line, std::string_view memberships) {
  for (int skipped = 0; skipped < 3; ++skipped) take_field(line, ' ');
  const path shown_group = unescape(take_field(line, ' '));
  path folder = root / unescape(take_field(line, ' ')).relative_path();
  while (!line.empty() && take_field(line, ' ') != "-") {
  }
  const std::string_view type = take_field(line, ' ');
  take_field(line, ' ');
  if (type != "cgroup2" && !(type == "cgroup" && list_contains(line, "cpu"))) return std::nullopt;
  const Hierarchy hierarchy = type == "cgroup2" ? Hierarchy::kV2 : Hierarchy::kV1;

  const path descent = own_group(memberships, hierarchy).lexically_relative(shown_group);
  if (descent.empty() || *descent.begin() == "..") return std::nullopt;
  std::optional<int> quota = quota_of_group(folder, hierarchy);
  for (const path& child : descent) quota = tighter(quota, quota_of_group(folder /= child, hierarchy));
  return quota;
}

std::string read_attribute(const path& root, int cpu, std::string_view name) {
  return read_text(root / concat("sys/devices/system/cpu/cpu", cpu, "/", name));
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

std::optional<int> cpu_quota(const path& root) {
  const std::string memberships = read_text(root / "proc/self/cgroup");
  const std::string mounts = read_text(root / "proc/self/mountinfo");
  std::optional<int> quota;
  for (std::string_view lines = mounts; !lines.empty();) {
    quota = tighter(quota, quota_of_mount(root, take_field(lines, '\n'), memberships));
  }
  return quota;
}

int default_thread_count() {
  const int cores = count_cores("/", allowed_cpus());
  return std::min(cores, cpu_quota().value_or(cores));
}

}  // namespace sporeling
