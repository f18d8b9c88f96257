#include "formats/options.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "ir/ops/arithmetic.h"

namespace sporeling {
namespace {

template <typename T>
std::vector<double> widened(const std::vector<T>& values) {
  return std::vector<double>(values.begin(), values.end());
}

std::vector<double> joined_rows(const Table& rows) {
  std::vector<double> all;
  for (size_t i = 0; i < rows.count(0); ++i) {
    const std::vector<int64_t> row = rows.entry(0, i, "row").scalars<int64_t>(0);
    all.insert(all.end(), row.begin(), row.end());
    require(all.size() <= size_t{2} * kMaxRank, "an option has too many entries");
  }
  return all;
}

}  // namespace

std::vector<Options::Field> Options::fields_of(std::string_view layout) {
  std::vector<Field> fields;
  while (!layout.empty()) {
    const std::string_view word = layout.substr(0, layout.find(' '));
    const size_t colon = word.find(':');
    Field& field = fields.emplace_back(Field{word.substr(0, colon), word[colon + 1]});
    if (word.size() > colon + 2) std::from_chars(&word[colon + 3], word.data() + word.size(), field.fallback.emplace());
    layout.remove_prefix(std::min(word.size() + 1, layout.size()));
  }
  return fields;
}

std::string Options::names_in(std::string_view layout) {
  std::string names;
  for (const Field& field : fields_of(layout)) {
    if (field.kind != '!') names += concat(names.empty() ? "" : " ", field.name);
  }
  return names;
}

Options::Options(std::initializer_list<std::pair<std::string_view, std::vector<double>>> numbers) {
  for (const auto& [name, values] : numbers) set(name, values);
}

Options::Options(const Table& table, std::string_view layout) {
  int index = 0;
  for (const auto& [name, kind, fallback] : fields_of(layout)) {
    switch (table.has(index) ? kind : '-') {
      case 'b': set(name, {static_cast<double>(table.scalar<uint8_t>(index))}); break;
      case 'i': set(name, {static_cast<double>(table.scalar<int32_t>(index))}); break;
      case 'l': set(name, {static_cast<double>(table.scalar<int64_t>(index))}); break;
      case 'f': set(name, {table.scalar<float>(index)}); break;
      case 'I': set(name, widened(table.scalars<int32_t>(index))); break;
      case 'L': set(name, widened(table.scalars<int64_t>(index))); break;
      case 'F': set(name, widened(table.scalars<float>(index))); break;
      case 'V': set(name, joined_rows(table.table(index))); break;
      case 's': set_text(name, table.bytes(index)); break;
      case '!': require_support(table.scalar<uint8_t>(index) == 0, "the option '", name, "' is not supported"); break;
      default: break;
    }
    ++index;
  }
  require_support(table.field_count() <= index, "its option number ", table.field_count(), " is not supported");
  complete(layout);
}

Options::Options(std::string_view map, std::string_view layout) {
  for (const auto& [name, kind, fallback] : fields_of(layout)) {
    const std::optional<double> value = flex_number(map, std::string(name).c_str());
    require(value || fallback, "the option '", name, "' is missing");
    set(name, {value.value_or(fallback.value_or(0))});
  }
}

int64_t Options::integer(std::string_view name) const { return as_element<int64_t>(DType::kI32, real(name)); }

const std::vector<double>& Options::list(std::string_view name) const {
  static const std::vector<double> none;
  const auto found = numbers_.find(name);
  return found != numbers_.end() ? found->second : none;
}

Dims Options::dims(std::string_view name) const {
  Dims values;
  for (const double value : list(name)) values.push_back(as_element<int64_t>(DType::kI32, value));
  return values;
}

std::string_view Options::text(std::string_view name) const {
  const auto found = texts_.find(name);
  return found != texts_.end() ? found->second : std::string_view();
}

void Options::complete(std::string_view layout) {
  for (const Field& field : fields_of(layout)) {
    if (field.fallback && !has(field.name)) set(field.name, {*field.fallback});
  }
}

}  // namespace sporeling
