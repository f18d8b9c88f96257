#include "npy.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <filesystem>
#include <utility>

#include "files.h"
#include "npy_header.h"
#include "paths.h"
#include "text.h"

namespace sporeling::cli {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kMaxHeaderSize = size_t{1} << 20;

std::string read_header_part(InputFile& file, size_t size) {
  std::string bytes = file.read(size);
  if (bytes.size() < size) fail("it is cut off inside its header");
  return bytes;
}

NpyHeader read_header(InputFile& file) {
  const std::string magic = file.read(kMagic.size());
  if (magic.empty()) fail("it is empty");
  if (magic.starts_with("PK")) fail("it is a .npz or zip archive; save each array as a .npy file, with numpy.save");
  if (!kMagic.starts_with(magic)) fail("it is not a .npy file; numpy.save writes those");

  const std::string version = read_header_part(file, 2);
  const auto major = static_cast<uint8_t>(version[0]);
  const auto minor = static_cast<uint8_t>(version[1]);
  if (major < 1 || major > 3 || minor != 0) fail("its .npy format version is {}.{}, not 1.0, 2.0 or 3.0", major, minor);

  const std::string size_field = read_header_part(file, major == 1 ? 2 : 4);
  uint32_t size = 0;
  std::memcpy(&size, size_field.data(), size_field.size());
  if (size > kMaxHeaderSize) fail("its header claims {} bytes, over the limit of {}", size, byte_size(kMaxHeaderSize));
  return parse_npy_header(read_header_part(file, size));
}

size_t data_size(const NpyHeader& header) {
  auto size = static_cast<int64_t>(header.type.size);
  for (const int64_t extent : header.shape) {
    if (__builtin_mul_overflow(size, std::max<int64_t>(extent, 1), &size)) {
      fail("its header gives the shape {}, which is too large", shape_text(header.shape));
    }
  }
  return std::count(header.shape.begin(), header.shape.end(), 0) > 0 ? 0 : size;
}

std::string read_data(InputFile& file, const NpyHeader& header) {
  const size_t size = data_size(header);
  const auto require_size = [&](uint64_t found) {
    const std::string type = type_text(header.type.id, header.shape);
    if (found < size) fail("it is cut off: {} takes {} bytes, but only {} follow the header", type, size, found);
    if (found > size) fail("it holds more than the {} bytes of its {}; save one array to a file", size, type);
  };
  if (const auto remaining = file.remaining()) require_size(*remaining);
  std::string bytes = file.read(size);
  require_size(bytes.size() + file.read(1).size());
  return bytes;
}

void swap_byte_order(std::string& bytes, size_t element_size) {
  for (size_t at = 0; at < bytes.size(); at += element_size) std::reverse(&bytes[at], &bytes[at + element_size]);
}

std::string to_row_major(const std::string& column_major, Shape shape, size_t element_size) {
  std::erase(shape, 1);  // These axes move nothing, and would each cost a step an element.
  Shape strides(shape.size(), static_cast<int64_t>(element_size));
  for (size_t axis = 1; axis < shape.size(); ++axis) strides[axis] = strides[axis - 1] * shape[axis - 1];

  std::string row_major(column_major.size(), '\0');
  Shape index(shape.size());
  int64_t from = 0;
  for (size_t to = 0; to < row_major.size(); to += element_size) {
    std::memcpy(&row_major[to], &column_major[from], element_size);
    for (size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++index[axis] < shape[axis]) break;
      from -= strides[axis] * std::exchange(index[axis], 0);
    }
  }
  return row_major;
}

/// NumPy pads each string with NULs.
std::vector<std::string> strings_in(std::string_view bytes, const ElementType& type) {
  std::vector<std::string> strings;
  for (size_t at = 0; at < bytes.size(); at += type.size) {
    std::string& each = strings.emplace_back(bytes.substr(at, type.size));
    if (type.kind == ElementType::kUnicode) {
      std::u32string wide(type.size / sizeof(char32_t), 0);
      std::memcpy(wide.data(), each.data(), type.size);
      each = std::filesystem::path(wide).string();
    }
    each.erase(each.find_last_not_of('\0') + 1);
  }
  return strings;
}

void write_array(const std::string& path, const ElementType& type, const Shape& shape, std::string_view bytes) {
  constexpr size_t kAlignment = 64;
  constexpr size_t kPrefixSize = kMagic.size() + 4;
  std::string dictionary = npy_dictionary(type, shape);
  dictionary.append(kAlignment - 1 - (kPrefixSize + dictionary.size()) % kAlignment, ' ');
  dictionary += '\n';
  const std::string version_and_size = {1, 0, static_cast<char>(dictionary.size() & 0xFF),
                                        static_cast<char>(dictionary.size() >> 8)};
  replace_file(path, {kMagic, version_and_size, dictionary, bytes});
}

}  // namespace

Array read_npy(const std::string& path) {
  try {
    InputFile file(path);
    const NpyHeader header = read_header(file);
    std::string bytes = read_data(file, header);
    if (header.big_endian)
      swap_byte_order(bytes, header.type.kind == ElementType::kUnicode ? sizeof(char32_t) : header.type.size);
    if (header.type.kind == ElementType::kBool) {
      for (char& byte : bytes) byte = static_cast<char>(byte != 0);  // NumPy saves a view of other bytes as it is.
    }
    if (header.fortran_order) bytes = to_row_major(bytes, header.shape, header.type.size);
    if (header.type.id == mindspore::DataType::kObjectTypeString)
      return {header.type.id, header.shape, {}, strings_in(bytes, header.type)};
    return {header.type.id, header.shape, std::move(bytes)};
  } catch (const std::runtime_error& error) {
    fail("cannot read {}: {}", quote(path), error.what());
  }
}

void write_npy(const std::string& path, mindspore::DataType type, const Shape& shape, std::string_view bytes) {
  write_array(path, element_type(type), shape, bytes);
}

void write_npy(const std::string& path, const Shape& shape, const std::vector<std::string>& strings) {
  ElementType type = element_type(mindspore::DataType::kObjectTypeString);
  std::vector<std::u32string> texts;
  for (const std::string& each : strings) {
    type.size = std::max(type.size, texts.emplace_back(path_of(each).u32string()).size() * sizeof(char32_t));
  }
  std::string bytes(texts.size() * type.size, '\0');
  for (size_t i = 0; i < texts.size(); ++i)
    std::memcpy(&bytes[i * type.size], texts[i].data(), texts[i].size() * sizeof(char32_t));
  write_array(path, type, shape, bytes);
}

}  // namespace sporeling::cli
