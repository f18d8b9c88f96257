#include <protozero/pbf_reader.hpp>
#include <zlib.h>

#include <bit>
#include <cstring>

#include "base/file_bytes.h"
#include "base/limits.h"
#include "data/sources/row_index.h"
#include "data/sources/schema.h"
#include "data/text/strings.h"

namespace sporeling::data {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

// A record is its length, that length's checksum, its bytes and their checksum.
constexpr int64_t kHead = 12;
constexpr int64_t kTail = 4;

constexpr auto kCastagnoli = [] {
  std::array<uint32_t, 256> table{};
  for (uint32_t i = 0; i < 256; ++i) {
    table[i] = i;
    for (int bit = 0; bit < 8; ++bit) table[i] = (table[i] >> 1) ^ (table[i] % 2 * 0x82F63B78);
  }
  return table;
}();

bool ends_with_checksum(std::string_view bytes) {
  uint32_t crc = ~0U;
  for (const char byte : bytes.substr(0, bytes.size() - kTail))
    crc = kCastagnoli[(crc ^ static_cast<uint8_t>(byte)) & 255] ^ (crc >> 8);
  const uint32_t masked = std::rotr(~crc, 15) + 0xA282EAD8;
  return std::memcmp(&masked, &bytes[bytes.size() - kTail], kTail) == 0;
}

void inflate_into(const std::string& path, std::FILE* spool) {
  const FileBytes file(path);
  z_stream stream = {};
  constexpr int kEitherHeader = 32;
  if (inflateInit2(&stream, MAX_WBITS + kEitherHeader) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
  std::vector<Bytef> block(1 << 16);
  std::string part;
  size_t done = 0;
  int64_t written = 0;
  for (int status = Z_OK;
       (status != Z_STREAM_END || stream.avail_in > 0 || done < file.size()) && std::ferror(spool) == 0;) {
    if (status == Z_STREAM_END) inflateReset(&stream);
    if (stream.avail_in == 0) {
      part = file.copy(done, block.size());
      stream.next_in = reinterpret_cast<Bytef*>(part.data());
      stream.avail_in = part.size();
      done += part.size();
    }
    stream.next_out = block.data();
    stream.avail_out = block.size();
    status = inflate(&stream, Z_NO_FLUSH);
    expect(status == Z_OK || status == Z_STREAM_END, "'", path, "' is cut off, or is not compressed in that way");
    std::fwrite(block.data(), 1, block.size() - stream.avail_out, spool);
    written += std::ssize(block) - stream.avail_out;
    check_limit(Limit::kFileBytes, written, "'", path, "' is too large once it is unpacked");
  }
}

void scan(RowIndex& index, const std::string& path, bool is_compressed) {
  std::FILE* file = is_compressed ? index.open(path, std::bind_front(inflate_into, path)) : index.open(path);
  const int64_t start = ftello(file);
  fseeko(file, 0, SEEK_END);
  const int64_t size = ftello(file) - start;
  for (int64_t at = 0, length = 0; at < size; at += kHead + length + kTail) {
    std::string head(kHead, 0);
    fseeko(file, start + at, SEEK_SET);
    expect(std::fread(head.data(), kHead, 1, file) == 1, "'", path, "' is cut off");
    expect(ends_with_checksum(head), "'", path, "' is damaged at byte ", at,
           ", or is compressed, or is no TFRecord file");
    std::memcpy(&length, head.data(), sizeof length);
    expect(length >= 0 && length <= size - at - kHead - kTail, "'", path, "' is cut off");
    index.add(at + kHead, length + kTail);
  }
}

/// Gives each part of `message` that has this field number.
template <typename Visit>
void for_each_part(pbf_reader message, uint32_t field, const Visit& visit) {
  while (message.next(field, pbf_wire_type::length_delimited)) visit(message.get_view());
}

/// A Feature is a list of strings (field 1), of floats (2) or of integers (3), whose values are in field 1.
Tensor values_of(const pbf_reader& feature) {
  Strings strings;
  std::vector<float> floats;
  std::vector<int64_t> integers;
  DType dtype = DType::kString;
  for_each_part(feature, 1,
                [&](auto list) { for_each_part(pbf_reader(list), 1, [&](auto text) { strings.emplace_back(text); }); });
  for_each_part(feature, 2, [&](auto view) {
    dtype = DType::kF32;
    for (pbf_reader list(view); list.next(1);) {
      if (list.wire_type() == pbf_wire_type::length_delimited) {
        for (const float value : list.get_packed_float()) floats.push_back(value);
      } else {
        expect(list.wire_type() == pbf_wire_type::fixed32, "a list of floats holds something else");
        floats.push_back(list.get_float());
      }
    }
  });
  for_each_part(feature, 3, [&](auto view) {
    dtype = DType::kI64;
    for (pbf_reader list(view); list.next(1);) {
      if (list.wire_type() == pbf_wire_type::length_delimited) {
        for (const int64_t value : list.get_packed_int64()) integers.push_back(value);
      } else {
        expect(list.wire_type() == pbf_wire_type::varint, "a list of integers holds something else");
        integers.push_back(list.get_int64());
      }
    }
  });
  if (dtype == DType::kString) return list_of(std::move(strings));
  return dtype == DType::kF32 ? tensor_of(dtype, {std::ssize(floats)}, floats)
                              : tensor_of(dtype, {std::ssize(integers)}, integers);
}

std::map<std::string, Tensor> features_of(const std::string& record) try {
  expect(ends_with_checksum(record), "its checksum is wrong");
  std::map<std::string, Tensor> features;
  for_each_part({record.data(), record.size() - kTail}, 1, [&](auto table) {
    for_each_part(pbf_reader(table), 1, [&](auto entry) {
      std::string name;
      for_each_part(pbf_reader(entry), 1, [&](auto key) { name = std::string(key); });
      for_each_part(pbf_reader(entry), 2, [&](auto feature) { features[name] = values_of(pbf_reader(feature)); });
    });
  });
  return features;
} catch (const protozero::exception&) {
  fail(Fault::kInvalidInput, "it is not an Example");
}

/// Each string is padded with spaces to the longest.
Tensor as_bytes(const Tensor& list) {
  Strings strings = strings_of(list);
  size_t width = 0;
  for (const std::string& text : strings) width = std::max(width, text.size());
  std::string bytes;
  for (const std::string& text : strings) bytes.append(text).append(width - text.size(), ' ');
  return bytes_tensor(bytes);
}

Row parse(const std::string& record, const Layout& layout) {
  const std::map<std::string, Tensor> features = features_of(record);
  Row row;
  for (const Column& column : layout.columns) {
    expect(features.contains(column.name), "it has no feature '", column.name, "'");
    const Tensor& values = features.at(column.name);
    const bool wants_bytes = values.dtype() == DType::kString && size_of(column.type.dtype) == 1;
    row.push_back(column.fitted(wants_bytes ? as_bytes(values) : values));
  }
  return row;
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset {

using namespace sporeling::data;
using sporeling::DType;

DatasetPointer TFRecord(const Names& dataset_files, const SchemaArgument& schema, const Names& columns_list,
                        int64_t num_samples, ShuffleMode shuffle, int32_t num_shards, int32_t shard_id,
                        bool shard_equal_rows, std::nullptr_t, const std::string& compression_type) {
  return sporeling::data::dataset("TFRecord", [&] {
    check(compression_type.empty() || compression_type == "GZIP" || compression_type == "ZLIB",
          "the compression must be GZIP, ZLIB or none");
    Layout layout = layout_of(schema);
    const Selection selection = {num_samples != 0 ? num_samples : layout.rows, shuffle, num_shards, shard_id,
                                 shard_equal_rows};
    const Names paths = selection.files_among(dataset_files);
    RowIndex index;
    for (const std::string& path : paths) scan(index, path, !compression_type.empty());
    check(index.size() > 0, "there are no rows in '", paths[0], "'");
    if (layout.columns.empty()) {
      for (const auto& [name, values] : naming("the first row", [&] { return features_of(index.bytes(0)); }))
        layout.columns.push_back(
            {name, {values.dtype() == DType::kString ? DType::kU8 : values.dtype(), {sporeling::kDynamic}}});
    }
    layout.choose(columns_list);
    return std::move(index).into_node(layout.names(), selection,
                                      [layout](const std::string& record) { return parse(record, layout); });
  });
}

}  // namespace mindspore::dataset
