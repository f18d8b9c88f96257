#include <algorithm>
#include <cstring>

#include "api/failure.h"
#include "api/tensor_impl.h"
#include "include/api/types.h"

namespace mindspore {
namespace {

using sporeling::api::refuse;

/// The bytes that the count and the offsets of this many strings take.
size_t header_size(size_t count) { return (count + 2) * sizeof(int32_t); }

void write_word(std::byte* data, size_t index, size_t value) {
  const auto word = static_cast<int32_t>(value);
  std::memcpy(data + index * sizeof word, &word, sizeof word);
}

/// Read as unsigned, a negative word is too large for any tensor of strings.
size_t read_word(const std::byte* data, size_t index) {
  uint32_t word = 0;
  std::memcpy(&word, data + index * sizeof word, sizeof word);
  return word;
}

}  // namespace

MSTensor* MSTensor::StringsToTensor(const std::string& name, const std::vector<std::string>& str) {
  return sporeling::api::value_of([&] {
    size_t size = header_size(str.size());
    for (const std::string& text : str) size += text.size();
    if (size > INT32_MAX) refuse(kLiteParamInvalid, "the strings take ", size, " bytes, and the limit is ", INT32_MAX);

    const int64_t extent = static_cast<int64_t>(size);
    const auto tensor = Impl::without_data(name, DataType::kObjectTypeString, {&extent, 1});
    tensor->is_const = true;
    std::byte* data = tensor->mutable_bytes();
    write_word(data, 0, str.size());
    size_t offset = header_size(str.size());
    for (size_t index = 0; index < str.size(); ++index) {
      write_word(data, 1 + index, offset);
      offset += str[index].copy(reinterpret_cast<char*>(data + offset), std::string::npos);
    }
    write_word(data, 1 + str.size(), offset);
    return new MSTensor(tensor);
  });
}

std::vector<std::string> MSTensor::TensorToStrings(const MSTensor& tensor) {
  return sporeling::api::value_of([&] {
    const Impl& impl = sporeling::api::non_null(tensor.impl_.get(), "the tensor");
    const auto require_well_formed = [&](bool condition) {
      if (!condition) refuse(kLiteParamInvalid, "tensor '", impl.name, "' holds no well-formed strings");
    };
    const std::byte* data = impl.bytes();
    const size_t size = tensor.DataSize();
    require_well_formed(impl.type == DataType::kObjectTypeString && data != nullptr && size >= header_size(0));
    const size_t count = read_word(data, 0);
    require_well_formed(header_size(count) <= size);

    std::vector<std::string> strings;
    strings.reserve(count);
    for (size_t index = 0; index < count; ++index) {
      const size_t start = read_word(data, 1 + index);
      const size_t end = read_word(data, 2 + index);
      require_well_formed(header_size(count) <= start && start <= end && end <= size);
      strings.emplace_back(reinterpret_cast<const char*>(data + start), end - start);
    }
    return strings;
  });
}

}  // namespace mindspore
