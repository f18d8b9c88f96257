#include "ir/ops/sentences.h"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/fingerprint.h"
#include "ir/ops/checks.h"

namespace sporeling {
namespace {

constexpr std::string_view kSpaces = " \t\n\v\f\r";
constexpr size_t kLongestSentence = 300;

bool is_in(char letter, std::string_view letters) { return letters.find(letter) != letters.npos; }

std::string trimmed(std::string_view text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(letters) + 1));
}

/// "do n't," becomes "don't,".
std::string attach_contractions(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    size_t length = 0;
    for (const std::string_view ending : {"'t", "'nt", "n't", "'d", "'ll", "'s", "'m", "'ve", "'re"}) {
      const size_t end = i + 1 + ending.size();
      if (!is_in(text[i], kSpaces) || !text.substr(i + 1).starts_with(ending)) continue;
      if (end == text.size() || is_in(text[end], kSpaces) || is_in(text[end], ",;:/")) length = ending.size();
    }
    result += length > 0 ? text.substr(i + 1, length) : text.substr(i, 1);
    i += length;
  }
  return result;
}

/// Replaces the last `ending` in each word that does not begin with it.
std::string spell_out(std::string_view text, std::string_view ending, std::string_view meaning) {
  std::string result;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, std::max<size_t>(text.find_first_of(kSpaces), 1));
    const size_t at = word.rfind(ending);
    result += at == word.npos || at == 0 ? std::string(word)
                                         : concat(word.substr(0, at), meaning, word.substr(at + ending.size()));
    text.remove_prefix(word.size());
  }
  return result;
}

/// Repeated marks become one, which stands apart from the words round it and from the next mark.
std::string space_marks(std::string text) {
  const auto is_mark = [](char letter) { return letter == '?' || letter == '!'; };
  text.erase(std::unique(text.begin(), text.end(), [&](char a, char b) { return a == b && is_mark(a); }), text.end());
  std::string apart;
  for (size_t i = 0; i < text.size(); ++i) {
    const std::string_view letter(&text[i], 1);
    apart += is_mark(text[i]) && i > 0 && !is_mark(text[i - 1]) ? concat(" ", letter, " ") : std::string(letter);
  }
  std::string result;
  for (size_t i = 0; i < apart.size(); ++i) {
    result += apart[i];
    if (is_mark(apart[i]) && is_mark(apart[i + 1])) result += {' ', apart[++i]};
  }
  return result;
}

std::string tidied(std::string_view sentence) {
  std::string text = trimmed(sentence, kSpaces);
  for (char& letter : text) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  std::erase_if(text, [](char letter) { return is_in(letter, ".*()\""); });
  text = attach_contractions(text);
  using Pair = std::pair<std::string_view, std::string_view>;
  for (const auto& [ending, meaning] :
       {Pair{"'ll", " will"}, Pair{"'nt", " not"}, Pair{"'re", " are"}, Pair{"'ve", " have"}, Pair{"n't", " not"}}) {
    text = spell_out(text, ending, meaning);
  }
  std::string spelled;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool is_short = text.compare(i, 3, "i'm") == 0;
    spelled += is_short ? "i am" : text.substr(i, 1);
    if (is_short) i += 2;
  }
  return concat("<S> ", trimmed(space_marks(spelled), concat(kSpaces, ",:;-&'\"")).substr(0, kLongestSentence), " <E>");
}

Tensor list_of(std::vector<std::string> strings) {
  const int64_t count = std::ssize(strings);
  return Tensor::of_strings({count}, std::move(strings));
}

TensorType infer_list(Operands operands) {
  check_count(operands, 1);
  require(operands[0].dtype == DType::kString, "expected strings, not ", operands[0]);
  return {DType::kString, {kDynamic}};
}

}  // namespace

TensorType Fingerprint::infer(Operands operands) {
  check_count(operands, 1);
  require(operands[0].dtype == DType::kString || operands[0].dtype == DType::kU64, "expected strings, not ",
          operands[0]);
  return {DType::kU64, operands[0].shape};
}

void Fingerprint::evaluate(Tensors operands, const Tensor& result) {
  const Tensor& x = operands[0];
  const auto* bytes = reinterpret_cast<const char*>(x.bytes());
  int64_t i = 0;
  for (uint64_t& each : result.elements<uint64_t>()) {
    each = fingerprint(x.dtype() == DType::kString ? x.string_at(i) : std::string_view(bytes + 8 * i, 8));
    ++i;
  }
}

TensorType TidySentences::infer(Operands operands) { return infer_list(operands); }

Value TidySentences::compute(Values operands) {
  std::vector<std::string> sentences(operands[0].tensor().count());
  for (int64_t i = 0; i < std::ssize(sentences); ++i) sentences[i] = tidied(operands[0].tensor().string_at(i));
  return list_of(std::move(sentences));
}

TensorType SkipGrams::infer(Operands operands) const {
  require(size > 0 && most_skipped >= 0, "its size is ", size, ", and it may skip ", most_skipped);
  require_support(size <= kMaxSize, "n-grams of more than ", kMaxSize, " words are not supported");
  return infer_list(operands);
}

Value SkipGrams::compute(Values operands) const {
  std::vector<std::string_view> words;
  std::string_view rest = operands[0].tensor().count() > 0 ? operands[0].tensor().string_at(0) : "";
  while (!rest.empty()) {
    const std::string_view word = rest.substr(0, rest.find(' '));
    if (!word.empty()) words.push_back(word);
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
  }
  std::vector<std::string> grams;
  int64_t tried = 0;
  const std::function<void(const std::string&, int64_t, int64_t)> extend = [&](const std::string& gram, int64_t last,
                                                                               int64_t length) {
    if (++tried > kMaxGrams) fail(Fault::kInvalidInput, "a sentence has more than ", kMaxGrams, " n-grams");
    for (int64_t next = last + 1; length < size && next < std::ssize(words) && next <= last + 1 + most_skipped;
         ++next) {
      extend(concat(gram, " ", words[next]), next, length + 1);
    }
    if (includes_shorter || length == size) grams.push_back(gram);
  };
  for (int64_t first = 0; first < std::ssize(words); ++first) extend(std::string(words[first]), first, 1);
  return list_of(std::move(grams));
}

}  // namespace sporeling
