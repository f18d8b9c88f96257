#include "transform.h"

#include <random>

#include "include/dataset/config.h"

namespace sporeling::python {
namespace {

std::mt19937& seeds() {
  static std::mt19937 generator(std::random_device{}());
  return generator;
}

/// Transforms with one seed would make the same draws, so that two flips in a row always went together.
ds::Execute with_own_seed(ds::TensorTransform& transform) {
  ds::config::set_seed(static_cast<int32_t>(seeds()() >> 1));
  return ds::Execute(&transform);
}

nb::object apply(Transform& transform, const nb::args& columns) {
  const Borrowed inputs(columns);
  std::vector<mindspore::MSTensor> outputs;
  call([&] { return transform.execute(inputs.tensors(), &outputs); });
  const std::vector<Array> arrays = arrays_of(outputs);
  if (arrays.size() == 1) return arrays[0];
  return nb::tuple(nb::cast(arrays));
}

}  // namespace

Transform::Transform(const ds::TensorTransform& made, nb::tuple arguments)
    : native(made), execute(with_own_seed(native)), arguments(std::move(arguments)) {}

mindspore::MSTensor native(const ArrayLike& value, Borrowed& borrowed) { return borrowed.add(value); }

mindspore::MSTensor native(const std::optional<ArrayLike>& value, Borrowed& borrowed) {
  return value ? borrowed.add(*value) : mindspore::MSTensor();
}

mindspore::DataType native(const DTypeLike& value, Borrowed& /*borrowed*/) { return type_of(value); }

ds::TensorTransform* native(const OneTransform& value, Borrowed& /*borrowed*/) {
  return &nb::cast<Transform&>(value).native;
}

std::vector<ds::TensorTransform*> native(const Transforms& value, Borrowed& borrowed) {
  std::vector<ds::TensorTransform*> transforms;
  transforms.reserve(value.size());
  for (const OneTransform& each : value) transforms.push_back(native(each, borrowed));
  return transforms;
}

void bind_transform(nb::module_& module) {
  nb::class_<Transform>(module, "Transform", "Threads may share one, and it pickles.")
      .def("__call__", apply, nb::sig("def __call__(self, *columns: numpy.typing.ArrayLike) -> typing.Any"),
           "Gives an array, or a tuple of them for several columns.")
      .def(
          "__reduce__",
          [](nb::pointer_and_handle<Transform> self) { return nb::make_tuple(self.h.type(), self.p->arguments); },
          nb::sig("def __reduce__(self) -> tuple[typing.Any, ...]"));
  module.def(
      "set_seed", [](uint32_t seed) { seeds().seed(seed); }, "seed"_a,
      "Fixes the draws of the transforms that are made from now on.");
}

}  // namespace sporeling::python
