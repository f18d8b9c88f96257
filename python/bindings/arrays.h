#pragma once

#include <nanobind/ndarray.h>

#include <vector>

#include "calls.h"
#include "include/api/types.h"

// Between NumPy's arrays and the library's tensors.

namespace sporeling::python {

/// Objects that stubs show under these names.
struct Array : nb::object {
  NB_OBJECT_DEFAULT(Array, object, "numpy.typing.NDArray[typing.Any]", PyObject_CheckBuffer)
};
inline bool is_anything(PyObject* /*object*/) { return true; }
struct ArrayLike : nb::object {
  NB_OBJECT_DEFAULT(ArrayLike, object, "numpy.typing.ArrayLike", is_anything)
};
struct DTypeLike : nb::object {
  NB_OBJECT_DEFAULT(DTypeLike, object, "numpy.typing.DTypeLike", is_anything)
};

/// Tensors that read the arrays' own memory where its layout allows, and are valid while this lives.
class Borrowed {
 public:
  Borrowed() = default;
  explicit Borrowed(nb::handle arrays) {
    for (const nb::handle array : arrays) add(array);
  }

  mindspore::MSTensor& add(nb::handle array);
  const std::vector<mindspore::MSTensor>& tensors() const { return tensors_; }

 private:
  using View = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

  mindspore::MSTensor& add_view(View view, mindspore::DataType type);

  std::vector<View> views_;
  std::vector<mindspore::MSTensor> tensors_;
};

/// It shares the tensor's memory, and keeps that alive. Strings become an array of `str` objects.
Array array_of(mindspore::MSTensor tensor);
std::vector<Array> arrays_of(const std::vector<mindspore::MSTensor>& tensors);

mindspore::DataType type_of(const DTypeLike& dtype);
/// NumPy's, or "object" for strings.
const char* name_of(mindspore::DataType type);

}  // namespace sporeling::python
