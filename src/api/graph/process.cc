#include "api/graph/process.h"

#include <filesystem>

#include "api/graph/edge.h"
#include "api/locks.h"
#include "base/paths.h"
#include "base/replace_file.h"

namespace sporeling::api::graph {
namespace {

struct ProcessSettings {
  std::string policy = "ms";
  std::string target = "CPU";
  std::string save_path;
  int save_mode = 0;
  int saved = 0;
};

/// Gives a copy of the settings, after `change`.
ProcessSettings settings(const std::function<void(ProcessSettings&)>& change = nullptr) {
  const auto lock = lock_bookkeeping();
  static auto* const present = new ProcessSettings;  // Never destroyed: a static object may run a graph.
  if (change) change(*present);
  return *present;
}

STATUS set_text(std::string ProcessSettings::*member, const char* text) {
  return to_c(
      status_of([&] { settings([&](ProcessSettings& present) { present.*member = &non_null(text, "the string"); }); }));
}

}  // namespace

void require_cpu_target() {
  const std::string target = settings().target;
  if (target != "CPU")
    refuse(mindspore::kLiteNotSupport, "graphs do not run on ", target, ": set the device target to CPU");
}

void save_listing(const Graph& graph) {
  const ProcessSettings now =
      settings([](ProcessSettings& present) { present.saved += present.save_mode > 0 ? 1 : 0; });
  if (now.save_mode <= 0) return;
  std::string text;
  for (size_t value = 0; value < graph.nodes.size(); ++value) {
    const Node& node = graph.nodes[value];
    text += concat("%", value, " = ", node.op ? node.op.name() : node.is_constant() ? "constant" : "input");
    for (const ValueId operand : node.operands) text += concat(" %", operand);
    text += concat(" : ", node.type, "\n");
  }
  for (const Port& output : graph.outputs) text += concat("output %", output.value, "\n");
  if (!now.save_path.empty()) std::filesystem::create_directories(path_of(now.save_path));
  replace_file((path_of(now.save_path) / concat("graph_", now.saved, ".ir")).string(), text);
}

}  // namespace sporeling::api::graph

using namespace sporeling::api;
using namespace sporeling::api::graph;

ResMgrHandle MSResourceManagerCreate() {
  return value_of([] { return new Manager; });
}

void MSResourceManagerDestroy(ResMgrHandle res_mgr) { delete static_cast<Manager*>(res_mgr); }

void MSSetInfer(ResMgrHandle res_mgr, bool infer) {
  attempt(res_mgr, [&](Manager& manager) { manager.infers = infer; });
}

bool MSGetInfer(ResMgrHandle res_mgr) {
  return value_of([&] { return Manager::of(res_mgr).infers; });
}

// One engine serves both modes, and there is one device.
void MSSetEagerMode(bool /*eager_mode*/) {}
void MSSetDeviceId(uint32_t /*device_id*/) {}

STATUS MSSetBackendPolicy(const char* policy) {
  constexpr std::string_view kKnown[] = {"ms", "vm", "ge", "ge_only", "vm_prior"};
  if (policy == nullptr || std::ranges::count(kKnown, policy) > 0) return set_text(&ProcessSettings::policy, policy);
  return to_c(status_of([&] { refuse(mindspore::kLiteParamInvalid, "there is no back-end policy '", policy, "'"); }));
}

STATUS MSGetBackendPolicy(char str_buf[], size_t str_len) {
  return to_c(status_of([&] { copy_text(settings().policy, str_buf, str_len); }));
}

void MSSetDeviceTarget(const char* device) { set_text(&ProcessSettings::target, device); }

STATUS MSGetDeviceTarget(char str_buf[], size_t str_len) {
  return to_c(status_of([&] { copy_text(settings().target, str_buf, str_len); }));
}

void MSSetIRGraphsSaveMode(int save_mode) {
  value_of([&] { settings([&](ProcessSettings& present) { present.save_mode = save_mode; }); });
}

void MSSetIRGraphsSavePath(const char* save_path) { set_text(&ProcessSettings::save_path, save_path); }
