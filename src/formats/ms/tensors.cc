#include "formats/ms/tensors.h"

#include <algorithm>
#include <utility>

#include "base/packed_strings.h"
#include "formats/ms/compression.h"
#include "formats/ms/fields.h"
#include "ir/elements.h"

namespace sporeling::ms {
namespace {

enum Compression { kNone, kIndexed, kSparse, kEntropy, kPacked, kIntegerEntropy };

Table quantization_of(const Table& tensor, size_t index) {
  return tensor.entry(TensorField::kQuantization, static_cast<int64_t>(index), "scale");
}

void read_scales(const Table& tensor, TensorInfo& info, Storage& storage) {
  constexpr double kLargestFactor = 10;
  const size_t count = tensor.count(TensorField::kQuantization);
  // Converters give many a tensor an entry of defaults, and do not always mark a real one as set.
  const auto is_given = [&](int field) { return quantization_of(tensor, 0).has(field); };
  if (count == 0 || (count == 1 && !is_given(QuantizationField::kIsSet) && !is_given(QuantizationField::kScale) &&
                     !is_given(QuantizationField::kZeroPoint)))
    return;
  storage.count_expansion(3 * sizeof(double) * count);
  for (size_t i = 0; i < count; ++i) {
    const Table entry = quantization_of(tensor, i);
    // The corrections count only by channel.
    const double factor = count > 1 ? entry.scalar<float>(QuantizationField::kScaleFactor, 1) : 1;
    info.scales.push_back(entry.scalar<double>(QuantizationField::kScale, 1) *
                          (factor >= 0 && factor <= kLargestFactor ? factor : 1));
    info.zero_points.push_back(entry.scalar<int32_t>(QuantizationField::kZeroPoint));
    info.shifts.push_back(count > 1 ? entry.scalar<float>(QuantizationField::kShift) : 0);
  }
}

/// None if the elements are stored as they are.
std::optional<Tensor> decompress(const Table& tensor, const TensorInfo& info, TensorType type, std::string_view data) {
  const bool has_scales = tensor.count(TensorField::kQuantization) > 0;
  const int bits = has_scales ? quantization_of(tensor, 0).scalar<int32_t>(QuantizationField::kBits, 8) : 8;
  const int compression = tensor.scalar<int32_t>(TensorField::kCompression);
  const bool is_huffman = tensor.scalar<uint8_t>(TensorField::kIsHuffman) != 0;
  const bool is_packed = bits > 0 && bits < 16 && bits != 8 && is_integer(type.dtype) && size_of(type.dtype) <= 2;
  if ((compression == kNone || compression == kPacked) && !is_huffman && !is_packed) return std::nullopt;
  if (compression == kEntropy) type.dtype = DType::kF32;
  require(is_integer(type.dtype) || compression == kEntropy, "a ", type, " tensor cannot be compressed");
  Tensor result(type);
  switch (compression) {
    case kNone:
    case kPacked: is_huffman ? decode_huffman(data, result) : unpack_values(data, bits, result); break;
    case kIndexed: decode_indexed(data, bits, result); break;
    case kSparse: decode_sparse(data, bits, info.zero_points, result); break;
    case kEntropy:
    case kIntegerEntropy: decode_entropy(data, result); break;
    default: fail(Fault::kUnsupported, "the compression number ", compression, " is not supported");
  }
  return result;
}

Tensor look_up_clusters(const Tensor& indices, const std::vector<float>& clusters) {
  Tensor result({DType::kF32, indices.shape()});
  int64_t position = 0;
  for (float& element : result.elements<float>()) {
    const int64_t index = load<int64_t>(indices, position++) + 128;
    require(index < std::ssize(clusters), "it has no cluster number ", index);
    element = clusters[index];
  }
  return result;
}

std::shared_ptr<Constant> read_elements(const Table& tensor, const TensorInfo& info, Storage& storage) {
  const TensorType type{required_dtype(tensor.scalar<int32_t>(TensorField::kType)),
                        info.shape.value_or(Shape{kDynamic})};
  Storage::Part part{tensor.bytes(TensorField::kData)};
  if (part.bytes.empty() && tensor.count(TensorField::kExternal) > 0) {
    const Table place = tensor.entry(TensorField::kExternal, 0, "external part");
    part = storage.external(place.bytes(ExternalField::kLocation), place.scalar<uint64_t>(ExternalField::kOffset),
                            place.scalar<uint64_t>(ExternalField::kLength, UINT64_MAX));
    part.file->fetch(std::as_bytes(std::span(part.bytes)));
  }
  if (type.dtype == DType::kString) {
    std::optional<std::vector<std::string>> strings = unpack_strings(std::as_bytes(std::span(part.bytes)));
    if (!strings) fail(Fault::kInvalidModel, "its strings are malformed");
    storage.count_expansion(part.bytes.size());
    const int64_t count = std::ssize(*strings);
    return std::make_shared<Constant>(Tensor::of_strings({count}, std::move(*strings)));
  }
  // An empty list of axes or extents may have no shape at all.
  if (part.bytes.empty() && type.shape.empty()) return std::make_shared<Constant>(Tensor({type.dtype, {0}}));
  require(is_static(type.shape), "a constant cannot be ", type);
  if (!part.file || part.bytes.size() < byte_size(type)) storage.count_expansion(byte_size(type));
  std::shared_ptr<Constant> constant;
  if (const std::optional<Tensor> decoded = decompress(tensor, info, type, part.bytes)) {
    constant = std::make_shared<Constant>(*decoded);
  } else {
    constant = part.file ? std::make_shared<Constant>(type, std::as_bytes(std::span(part.bytes)), part.file)
                         : storage.lend(type, part.bytes);
  }
  const std::vector<float> clusters = tensor.scalars<float>(TensorField::kClusters);
  if (clusters.empty() || constant->type().dtype != DType::kI8) return constant;
  return std::make_shared<Constant>(look_up_clusters(constant->tensor(), clusters));
}

}  // namespace

std::vector<int32_t> read_integers(const Table& table, int field, Storage& storage) {
  storage.count_expansion(table.count(field) * sizeof(int32_t));
  return table.scalars<int32_t>(field);
}

FileTensor read_tensor(const Table& tensor, Storage& storage) {
  FileTensor made;
  TensorInfo& info = made.info;
  info.name = tensor.bytes(TensorField::kName);
  storage.count_expansion(info.name.size());
  info.dtype = to_dtype(tensor.scalar<int32_t>(TensorField::kType));
  info.has_channels_last = tensor.scalar<int32_t>(TensorField::kFormat) != kFormatNchw;
  const std::vector<int32_t> extents = read_integers(tensor, TensorField::kShape, storage);
  if (extents.size() <= kMaxRank && std::ranges::all_of(extents, [](int32_t each) { return each >= kDynamic; })) {
    info.shape = Shape(std::vector<int64_t>(extents.begin(), extents.end()));
  }
  // A list of strings declares its size in bytes.
  if (info.dtype == DType::kString && extents.size() == 1) info.shape = Shape{kDynamic};
  read_scales(tensor, info, storage);
  const bool is_stored = !tensor.bytes(TensorField::kData).empty() || tensor.count(TensorField::kExternal) > 0;
  const bool may_be_empty = (extents.empty() && info.dtype == DType::kI32) || std::ranges::count(extents, 0) > 0;
  if (is_stored || may_be_empty) made.load = [tensor, info, &storage] { return read_elements(tensor, info, storage); };
  return made;
}

}  // namespace sporeling::ms
