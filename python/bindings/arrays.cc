#include "arrays.h"

#include <algorithm>
#include <array>
#include <memory>

#include "casters.h"

namespace sporeling::python {
namespace {

using mindspore::DataType;
using mindspore::MSTensor;

struct ElementType {
  DataType id;
  const char* name;
  nb::dlpack::dtype dtype;
};

constexpr nb::dlpack::dtype floats_of(nb::dlpack::dtype_code code) { return {static_cast<uint8_t>(code), 16, 1}; }

constexpr auto kTypes = std::to_array<ElementType>({
    {DataType::kNumberTypeFloat32, "float32", nb::dtype<float>()},
    {DataType::kNumberTypeInt64, "int64", nb::dtype<int64_t>()},
    {DataType::kNumberTypeInt32, "int32", nb::dtype<int32_t>()},
    {DataType::kNumberTypeInt16, "int16", nb::dtype<int16_t>()},
    {DataType::kNumberTypeInt8, "int8", nb::dtype<int8_t>()},
    {DataType::kNumberTypeUInt64, "uint64", nb::dtype<uint64_t>()},
    {DataType::kNumberTypeUInt32, "uint32", nb::dtype<uint32_t>()},
    {DataType::kNumberTypeUInt16, "uint16", nb::dtype<uint16_t>()},
    {DataType::kNumberTypeUInt8, "uint8", nb::dtype<uint8_t>()},
    {DataType::kNumberTypeBool, "bool", nb::dtype<bool>()},
    {DataType::kNumberTypeFloat64, "float64", nb::dtype<double>()},
    {DataType::kNumberTypeFloat16, "float16", floats_of(nb::dlpack::dtype_code::Float)},
    {DataType::kNumberTypeBFloat16, "bfloat16", floats_of(nb::dlpack::dtype_code::Bfloat)},
});

nb::object helper(const char* name) { return nb::module_::import_("sporeling._arrays").attr(name); }

MSTensor adopted(MSTensor* made) {
  if (made == nullptr) raise_last_error();
  return *std::unique_ptr<MSTensor, void (*)(MSTensor*)>(made, MSTensor::DestroyTensorPtr);
}

MSTensor tensor_of_strings(const nb::object& array) {
  std::vector<std::string> strings;
  for (const nb::handle each : helper("encoded")(array)) {
    const auto bytes = nb::cast<nb::bytes>(each);
    strings.emplace_back(bytes.c_str(), bytes.size());
  }
  const MSTensor packed = adopted(MSTensor::StringsToTensor("", strings));
  MSTensor shaped("", DataType::kObjectTypeString, nb::cast<std::vector<int64_t>>(array.attr("shape")),
                  packed.Data().get(), packed.DataSize());
  if (shaped == nullptr) raise_last_error();
  return shaped;
}

Array array_of_strings(const MSTensor& tensor) {
  nb::list strings;
  for (const std::string& each : MSTensor::TensorToStrings(tensor)) strings.append(text_of(each));
  const int64_t count = static_cast<int64_t>(strings.size());
  // The shape may count bytes.
  return nb::borrow<Array>(
      helper("strings")(strings, tensor.ElementNum() == count ? tensor.Shape() : std::vector{count}));
}

}  // namespace

MSTensor& Borrowed::add(nb::handle array) {
  if (View view; nb::try_cast(array, view, /*convert=*/false) && view.is_valid()) {
    const auto* type = std::ranges::find(kTypes, view.dtype(), &ElementType::dtype);
    if (type != kTypes.end()) return add_view(std::move(view), type->id);
  }
  const nb::object dense = helper("as_array")(array);
  const DataType type = type_of(nb::borrow<DTypeLike>(dense.attr("dtype")));
  if (type == DataType::kObjectTypeString) return tensors_.emplace_back(tensor_of_strings(dense));
  // NumPy does not export bfloat16.
  return add_view(nb::cast<View>(type == DataType::kNumberTypeBFloat16 ? dense.attr("view")("uint16") : dense), type);
}

MSTensor& Borrowed::add_view(View view, DataType type) {
  const View& kept = views_.emplace_back(std::move(view));
  const std::vector<int64_t> shape(kept.shape_ptr(), kept.shape_ptr() + kept.ndim());
  return tensors_.emplace_back(adopted(MSTensor::CreateRefTensor("", type, shape, kept.data(), kept.nbytes())));
}

Array array_of(MSTensor tensor) {
  if (tensor.DataType() == DataType::kObjectTypeString) return array_of_strings(tensor);
  const auto* type = std::ranges::find(kTypes, tensor.DataType(), &ElementType::id);
  if (type == kTypes.end()) throw nb::type_error("NumPy has no type for this tensor");
  const bool is_bfloat = type->id == DataType::kNumberTypeBFloat16;
  const std::vector<size_t> shape(tensor.Shape().begin(), tensor.Shape().end());
  auto* const owned = new MSTensor(tensor);
  const nb::capsule owner(owned, [](void* each) noexcept { delete static_cast<MSTensor*>(each); });
  void* const data = tensor.ElementNum() == 0 ? owned : tensor.MutableData();
  if (data == nullptr) raise_last_error();
  nb::object array = nb::ndarray<nb::numpy>(data, shape.size(), shape.data(), owner, nullptr,
                                            is_bfloat ? nb::dtype<uint16_t>() : type->dtype)
                         .cast(nb::rv_policy::reference);
  if (is_bfloat) array = array.attr("view")(helper("dtype_named")(type->name));
  return nb::borrow<Array>(array);
}

std::vector<Array> arrays_of(const std::vector<MSTensor>& tensors) {
  std::vector<Array> arrays;
  arrays.reserve(tensors.size());
  for (const MSTensor& tensor : tensors) arrays.push_back(array_of(tensor));
  return arrays;
}

DataType type_of(const DTypeLike& dtype) {
  const auto name = nb::cast<std::string>(helper("name_of")(dtype));
  if (name == "object") return DataType::kObjectTypeString;
  const auto* type = std::ranges::find(kTypes, name, &ElementType::name);
  if (type == kTypes.end()) throw nb::type_error(("tensors cannot have elements of " + name).c_str());
  return type->id;
}

const char* name_of(DataType type) {
  const auto* found = std::ranges::find(kTypes, type, &ElementType::id);
  return found != kTypes.end() ? found->name : "object";
}

}  // namespace sporeling::python
