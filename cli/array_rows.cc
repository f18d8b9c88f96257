#include "array_rows.h"

#include <algorithm>
#include <cstring>

#include "loaded_model.h"
#include "text.h"

namespace sporeling::cli {

namespace {

using mindspore::DataType;

template <typename T>
void convert(Array& array, DataType type, const std::string& path) {
  const ElementType& from = element_type(array.type);
  std::string bytes(array.bytes.size() / from.size * sizeof(T), '\0');
  for (size_t i = 0; i < bytes.size() / sizeof(T); ++i) {
    const double number = number_at(from, &array.bytes[i * from.size]);
    if (std::is_integral_v<T> && std::abs(number) > INT32_MAX)
      fail("{} has {}, which is too large to convert", quote(path), number);
    const auto value = static_cast<T>(number);
    std::memcpy(&bytes[i * sizeof(T)], &value, sizeof(T));
  }
  array = {type, array.shape, std::move(bytes)};
}

}  // namespace

void adopt_type(Array& array, DataType type, const std::string& path) {
  if (array.type == type) return;
  const ElementType::Kind kind = element_type(array.type).kind;
  const bool is_integer = kind == ElementType::kSigned || kind == ElementType::kUnsigned;
  if (kind == ElementType::kFloat && type == DataType::kNumberTypeFloat32) convert<float>(array, type, path);
  if (is_integer && type == DataType::kNumberTypeInt32) convert<int32_t>(array, type, path);
  if (is_integer && type == DataType::kNumberTypeInt64) convert<int64_t>(array, type, path);
}

mindspore::MSTensor rows_of(const Array& array, std::span<const int64_t> rows) {
  Shape shape = array.shape;
  const size_t size = array.bytes.size() / shape[0];
  shape[0] = std::ssize(rows);
  mindspore::MSTensor tensor("", array.type, shape, nullptr, 0);
  char* place = writable_bytes(tensor).data();
  for (const int64_t row : rows) place = std::copy_n(&array.bytes[row * size], size, place);
  return tensor;
}

}  // namespace sporeling::cli
