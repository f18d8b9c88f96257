#include "formats/mindir/literal.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/limits.h"
#include "formats/node_log.h"
#include "formats/wire.h"
#include "ir/elements.h"

namespace sporeling::mindir {
namespace {

using Kind = Literal::Kind;

enum AttributeField : uint32_t {
  kName = 1,
  kFloat,
  kInteger,
  kDouble,
  kText,
  kTensor,
  kFloats = 8,
  kDoubles,
  kIntegers,
  kTexts,
  kTensors,
  kReference = 15,
  kType,
  kValues
};
enum AttributeType { kBoolType = 9, kTupleType = 20, kListType = 21, kNoneType = 25 };
enum TensorField : uint32_t {
  kShape = 1,
  kElementType,
  kTensorName = 7,
  kRawData = 9,
  kExternal = 12,
  kCompression = 16
};
enum ExternalField : uint32_t { kLocation = 1, kOffset, kLength };

std::optional<DType> to_dtype(int64_t code) {
  using enum DType;
  static constexpr std::array<std::optional<DType>, 18> kTypes = {
      std::nullopt, kF32, kU8,  kI8,  kU16, kI16,         kI32,         kI64,  std::nullopt,
      kBool,        kF16, kF64, kU32, kU64, std::nullopt, std::nullopt, kBF16, kF64};
  return code >= 0 && code < std::ssize(kTypes) ? kTypes[code] : std::nullopt;
}

template <typename T>
void append_reals(const Fields& field, DType dtype, std::vector<Literal>& parts) {
  const std::string_view bytes = field.fixed_elements(sizeof(T));
  for (size_t at = 0; at < bytes.size(); at += sizeof(T)) {
    T number = 0;
    std::memcpy(&number, bytes.data() + at, sizeof(T));
    parts.push_back({.kind = Kind::kNumber, .dtype = dtype, .real = number});
  }
}

/// A tensor with no elements stands for its type.
Literal of_tensor(std::string_view tensor, bool is_surely_tensor) {
  if (is_surely_tensor || Fields(tensor).next(kRawData) || Fields(tensor).next(kExternal))
    return {.kind = Kind::kTensor, .bytes = tensor};
  const std::optional<DType> dtype = to_dtype(integer_field(tensor, kElementType));
  return {.kind = Kind::kNumber, .integer = dtype ? ms::to_type_id(*dtype).value_or(0) : 0};
}

Literal read_nested(std::string_view attribute, int depth) {
  check_limit(Limit::kNesting, depth, "an attribute is nested too deep");
  // The older encoding spells the nesting here, as in "scalar:List[value1,]", over the repeated fields.
  const std::string_view reference = bytes_field(attribute, kReference);
  const int64_t type = integer_field(attribute, kType);
  std::vector<Literal> parts;
  for (Fields field(attribute); field.next();) {
    std::vector<int64_t> integers;
    switch (field.number()) {
      case kFloat:
      case kFloats: append_reals<float>(field, DType::kF32, parts); break;
      case kDouble:
      case kDoubles: append_reals<double>(field, DType::kF32, parts); break;
      case kInteger:
      case kIntegers: field.append_integers(integers); break;
      case kText:
      case kTexts: parts.push_back({.kind = Kind::kText, .bytes = field.bytes()}); break;
      case kTensor:
      case kTensors: parts.push_back(of_tensor(field.bytes(), reference.starts_with("tensor"))); break;
      case kValues: parts.push_back(read_nested(field.bytes(), depth + 1)); break;
      default: break;
    }
    for (const int64_t each : integers)
      parts.push_back({Kind::kNumber, type == kBoolType ? DType::kBool : DType::kI64, each});
  }
  if (type == kTupleType || type == kListType || reference.find('[') != reference.npos || parts.size() > 1) {
    return {.kind = Kind::kTuple, .parts = std::move(parts)};
  }
  return parts.empty() || type == kNoneType || reference.starts_with("none") || reference.starts_with("Monad")
             ? Literal()
             : parts[0];
}

}  // namespace

std::vector<double> Literal::numbers(Storage& storage) const {
  constexpr size_t kLargestOption = 1024;
  if (kind == Kind::kNumber) return {is_float(dtype) ? real : static_cast<double>(integer)};
  if (kind == Kind::kTensor && bytes.size() <= kLargestOption)
    return load_all<double>(read_elements(bytes, storage)->tensor());
  std::vector<double> all;
  for (const Literal& part : parts) {
    const std::vector<double> some = part.numbers(storage);
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

Literal read_literal(std::string_view attribute) { return read_nested(attribute, 0); }

std::string_view attribute_name(std::string_view attribute) { return bytes_field(attribute, kName); }

bool describes_result(std::string_view attribute) {
  return bytes_field(attribute, kReference).starts_with("shape:") ||
         (attribute_name(attribute) == "shape" && bytes_field(attribute, kReference).empty());
}

ResultTypes read_result_types(std::string_view attribute) {
  const int64_t type = integer_field(attribute, kType);
  ResultTypes result{.is_tuple = type == kTupleType || type == kListType ||
                                 bytes_field(attribute, kReference).find('[') != attribute.npos};
  for (Fields field(attribute); field.next();) {
    if (field.number() == kTensors) result.types.push_back(read_tensor_info(field.bytes()));
    if (field.number() != kValues) continue;
    const bool is_tensor = Fields(field.bytes()).next(kTensors);
    result.types.push_back(is_tensor ? read_tensor_info(bytes_field(field.bytes(), kTensors)) : ms::TensorInfo());
  }
  return result;
}

std::string_view tensor_name(std::string_view tensor) { return bytes_field(tensor, kTensorName); }

ms::TensorInfo read_tensor_info(std::string_view tensor) {
  ms::TensorInfo info{.name = std::string(tensor_name(tensor)), .dtype = to_dtype(integer_field(tensor, kElementType))};
  const std::vector<int64_t> extents = integers_field(tensor, kShape);
  if (extents.size() <= kMaxRank && std::ranges::all_of(extents, [](int64_t each) { return each >= kDynamic; }))
    info.shape = Shape(extents);
  return info;
}

std::shared_ptr<Constant> read_elements(std::string_view tensor, Storage& storage) {
  const ms::TensorInfo info = read_tensor_info(tensor);
  if (!info.dtype)
    fail(Fault::kUnsupported, "the element type number ", integer_field(tensor, kElementType), " is not supported");
  if (!info.shape || !is_static(*info.shape))
    fail(Fault::kInvalidModel, "the constant '", info.name, "' has no fixed shape");
  require_support(integer_field(tensor, kCompression) == 0, "compressed weights are only supported in .ms files");
  const TensorType type{*info.dtype, *info.shape};
  const std::string_view place = bytes_field(tensor, kExternal);
  if (place.empty()) return storage.lend(type, bytes_field(tensor, kRawData));
  const Storage::Part part =
      storage.external(bytes_field(place, kLocation), integer_field(place, kOffset), integer_field(place, kLength));
  return std::make_shared<Constant>(type, std::as_bytes(std::span(part.bytes)), part.file);
}

}  // namespace sporeling::mindir
