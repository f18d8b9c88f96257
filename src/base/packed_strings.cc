#include "base/packed_strings.h"

#include <cstdint>
#include <cstring>

#include "base/error.h"

namespace sporeling {
namespace {

size_t header_size(size_t count) { return (count + 2) * sizeof(int32_t); }

void append_word(std::string& packed, size_t value) {
  const auto word = static_cast<int32_t>(value);
  packed.append(reinterpret_cast<const char*>(&word), sizeof word);
}

/// Read as unsigned, a negative word is too large for any tensor of strings.
size_t read_word(std::span<const std::byte> packed, size_t index) {
  uint32_t word = 0;
  std::memcpy(&word, &packed[index * sizeof word], sizeof word);
  return word;
}

}  // namespace

std::string pack_strings(std::span<const std::string> strings) {
  std::string packed;
  append_word(packed, strings.size());
  size_t size = header_size(strings.size());
  append_word(packed, size);
  for (const std::string& text : strings) append_word(packed, size += text.size());
  if (size > INT32_MAX)
    fail(Fault::kInvalidArgument, "the strings take ", size, " bytes, and the limit is ", INT32_MAX);
  for (const std::string& text : strings) packed += text;
  return packed;
}

std::optional<std::vector<std::string>> unpack_strings(std::span<const std::byte> packed) {
  if (packed.size() < header_size(0)) return std::nullopt;
  const size_t count = read_word(packed, 0);
  if (header_size(count) > packed.size()) return std::nullopt;
  std::vector<std::string> strings;
  strings.reserve(count);
  for (size_t index = 0; index < count; ++index) {
    const size_t start = read_word(packed, 1 + index);
    const size_t end = read_word(packed, 2 + index);
    if (start < header_size(count) || end < start || end > packed.size()) return std::nullopt;
    strings.emplace_back(reinterpret_cast<const char*>(packed.data() + start), end - start);
  }
  return strings;
}

}  // namespace sporeling
