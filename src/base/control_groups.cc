#include "base/control_groups.h"

#include <algorithm>
#include <limits>

#include "base/integers.h"
#include "base/system_files.h"

namespace sporeling {
namespace {

using std::filesystem::path;
using Quota = std::optional<int64_t>;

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

struct Controller {
  std::string_view name;
  Quota (*quota_of_group)(const path& folder, Hierarchy hierarchy);
};

Quota cpus_of_group(const path& folder, Hierarchy hierarchy) {
  int64_t time = 0;
  int64_t period = 0;
  if (hierarchy == Hierarchy::kV2) {
    const std::string text = read_system_file(folder / "cpu.max");
    std::string_view fields = text;
    time = leading_number(take_field(fields, ' '));
    period = leading_number(fields);
  } else {
    time = leading_number(read_system_file(folder / "cpu.cfs_quota_us"));
    period = leading_number(read_system_file(folder / "cpu.cfs_period_us"));
  }
  if (time <= 0 || period <= 0) return std::nullopt;
  return std::min<int64_t>(ceil_div(time, period), std::numeric_limits<int>::max());
}

Quota memory_of_group(const path& folder, Hierarchy hierarchy) {
  const char* const file = hierarchy == Hierarchy::kV2 ? "memory.max" : "memory.limit_in_bytes";
  const int64_t bytes = leading_number(read_system_file(folder / file));
  return bytes > 0 ? Quota(bytes) : std::nullopt;
}

Quota tighter(Quota a, Quota b) { return !a || (b && *b < *a) ? b : a; }

/// The process's group in the hierarchy that has the controller. Lines read "id:controllers:group".
path own_group(std::string_view memberships, Hierarchy hierarchy, std::string_view controller) {
  while (!memberships.empty()) {
    std::string_view line = take_field(memberships, '\n');
    take_field(line, ':');
    const std::string_view controllers = take_field(line, ':');
    if (hierarchy == Hierarchy::kV2 ? controllers.empty() : list_contains(controllers, controller)) return line;
  }
  return {};
}

/// The limit on the process that one line of the mount table leads to. A line reads
/// "id parent device shown-group mount-point options... - type source controllers".
Quota quota_of_mount(const path& root, std::string_view line, std::string_view memberships,
                     const Controller& controller) {
  for (int skipped = 0; skipped < 3; ++skipped) take_field(line, ' ');
  const std::string_view shown_group = take_field(line, ' ');
  const std::string_view mount_point = take_field(line, ' ');
  while (!line.empty() && take_field(line, ' ') != "-") {
  }
  const std::string_view type = take_field(line, ' ');
  take_field(line, ' ');
  if (type != "cgroup2" && !(type == "cgroup" && list_contains(line, controller.name))) return std::nullopt;

  const Hierarchy hierarchy = type == "cgroup2" ? Hierarchy::kV2 : Hierarchy::kV1;
  const path descent = own_group(memberships, hierarchy, controller.name).lexically_relative(unescape(shown_group));
  if (descent.empty() || *descent.begin() == "..") return std::nullopt;
  path folder = root / unescape(mount_point).relative_path();
  Quota quota = controller.quota_of_group(folder, hierarchy);
  for (const path& child : descent) {
    if (child != ".") quota = tighter(quota, controller.quota_of_group(folder /= child, hierarchy));
  }
  return quota;
}

Quota tightest_quota(const path& root, const Controller& controller) {
  const std::string memberships = read_system_file(root / "proc/self/cgroup");
  const std::string mounts = read_system_file(root / "proc/self/mountinfo");
  Quota quota;
  for (std::string_view lines = mounts; !lines.empty();)
    quota = tighter(quota, quota_of_mount(root, take_field(lines, '\n'), memberships, controller));
  return quota;
}

}  // namespace

std::optional<int> cpu_quota(const path& root) { return tightest_quota(root, {"cpu", cpus_of_group}); }

std::optional<int64_t> memory_quota(const path& root) { return tightest_quota(root, {"memory", memory_of_group}); }

}  // namespace sporeling
