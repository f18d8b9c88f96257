#pragma once

#include <mutex>

#include "../casters.h"
#include "include/api/model.h"

// The parts of `sporeling._core`. It is private: the package's Python gives it defaults and documentation.

namespace sporeling::python {

struct Model {
  mindspore::Model api;
  std::mutex running;  ///< Is held from a run until its outputs are copied.
};

/// A name, NumPy's name of a type, a shape and a `Format`.
using Port = std::tuple<nb::str, std::string, std::vector<int64_t>, int>;
std::vector<Port> ports_of(const std::vector<mindspore::MSTensor>& tensors);

void bind_running(nb::module_& module);
void bind_writing(nb::module_& module);
void bind_training(nb::module_& module);

}  // namespace sporeling::python
