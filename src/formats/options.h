#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/shape.h"
#include "formats/flat_table.h"

namespace sporeling {

/// The options of a node, copied out of the file.
///
/// A layout has a word for each field of the table, in order: "name:k" or "name:k=default". The kind `k` is `b` for a
/// byte, `i` for an int32, `l` for an int64, `f` for a float, `I`, `L` and `F` for vectors of those, `V` for a table of
/// rows of int64, and `s` for a string. A field of kind `!` is refused if it is set, and one of kind `-` cannot change
/// a result.
class Options {
 public:
  struct Field {
    std::string_view name;
    char kind = '-';
    std::optional<double> fallback;
  };
  static std::vector<Field> fields_of(std::string_view layout);
  /// The names in a layout, but for those that are refused.
  static std::string names_in(std::string_view layout);

  Options() = default;
  Options(std::initializer_list<std::pair<std::string_view, std::vector<double>>> numbers);
  /// Fails with `kUnsupported` if the table has a field that the layout lacks.
  Options(const Table& table, std::string_view layout);
  /// From a FlexBuffers map, where the kinds mean nothing and a name with no default is required.
  Options(std::string_view map, std::string_view layout);

  bool has(std::string_view name) const { return !list(name).empty(); }
  /// Zero, or empty, for a name that it lacks. Integers saturate at 32 bits.
  double real(std::string_view name) const { return has(name) ? list(name)[0] : 0; }
  int64_t integer(std::string_view name) const;
  bool flag(std::string_view name) const { return real(name) != 0; }
  const std::vector<double>& list(std::string_view name) const;
  Dims dims(std::string_view name) const;
  std::string_view text(std::string_view name) const;

  void set(std::string_view name, std::vector<double> numbers) { numbers_[std::string(name)] = std::move(numbers); }
  void set_text(std::string_view name, std::string_view text) { texts_[std::string(name)] = text; }
  /// Takes all the numbers of `other`.
  void merge(const Options& other) {
    for (const auto& [name, numbers] : other.numbers_) numbers_[name] = numbers;
  }
  /// Gives each name in `layout` that it lacks its default.
  void complete(std::string_view layout);

 private:
  std::map<std::string, std::vector<double>, std::less<>> numbers_;
  std::map<std::string, std::string, std::less<>> texts_;
};

}  // namespace sporeling
