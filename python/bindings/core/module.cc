#include "core.h"
#include "include/sporeling/inspect.h"
#include "include/sporeling/text_files.h"

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_core, module) {
  using namespace sporeling::python;
  nb::set_leak_warnings(false);  // A daemon thread may hold a model to the end.
  module.def("version", sporeling::ProductVersion);
  module.def("default_threads", sporeling::DefaultThreads);
  module.def("read_config", [](const std::filesystem::path& file) {
    std::map<std::string, std::map<std::string, std::string>> config;
    check(sporeling::ReadConfig(file, &config));
    return config;
  });
  bind_running(module);
  bind_writing(module);
  bind_training(module);
}
