#include "formats/tflite/options.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/error.h"
#include "ir/ops/arithmetic.h"

namespace sporeling::tflite {
namespace {

struct Field {
  std::string_view name;
  char kind;
  std::optional<int> fallback;
};

std::vector<Field> fields_of(std::string_view layout) {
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

}  // namespace

Options::Options(const Table& table, std::string_view layout) {
  const auto widen = [](const auto& values) { return std::vector<double>(values.begin(), values.end()); };
  int index = 0;
  for (const auto& [name, kind, fallback] : fields_of(layout)) {
    switch (kind) {
      case 'b': numbers_[name].push_back(table.scalar<uint8_t>(index, fallback.value_or(0))); break;
      case 'i': numbers_[name].push_back(table.scalar<int32_t>(index, fallback.value_or(0))); break;
      case 'f': numbers_[name].push_back(table.scalar<float>(index)); break;
      case 'I': numbers_[name] = widen(table.scalars<int32_t>(index)); break;
      case 'F': numbers_[name] = widen(table.scalars<float>(index)); break;
      case 's': text_.append(table.bytes(index)).push_back('\0'); break;
      case '!': require_support(table.scalar<uint8_t>(index) == 0, "the option '", name, "' is not supported"); break;
      default: break;
    }
    ++index;
  }
  require_support(table.field_count() <= index, "its option number ", table.field_count(), " is not supported");
}

Options::Options(std::string_view map, std::string_view layout) {
  for (const auto& [name, kind, fallback] : fields_of(layout)) {
    const std::optional<double> value = flex_number(map, std::string(name).c_str());
    require(value || fallback, "the option '", name, "' is missing");
    numbers_[name].push_back(value.value_or(fallback.value_or(0)));
  }
}

std::string Options::names_in(std::string_view layout) {
  std::string names;
  for (const Field& field : fields_of(layout)) {
    if (field.kind != '!') names += concat(names.empty() ? "" : " ", field.name);
  }
  return names;
}

double Options::real(std::string_view name) const {
  const auto found = numbers_.find(name);
  return found != numbers_.end() ? found->second[0] : 0;
}

int64_t Options::integer(std::string_view name) const { return as_element<int64_t>(DType::kI32, real(name)); }

}  // namespace sporeling::tflite
