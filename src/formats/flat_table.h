#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/file_bytes.h"

namespace flatbuffers {
class Table;
}

namespace sporeling {

/// A FlatBuffers table, whose fields are verified as they are read. Fields go by their position in the schema. A
/// missing table reads as one with no fields, and a malformed field fails with `kInvalidModel`.
class Table {
 public:
  Table() = default;
  /// `file` is aligned for any scalar.
  static Table root(std::string_view file);

  explicit operator bool() const { return table_ != nullptr; }
  bool has(int field) const;
  /// One past the last field that is present.
  int field_count() const;

  template <typename T>
  T scalar(int field, T fallback = 0) const;
  template <typename T>
  std::vector<T> scalars(int field) const;
  /// A string, or a vector of bytes.
  std::string_view bytes(int field) const;
  Table table(int field) const;

  /// Of a vector of tables.
  size_t count(int field) const;
  /// `role` names the entries if there is no such one.
  Table entry(int field, int64_t index, std::string_view role) const;

 private:
  Table(std::string_view file, const flatbuffers::Table* table) : file_(file), table_(table) {}

  /// The table that the offset at `position` leads to.
  Table follow(size_t position) const;
  std::string_view vector(int field, size_t width) const;

  std::string_view file_;
  const flatbuffers::Table* table_ = nullptr;
};

/// `file`, or an aligned copy: scalars are read where they lie, and a caller's buffer may lie anywhere.
std::shared_ptr<const FileBytes> aligned(std::shared_ptr<const FileBytes> file);

/// The number of this name in a FlexBuffers map, as custom operators keep their options.
std::optional<double> flex_number(std::string_view buffer, const char* name);

}  // namespace sporeling
