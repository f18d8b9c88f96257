#include "formats/tflite/tensors.h"

#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/packed_strings.h"
#include "formats/node_log.h"
#include "formats/tflite/sparse.h"
#include "ir/elements.h"
#include "ir/ops/quantization.h"

namespace sporeling::tflite {
namespace {

enum TensorField {
  kShape,
  kType,
  kBuffer,
  kName,
  kQuantization,
  kIsVariable,
  kSparsity,
  kSignature,
  kExternalBuffer = 10
};
enum QuantizationField { kScale = 2, kZeroPoint, kDetailsType, kScaledAxis = 6 };
enum BufferField { kData, kOffset, kSize };
constexpr int kBuffersField = 4;
constexpr int kComplex64 = 8;

Shape shape_in(const Table& tensor, int field, int64_t least) {
  const std::vector<int32_t> extents = tensor.scalars<int32_t>(field);
  for (const int32_t extent : extents) require(extent >= least, "a tensor has the extent ", extent);
  return Shape(std::vector<int64_t>(extents.begin(), extents.end()));
}

void read_quantization(const Table& quantization, TensorInfo& info) {
  require_support(quantization.scalar<uint8_t>(kDetailsType) == 0,
                  "quantization in blocks, or of a custom kind, is not supported");
  if (!is_integer(info.dtype)) return;
  info.scales = quantization.scalars<float>(kScale);
  info.zero_points = quantization.scalars<int64_t>(kZeroPoint);
  if (info.scales == std::vector{0.0F}) info.scales.clear();
  if (info.zero_points.size() <= 1 || info.scales.empty()) {
    info.zero_points.assign(info.scales.size(), info.zero_points.empty() ? 0 : info.zero_points[0]);
  }
  require(info.zero_points.size() == info.scales.size(), "it has ", info.scales.size(), " scales and ",
          info.zero_points.size(), " zero points");
  for (const int64_t each : info.is_quantized() ? std::span(info.zero_points) : std::span<int64_t>()) {
    const IntegerRange range(info.dtype);
    require(each >= range.low && each <= range.high, "its zero point ", each, " is no ", info.dtype);
  }
  if (info.scales.size() <= 1) return;
  // Some converters give a bias the axis of its weights.
  info.scaled_axis = info.shape.rank() == 1 ? 0 : quantization.scalar<int32_t>(kScaledAxis);
  require(info.scaled_axis >= 0 && info.scaled_axis < info.shape.rank() &&
              info.shape[info.scaled_axis] == std::ssize(info.scales),
          "it has ", info.scales.size(), " scales along axis ", info.scaled_axis, " of ", info.shape);
}

}  // namespace

double TensorInfo::scale() const {
  require_support(scales.size() == 1, "the tensor '", name, "' must have one scale, not ", scales.size());
  require(scales[0] > 0 && std::isfinite(scales[0]), "the tensor '", name, "' has the scale ", double{scales[0]});
  return scales[0];
}

double TensorInfo::zero_point() const { return zero_points.empty() ? 0 : static_cast<double>(zero_points[0]); }

DType to_dtype(int code) {
  using enum DType;
  // A resource is the number of a variable or a table.
  static constexpr std::array<std::optional<DType>, 23> kTypes = {
      kF32, kF16, kI32,         kU8,  kI64, kString, kBool, kI16, kU64, kI8,     kF64,   std::nullopt,
      kU64, kI64, std::nullopt, kU32, kU16, kI4,     kBF16, kI2,  kU4,  kF8E4M3, kF8E5M2};
  const std::optional<DType> dtype = code >= 0 && code < std::ssize(kTypes) ? kTypes[code] : std::nullopt;
  if (dtype) return *dtype;
  fail(Fault::kUnsupported, "the element type ",
       code == 11   ? "complex128"
       : code == 14 ? "variant"
                    : concat("number ", code),
       " is not supported");
}

TensorInfo read_tensor_info(const Table& tensor) {
  const int code = tensor.scalar<uint8_t>(kType);
  TensorInfo info{.name = std::string(tensor.bytes(kName)),
                  .dtype = to_dtype(code),
                  .shape = shape_in(tensor, kShape, 0),
                  .signature = shape_in(tensor, kSignature, kDynamic),
                  .is_complex = code == kComplex64,
                  .is_variable = tensor.scalar<uint8_t>(kIsVariable) != 0};
  if (info.signature.rank() != info.shape.rank()) info.signature = info.shape;
  read_quantization(tensor.table(kQuantization), info);
  return info;
}

Buffers::Buffers(const Table& model, std::string_view content, std::shared_ptr<const FileBytes> file)
    : model_(model), content_(content), file_(std::move(file)), unpacking_(content.size()) {}

std::shared_ptr<Constant> Buffers::read(const Table& tensor, const TensorInfo& info) {
  require_support(tensor.scalar<uint32_t>(kExternalBuffer) == 0, "elements in another file are not supported");
  const TensorType type{info.dtype, info.shape};
  std::string_view bytes;
  if (const auto index = tensor.scalar<uint32_t>(kBuffer); index != 0) {
    const Table buffer = model_.entry(kBuffersField, index, "buffer");
    const auto offset = buffer.scalar<uint64_t>(kOffset);
    const auto size = buffer.scalar<uint64_t>(kSize);
    require(offset <= 1 || (offset <= content_.size() && size <= content_.size() - offset),
            "its elements lie past the end of the file");
    bytes = offset > 1 ? content_.substr(offset, size) : buffer.bytes(kData);
  }
  if (bytes.empty() && !type.shape.contains(0) && !tensor.has(kSparsity)) return nullptr;
  count(type);
  const std::span<const std::byte> elements = std::as_bytes(std::span(bytes));
  if (type.dtype == DType::kString && !bytes.empty()) {
    std::optional<std::vector<std::string>> strings = unpack_strings(elements);
    if (!strings || std::ssize(*strings) != element_count(type.shape))
      fail(Fault::kInvalidModel, "its strings are malformed");
    return std::make_shared<Constant>(Tensor::of_strings(type.shape, std::move(*strings)));
  }
  if (tensor.has(kSparsity)) return std::make_shared<Constant>(densify(tensor.table(kSparsity), type, elements));
  return std::make_shared<Constant>(type, elements, file_);
}

Tensor Buffers::initial_value(const TensorInfo& info) {
  require_support(info.dtype != DType::kString, "a variable of strings is not supported");
  count({info.dtype, info.shape});
  Tensor value = Tensor::zeros({info.dtype, info.shape});
  for (int64_t i = 0, count = value.count(); i < count && info.dtype == DType::kI8; ++i)
    store(value, i, info.zero_point());
  return value;
}

}  // namespace sporeling::tflite
