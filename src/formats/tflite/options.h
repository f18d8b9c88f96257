#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/tflite/table.h"

namespace sporeling::tflite {

/// The options of a node, copied out of the file.
///
/// A layout has a word for each field of the table, in order: "name:k" or "name:k=default". The kind `k` is `b` for a
/// byte, `i` for an int32, `f` for a float, `I` and `F` for vectors of those, and `s` for a string. A field of kind `!`
/// is refused if it is set, and one of kind `-` cannot change a result.
class Options {
 public:
  Options() = default;
  /// Fails with `kUnsupported` if the table has a field that the layout lacks.
  Options(const Table& table, std::string_view layout);
  /// From a FlexBuffers map, where the kinds mean nothing and a name with no default is required.
  Options(std::string_view map, std::string_view layout);

  /// The names in a layout, but for those that are refused.
  static std::string names_in(std::string_view layout);

  /// Zero for a name that the layout lacks.
  double real(std::string_view name) const;
  int64_t integer(std::string_view name) const;
  bool flag(std::string_view name) const { return real(name) != 0; }
  const std::vector<double>& list(std::string_view name) const { return numbers_.at(name); }
  /// All its strings, each ended by a NUL.
  const std::string& text() const { return text_; }

 private:
  std::map<std::string_view, std::vector<double>> numbers_;
  std::string text_;
};

}  // namespace sporeling::tflite
