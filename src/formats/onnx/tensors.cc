#include "formats/onnx/tensors.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "formats/onnx/wire.h"

namespace sporeling::onnx {
namespace {

enum TensorField : uint32_t {
  kDims = 1,
  kDataType = 2,
  kSegment = 3,
  kFloatData = 4,
  kInt32Data = 5,
  kInt64Data = 7,
  kName = 8,
  kRawData = 9,
  kDoubleData = 10,
  kUint64Data = 11,
  kDataLocation = 14,
};
enum TypeField : uint32_t { kTensorType = 1, kSequenceType = 4, kMapType = 5, kSparseType = 8, kOptionalType = 9 };
enum TensorTypeField : uint32_t { kElementType = 1, kShape = 2 };
enum ShapeField : uint32_t { kDimension = 1 };
enum DimensionField : uint32_t { kExtent = 1 };

struct ElementType {
  std::optional<DType> dtype;
  std::string_view name;  ///< Of a type that we lack.
};

/// By code, from one.
constexpr std::array<ElementType, 26> kElementTypes{{
    {DType::kF32},
    {DType::kU8},
    {DType::kI8},
    {DType::kU16},
    {DType::kI16},
    {DType::kI32},
    {DType::kI64},
    {.name = "string"},
    {DType::kBool},
    {DType::kF16},
    {DType::kF64},
    {DType::kU32},
    {DType::kU64},
    {.name = "complex64"},
    {.name = "complex128"},
    {DType::kBF16},
    {.name = "float8e4m3fn"},
    {.name = "float8e4m3fnuz"},
    {.name = "float8e5m2"},
    {.name = "float8e5m2fnuz"},
    {.name = "uint4"},
    {.name = "int4"},
    {.name = "float4e2m1"},
    {.name = "float8e8m0"},
    {.name = "uint2"},
    {.name = "int2"},
}};

std::shared_ptr<Constant> borrow(const TensorType& type, std::string_view bytes,
                                 const std::shared_ptr<const FileBytes>& file) {
  return std::make_shared<Constant>(type, std::as_bytes(std::span(bytes)), file);
}

void require_count(const TensorType& type, size_t count) {
  require(static_cast<int64_t>(count) == element_count(type.shape), "a ", type, " tensor holds ", count, " elements");
}

std::shared_ptr<Constant> read_floats(const TensorType& type, std::string_view tensor,
                                      const std::shared_ptr<const FileBytes>& file) {
  const size_t width = size_of(type.dtype);
  const size_t size = byte_size(type);
  std::string joined;
  for (Fields field(tensor); field.next(type.dtype == DType::kF32 ? kFloatData : kDoubleData);) {
    const std::string_view part = field.fixed_elements(width);
    if (joined.empty() && part.size() == size && !Fields(field).next(field.number())) return borrow(type, part, file);
    joined += part;
  }
  require_count(type, joined.size() / width);
  return std::make_shared<Constant>(Tensor::copy_of(type, joined.data()));
}

/// The 16-bit floats are stored as integers too, by their bits.
std::shared_ptr<Constant> read_integers(const TensorType& type, std::string_view tensor) {
  const bool is_wide_unsigned = type.dtype == DType::kU32 || type.dtype == DType::kU64;
  const std::vector<int64_t> values =
      integers_field(tensor, type.dtype == DType::kI64 ? kInt64Data : (is_wide_unsigned ? kUint64Data : kInt32Data));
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

std::shared_ptr<Constant> read_tensor(std::string_view tensor, const std::shared_ptr<const FileBytes>& file) {
  std::vector<int64_t> extents;
  int64_t code = 0;
  std::string_view raw;
  for (Fields field(tensor); field.next();) {
    switch (field.number()) {
      case kDims: field.append_integers(extents); break;
      case kDataType: code = field.integer(); break;
      case kRawData: raw = field.bytes(); break;
      case kSegment: fail(Fault::kUnsupported, "tensors in segments are not supported");
      case kDataLocation: require_support(field.integer() == 0, "external data is not supported"); break;
      default: break;
    }
  }
  for (int64_t extent : extents) require(extent >= 0, "a tensor has the extent ", extent);
  const TensorType type{to_dtype(code), Shape(extents)};
  if (!raw.empty()) return borrow(type, raw, file);
  if (type.dtype == DType::kF32 || type.dtype == DType::kF64) return read_floats(type, tensor, file);
  return read_integers(type, tensor);
}

TensorType read_type(std::string_view type) {
  for (Fields field(type); field.next();) {
    require_support(field.number() != kSequenceType, "sequences are not supported");
    require_support(field.number() != kMapType, "maps are not supported");
    require_support(field.number() != kSparseType, "sparse tensors are not supported");
    require_support(field.number() != kOptionalType, "optional values are not supported");
  }
  const std::string_view tensor_type = bytes_field(type, kTensorType);
  const DType dtype = to_dtype(integer_field(tensor_type, kElementType));
  Fields shape(tensor_type);
  require_support(shape.next(kShape), "tensors of unknown rank are not supported");
  return {dtype, read_shape(shape.bytes())};
}

}  // namespace sporeling::onnx
