#include "formats/onnx/tensors.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/integers.h"
#include "formats/wire.h"
#include "ir/elements.h"
#include "ir/ops/gather.h"

namespace sporeling::onnx {
namespace {

enum TensorField : uint32_t {
  kDims = 1,
  kDataType = 2,
  kSegment = 3,
  kFloatData = 4,
  kInt32Data = 5,
  kStringData = 6,
  kInt64Data = 7,
  kName = 8,
  kRawData = 9,
  kDoubleData = 10,
  kUint64Data = 11,
  kExternalData = 13,
  kDataLocation = 14,
};
enum TypeField : uint32_t { kTensorType = 1, kSequenceType = 4, kMapType = 5, kSparseType = 8, kOptionalType = 9 };
enum EntryField : uint32_t { kKey = 1, kValue = 2 };
enum SparseField : uint32_t { kSparseValues = 1, kSparseIndices = 2, kSparseDims = 3 };
enum WrapperField : uint32_t { kWrapped = 1 };
enum TensorTypeField : uint32_t { kElementType = 1, kShape = 2 };
enum ShapeField : uint32_t { kDimension = 1 };
enum DimensionField : uint32_t { kExtent = 1 };

struct ElementType {
  std::optional<DType> dtype;
  std::string_view name;  ///< Of a type that we lack.
};

/// By code, from one.
constexpr std::array<ElementType, 26> kElementTypes{{
    {DType::kF32},          {DType::kU8},
    {DType::kI8},           {DType::kU16},
    {DType::kI16},          {DType::kI32},
    {DType::kI64},          {DType::kString},
    {DType::kBool},         {DType::kF16},
    {DType::kF64},          {DType::kU32},
    {DType::kU64},          {.name = "complex64"},
    {.name = "complex128"}, {DType::kBF16},
    {DType::kF8E4M3},       {DType::kF8E4M3UnsignedZero},
    {DType::kF8E5M2},       {DType::kF8E5M2UnsignedZero},
    {DType::kU4},           {DType::kI4},
    {DType::kF4E2M1},       {DType::kF8E8M0},
    {DType::kU2},           {DType::kI2},
}};

void require_count(const TensorType& type, size_t count) {
  require(static_cast<int64_t>(count) == element_count(type.shape), "a ", type, " tensor holds ", count, " elements");
}

std::shared_ptr<Constant> read_floats(const TensorType& type, std::string_view tensor, const Storage& storage) {
  const size_t width = size_of(type.dtype);
  const size_t size = byte_size(type);
  std::string joined;
  for (Fields field(tensor); field.next(type.dtype == DType::kF32 ? kFloatData : kDoubleData);) {
    const std::string_view part = field.fixed_elements(width);
    if (joined.empty() && part.size() == size && !Fields(field).next(field.number())) return storage.lend(type, part);
    joined += part;
  }
  require_count(type, joined.size() / width);
  return std::make_shared<Constant>(Tensor::copy_of(type, joined.data()));
}

size_t packed_size(const TensorType& type) {
  return ceil_div(checked_mul(element_count(type.shape), bits_of(type.dtype)), 8);
}

std::shared_ptr<Constant> unpack(const TensorType& type, std::string_view bytes) {
  return std::make_shared<Constant>(unpack_bits(type, std::as_bytes(std::span(bytes))));
}

std::shared_ptr<Constant> read_strings(const Shape& shape, std::string_view tensor) {
  std::vector<std::string> strings;
  for (Fields field(tensor); field.next(kStringData);) strings.emplace_back(field.bytes());
  require_count({DType::kString, shape}, strings.size());
  return std::make_shared<Constant>(Tensor::of_strings(shape, std::move(strings)));
}

std::shared_ptr<Constant> read_external(const TensorType& type, std::string_view tensor, Storage& storage) {
  std::string_view location;
  uint64_t offset = 0;
  uint64_t length = packed_size(type);
  for (Fields field(tensor); field.next(kExternalData);) {
    const std::string_view key = bytes_field(field.bytes(), kKey);
    const std::string_view value = bytes_field(field.bytes(), kValue);
    if (key == "location") location = value;
    if (key != "offset" && key != "length") continue;
    const auto [end, error] =
        std::from_chars(value.data(), value.data() + value.size(), key == "offset" ? offset : length);
    require(error == std::errc() && end == value.data() + value.size(), "its external data has the ", key, " '", value,
            "'");
  }
  const auto [bytes, file] = storage.external(location, offset, length);

  return std::make_shared<Constant>(type, std::as_bytes(std::span(bytes)), file);
}

/// The small floats are stored as integers too, by their bits.
std::shared_ptr<Constant> read_integers(const TensorType& type, std::string_view tensor) {
  const bool is_wide_unsigned = type.dtype == DType::kU32 || type.dtype == DType::kU64;
  const std::vector<int64_t> values =
      integers_field(tensor, type.dtype == DType::kI64 ? kInt64Data : (is_wide_unsigned ? kUint64Data : kInt32Data));
  if (bits_of(type.dtype) < 8) return unpack(type, std::string(values.begin(), values.end()));
  require_count(type, values.size());
  const Tensor result(type);
  const size_t width = size_of(type.dtype);
  for (size_t i = 0; i < values.size(); ++i) std::memcpy(result.bytes() + i * width, &values[i], width);
  return std::make_shared<Constant>(result);
}

Shape read_shape(std::string_view shape) {
  std::vector<int64_t> extents;
  for (Fields dimension(shape); dimension.next(kDimension);) {
    Fields extent(dimension.bytes());
    extents.push_back(extent.next(kExtent) ? std::max(extent.integer(), kDynamic) : kDynamic);
  }
  return Shape(extents);
}

}  // namespace

DType to_dtype(int64_t code) {
  require(code > 0, "an element type is missing");
  require_support(code <= std::ssize(kElementTypes), "the element type number ", code, " is not supported");
  const auto& [dtype, name] = kElementTypes[code - 1];
  if (!dtype) fail(Fault::kUnsupported, "the element type ", name, " is not supported");
  return *dtype;
}

std::string_view tensor_name(std::string_view tensor) { return bytes_field(tensor, kName); }

std::shared_ptr<Constant> read_tensor(std::string_view tensor, Storage& storage) {
  bool is_external = false;
  std::vector<int64_t> extents;
  int64_t code = 0;
  std::string_view raw;
  for (Fields field(tensor); field.next();) {
    switch (field.number()) {
      case kDims: field.append_integers(extents); break;
      case kDataType: code = field.integer(); break;
      case kRawData: raw = field.bytes(); break;
      case kSegment: fail(Fault::kUnsupported, "tensors in segments are not supported");
      case kDataLocation: is_external = field.integer() != 0; break;
      default: break;
    }
  }
  for (int64_t extent : extents) require(extent >= 0, "a tensor has the extent ", extent);
  const TensorType type{to_dtype(code), Shape(extents)};
  if (type.dtype == DType::kString) return read_strings(type.shape, tensor);
  if (is_external) return read_external(type, tensor, storage);
  if (!raw.empty()) return storage.lend(type, raw);
  if (type.dtype == DType::kF32 || type.dtype == DType::kF64) return read_floats(type, tensor, storage);
  return read_integers(type, tensor);
}

std::shared_ptr<Constant> read_sparse_tensor(std::string_view tensor, Storage& storage) {
  const Tensor values = read_tensor(bytes_field(tensor, kSparseValues), storage)->tensor();
  const Tensor indices = read_tensor(bytes_field(tensor, kSparseIndices), storage)->tensor();
  const TensorType type{values.dtype(), Shape(integers_field(tensor, kSparseDims))};
  for (int64_t extent : type.shape) require(extent >= 0, "a tensor has the extent ", extent);
  storage.count_expansion(byte_size(type));
  const bool is_linear = indices.shape().rank() == 1;
  const Tensor zeros = Tensor::zeros(type).reshaped(is_linear ? Shape{element_count(type.shape)} : type.shape);
  const Tensor dense =
      result_of(Scatter{}, std::array{zeros, is_linear ? indices.reshaped({indices.count(), 1}) : indices, values});
  return std::make_shared<Constant>(dense.reshaped(type.shape).clone());
}

TensorType read_type(std::string_view type) {
  if (Fields field(type); field.next(kOptionalType)) type = bytes_field(field.bytes(), kWrapped);
  for (Fields field(type); field.next();) {
    require_support(field.number() != kSequenceType, "a sequence is not supported here, only inside a model");
    require_support(field.number() != kMapType, "maps are not supported");
    require_support(field.number() != kSparseType, "a sparse tensor is not supported here, only as a constant");
  }
  const std::string_view tensor_type = bytes_field(type, kTensorType);
  const DType dtype = to_dtype(integer_field(tensor_type, kElementType));
  Fields shape(tensor_type);
  return shape.next(kShape) ? TensorType{dtype, read_shape(shape.bytes())} : TensorType::of(Form::kUnknown, dtype);
}

DType read_output_dtype(std::string_view type) {
  const bool holds_maps = Fields(bytes_field(bytes_field(type, kSequenceType), kWrapped)).next(kMapType);
  return holds_maps || type.empty() ? DType::kF32 : read_type(type).dtype;
}

}  // namespace sporeling::onnx
