#include "npy_header.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "text.h"

namespace sporeling::cli {
namespace {

constexpr size_t kMaxRank = 64;  // NumPy's own limit.

/// Takes Python's tokens from the front of a header.
class Tokens {
 public:
  explicit Tokens(std::string_view header) : rest_(header) {}

  bool accept(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) reject(quote(token));
  }

  void expect_end() {
    skip_space();
    if (!rest_.empty()) reject("nothing more");
  }

  /// Calls `read_item` for each item of a list with commas, and takes the closing bracket.
  template <typename ReadItem>
  void items_until(std::string_view bracket, const ReadItem& read_item) {
    while (!accept(bracket)) {
      read_item();
      if (!accept(",")) return expect(bracket);
    }
  }

  std::string_view string() {
    skip_space();
    const bool opens = rest_.starts_with('\'') || rest_.starts_with('"');
    const size_t end = opens ? rest_.find(rest_.front(), 1) : std::string_view::npos;
    if (end == std::string_view::npos) reject("a string");
    const std::string_view value = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return value;
  }

  bool boolean() {
    if (accept("True")) return true;
    if (!accept("False")) reject("True or False");
    return false;
  }

  int64_t extent() {
    skip_space();
    int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc() || value < 0) reject("an extent from 0 to 2^63 - 1");
    rest_.remove_prefix(end - rest_.data());
    accept("L");  // Python 2 marked its long integers.
    return value;
  }

 private:
  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  [[noreturn]] void reject(std::string_view expected) const {
    fail("its header is damaged: expected {} at {}", expected, rest_.empty() ? "the end" : quote(rest_.substr(0, 24)));
  }

  std::string_view rest_;
};

[[noreturn]] void reject_type(std::string_view name) {
  fail("it holds {}, but an input must be bool, an integer type, a float type of up to 64 bits, or strings", name);
}

std::string_view foreign_type_name(std::string_view code) {
  if (code == "c8") return "complex64 numbers";
  if (code == "c16") return "complex128 numbers";
  if (code == "f12" || code == "f16") return "long double numbers";
  switch (code.empty() ? '\0' : code.front()) {
    case 'c': return "complex long double numbers";
    case 'O': return "Python objects";
    case 'M': return "datetime64 dates";
    case 'm': return "timedelta64 durations";
    case 'V': return "raw bytes";
    default: return "an unknown type";
  }
}

std::string type_code(const ElementType& type) {
  return text("{}{}", static_cast<char>(type.kind),
              type.kind == ElementType::kUnicode ? type.size / sizeof(char32_t) : type.size);
}

ElementType parse_type(std::string_view descriptor) {
  const std::string_view code = descriptor.substr(descriptor.find_first_of("<>|=") == 0 ? 1 : 0);
  if (code.starts_with(ElementType::kUnicode) || code.starts_with(ElementType::kBytes)) {
    uint32_t length = 0;
    std::from_chars(code.data() + 1, code.data() + code.size(), length);
    const auto kind = static_cast<ElementType::Kind>(code[0]);
    const ElementType type{mindspore::DataType::kObjectTypeString, "string", kind,
                           length * (kind == ElementType::kUnicode ? sizeof(char32_t) : 1)};
    if (length > 0 && code == type_code(type)) return type;
  }
  for (const ElementType& type : element_types()) {
    if (code == type_code(type)) return type;
  }
  reject_type(text("{} ({})", foreign_type_name(code), quote(descriptor.substr(0, 24))));
}

Shape parse_shape(Tokens& tokens) {
  Shape shape;
  tokens.expect("(");
  tokens.items_until(")", [&] {
    if (shape.size() == kMaxRank) fail("its header gives more than {} axes", kMaxRank);
    shape.push_back(tokens.extent());
  });
  return shape;
}

}  // namespace

NpyHeader parse_npy_header(std::string_view dictionary) {
  std::optional<std::string_view> descriptor;
  std::optional<bool> fortran_order;
  std::optional<Shape> shape;
  Tokens tokens(dictionary);
  tokens.expect("{");
  tokens.items_until("}", [&] {
    const std::string_view key = tokens.string();
    tokens.expect(":");
    if (key == "descr" && !descriptor) {
      if (tokens.accept("[")) reject_type("records (a structured type)");
      descriptor = tokens.string();
    } else if (key == "fortran_order" && !fortran_order) {
      fortran_order = tokens.boolean();
    } else if (key == "shape" && !shape) {
      shape = parse_shape(tokens);
    } else {
      fail("its header is damaged: the key {} is unknown or repeated", quote(key.substr(0, 24)));
    }
  });
  tokens.expect_end();
  if (!descriptor || !fortran_order || !shape) fail("its header is damaged: it needs descr, fortran_order and shape");
  return {parse_type(*descriptor), *shape, descriptor->starts_with('>'), *fortran_order};
}

std::string npy_dictionary(const ElementType& type, const Shape& shape) {
  std::vector<std::string> extents;
  for (const int64_t extent : shape) extents.push_back(std::to_string(extent));
  return text("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}", type.size == 1 ? '|' : '<',
              type_code(type), join(extents, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace sporeling::cli
