#include "include/dataset/transforms.h"
#include "transform.h"

namespace sporeling::python {
namespace {

using namespace ds::transforms;

using Selection = std::variant<nb::slice, Many<int64_t>>;

ds::SliceOption option_of(const Selection& selection, Borrowed& borrowed) {
  if (const auto* indices = std::get_if<Many<int64_t>>(&selection)) return ds::SliceOption(native(*indices, borrowed));
  Py_ssize_t start = 0;
  Py_ssize_t stop = 0;
  Py_ssize_t step = 0;
  if (PySlice_Unpack(std::get<nb::slice>(selection).ptr(), &start, &stop, &step) != 0) nb::raise_python_error();
  return ds::SliceOption(ds::Slice(start, stop, step));
}

void make_slice(Bound<Slice>* place, const std::vector<Selection>& axes) {
  Borrowed borrowed;
  std::vector<ds::SliceOption> options;
  options.reserve(axes.size());
  for (const Selection& axis : axes) options.push_back(option_of(axis, borrowed));
  new (place) Bound<Slice>(Slice(options), nb::make_tuple(axes));
}

}  // namespace

void bind_general(nb::module_& module) {
  add<Compose, Transforms>(module, "Compose", "transforms"_a);
  add<Concatenate, int8_t, std::optional<ArrayLike>, std::optional<ArrayLike>>(
      module, "Concatenate", "axis"_a = 0, "prepend"_a = nb::none(), "append"_a = nb::none());
  add<Duplicate>(module, "Duplicate");
  add<Fill, ArrayLike>(module, "Fill", "fill_value"_a);
  add<Mask, ds::RelationalOp, ArrayLike, DTypeLike>(module, "Mask", "op"_a, "constant"_a, "ms_type"_a = "bool");
  add<OneHot, int32_t, float>(module, "OneHot", "num_classes"_a, "smoothing_rate"_a = 0.0);
  add<PadEnd, Many<int64_t>, std::optional<ArrayLike>>(module, "PadEnd", "pad_shape"_a, "pad_value"_a = nb::none());
  add<RandomApply, Transforms, float>(module, "RandomApply", "transforms"_a, "prob"_a = 0.5);
  add<RandomChoice, Transforms>(module, "RandomChoice", "transforms"_a);
  add<TypeCast, DTypeLike>(module, "TypeCast", "data_type"_a);
  add<Unique>(module, "Unique");
  nb::class_<Bound<Slice>, Transform>(module, "Slice").def("__init__", make_slice, "slice_input"_a);
}

}  // namespace sporeling::python
