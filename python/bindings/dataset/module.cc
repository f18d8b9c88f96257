#include "transform.h"

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(dataset, module) {
  using namespace sporeling::python;
  nb::set_leak_warnings(false);
  module.doc() = "Transforms for arrays, images, text and sound. The C++ headers of the same names describe each.";
  bind_enumerations(module);
  bind_transform(module);
  for (const auto& [name, bind] : {std::pair("transforms", &bind_general), std::pair("vision", &bind_vision),
                                   std::pair("text", &bind_text), std::pair("audio", &bind_audio)}) {
    nb::module_ part = module.def_submodule(name);
    bind(part);
  }
}
