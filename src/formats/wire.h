#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace sporeling {

/// Steps through the fields of a Protocol Buffers message, and copies nothing. A malformed field, or one that is read
/// as a kind that it is not, fails with `kInvalidModel`.
class Fields {
 public:
  explicit Fields(std::string_view message) : rest_(message) {}

  /// Moves to the next field, and returns false at the end.
  bool next();
  /// Moves to the next field with this number.
  bool next(uint32_t number);

  uint32_t number() const { return number_; }

  int64_t integer() const;
  float real() const;
  /// A string or a nested message.
  std::string_view bytes() const;

  /// Appends this part of a repeated integer field, packed or not.
  void append_integers(std::vector<int64_t>& values) const;
  /// This part of a repeated float or double field, packed or not, as little-endian elements of `width` bytes.
  std::string_view fixed_elements(size_t width) const;

 private:
  enum class Kind { kVarint, kFixed, kBytes };

  std::string_view rest_;
  uint32_t number_ = 0;
  Kind kind_ = Kind::kVarint;
  int64_t integer_ = 0;
  std::string_view bytes_;
};

/// The last string or nested message with this number, and nothing if there is none.
std::string_view bytes_field(std::string_view message, uint32_t number);
/// The last integer with this number, and zero if there is none.
int64_t integer_field(std::string_view message, uint32_t number);
/// The whole of a repeated integer field.
std::vector<int64_t> integers_field(std::string_view message, uint32_t number);

}  // namespace sporeling
