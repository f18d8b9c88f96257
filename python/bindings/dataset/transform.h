#pragma once

#include <optional>

#include "../casters.h"
#include "include/dataset/execute.h"

// How a transform of the dataset library becomes a Python class.

namespace sporeling::python {

using namespace nb::literals;
namespace ds = mindspore::dataset;

struct Transform {
  /// `arguments` are the constructor's, for a pickle.
  Transform(const ds::TensorTransform& made, nb::tuple arguments);

  ds::TensorTransform native;
  ds::Execute execute;
  nb::tuple arguments;
};

/// A list, for which one number may stand.
template <typename T>
using Many = std::variant<T, std::vector<T>>;
struct OneTransform : nb::object {
  NB_OBJECT_DEFAULT(OneTransform, object, "sporeling.dataset.Transform", nb::isinstance<Transform>)
};
using Transforms = std::vector<OneTransform>;

/// What the library's constructors take for each kind of argument. They copy tensors, so `borrowed` need not outlive
/// them.
template <typename T>
const T& native(const T& value, Borrowed& /*borrowed*/) {
  return value;
}
template <typename T>
std::vector<T> native(const Many<T>& value, Borrowed& /*borrowed*/) {
  return value.index() == 0 ? std::vector<T>{std::get<0>(value)} : std::get<1>(value);
}
mindspore::MSTensor native(const ArrayLike& value, Borrowed& borrowed);
mindspore::MSTensor native(const std::optional<ArrayLike>& value, Borrowed& borrowed);
mindspore::DataType native(const DTypeLike& value, Borrowed& borrowed);
ds::TensorTransform* native(const OneTransform& value, Borrowed& borrowed);
std::vector<ds::TensorTransform*> native(const Transforms& value, Borrowed& borrowed);

/// Gives each of the library's classes a type of its own.
template <typename Native>
struct Bound : Transform {
  using Transform::Transform;
};

/// Adds a constructor, which passes its arguments to the library's. `names` has an `nb::arg` for each.
template <typename... Arguments, typename Native>
nb::class_<Bound<Native>, Transform> add_constructor(nb::class_<Bound<Native>, Transform> type, const auto&... names) {
  return type.def(
      "__init__",
      [](Bound<Native>* place, const Arguments&... arguments) {
        [[maybe_unused]] Borrowed borrowed;
        new (place) Bound<Native>(Native(native(arguments, borrowed)...), nb::make_tuple(arguments...));
      },
      names...);
}

template <typename Native, typename... Arguments>
auto add(nb::module_& module, const char* name, const auto&... names) {
  return add_constructor<Arguments...>(nb::class_<Bound<Native>, Transform>(module, name), names...);
}

void bind_enumerations(nb::module_& module);
void bind_transform(nb::module_& module);
void bind_general(nb::module_& module);
void bind_vision(nb::module_& module);
void bind_text(nb::module_& module);
void bind_audio(nb::module_& module);

}  // namespace sporeling::python
