#include "core.h"
#include "include/sporeling/inspect.h"
#include "include/sporeling/last_error.h"
#include "include/sporeling/limits.h"
#include "include/sporeling/text_files.h"

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_core, module) {
  using namespace sporeling::python;
  using namespace nb::literals;
  nb::set_leak_warnings(false);  // A daemon thread may hold a model to the end.
  module.def("version", sporeling::ProductVersion);
  module.def("default_threads", sporeling::DefaultThreads);
  module.def("read_config", [](const std::filesystem::path& file) {
    std::map<std::string, std::map<std::string, std::string>> config;
    check(sporeling::ReadConfig(file, &config));
    return config;
  });
  module.def(
      "set_limit",
      [](const std::string& name, int64_t value) {
        if (SporelingSetLimit(name.c_str(), value) != kMSStatusSuccess) throw nb::value_error(SporelingLastError());
      },
      "name"_a, "value"_a, "Changes one of the process's bounds on what a file may ask for. SECURITY.md lists them.");
  module.def(
      "get_limit",
      [](const std::string& name) {
        const int64_t value = SporelingGetLimit(name.c_str());
        if (value < 0) throw nb::value_error(SporelingLastError());
        return value;
      },
      "name"_a);
  bind_running(module);
  bind_writing(module);
  bind_training(module);
}
