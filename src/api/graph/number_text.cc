#include "api/graph/number_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/text_file.h"
#include "ir/elements.h"

namespace sporeling::api::graph {
namespace {

constexpr std::string_view kSpaces = " \t\v\f";
constexpr size_t kLongestQuote = 40;

template <typename T>
bool parse(std::string_view word, T& number) {
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  return error == std::errc() && end == word.end();
}

template <typename T>
bool store_exactly(const Tensor& tensor, int64_t position, T number) {
  store(tensor, position, number);
  return load<T>(tensor, position) == number && (load<double>(tensor, position) < 0) == (number < 0);
}

bool store_word(const Tensor& tensor, int64_t position, std::string_view word) {
  if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
  if (tensor.dtype() == DType::kBool)
    word = word == "true" || word == "True" ? "1" : word == "false" || word == "False" ? "0" : word;
  double real = 0;
  if (!parse(word, real)) return false;
  if (is_float(tensor.dtype())) {
    store(tensor, position, real);
    return std::isinf(load<double>(tensor, position)) == std::isinf(real);
  }
  if (int64_t whole = 0; parse(word, whole)) return store_exactly(tensor, position, whole);
  if (uint64_t whole = 0; parse(word, whole)) return store_exactly(tensor, position, whole);
  // NumPy writes integers as 1.000e+00. Past 2^53 such a number may have been rounded.
  return std::abs(real) < 0x1p53 && store_exactly(tensor, position, real);
}

}  // namespace

Tensor read_numbers(const FileBytes& file, const TensorType& type) {
  const std::string text = read_text(file);
  const int64_t wanted = element_count(type.shape);
  // A file that is too short for the tensor must not take its memory.
  const Tensor tensor({type.dtype, {std::min(wanted, std::ssize(text))}});
  int64_t count = 0;
  std::string_view rest = text;
  for (size_t number = 1; !rest.empty(); ++number) {
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    for (size_t start = line.find_first_not_of(kSpaces); start != line.npos && line[start] != '#';
         start = line.find_first_not_of(kSpaces)) {
      const std::string_view word = line.substr(start, line.find_first_of(kSpaces, start) - start);
      line.remove_prefix(start + word.size());
      if (count++ >= wanted || store_word(tensor, count - 1, word)) continue;
      const bool has_comma = word.find_first_of(",;") != word.npos;
      fail(Fault::kFile, "line ", number, " of '", file.path(), "' has '", word.substr(0, kLongestQuote),
           "', which is no ", type.dtype,
           has_comma ? "; write a point for decimals, and only spaces between numbers" : "");
    }
  }
  if (count != wanted)
    fail(Fault::kFile, "'", file.path(), "' has ", count, " numbers, but a ", type, " tensor takes ", wanted);
  return tensor.reshaped(type.shape);
}

}  // namespace sporeling::api::graph
