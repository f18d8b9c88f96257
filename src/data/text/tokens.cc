#include "data/text/tokens.h"

#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include "include/dataset/text.h"

namespace sporeling::data {
namespace {

constexpr int kSpace = -2;

/// A token for each run of characters of one kind.
Tokens runs_of(const std::string& text, bool keeps_spaces, int (*kind_of)(UChar32)) {
  Tokens tokens;
  int last = kSpace;
  for (size_t at = 0; at < text.size();) {
    const size_t begin = at;
    const UChar32 character = next_character(text, at);
    const int kind = u_isUWhiteSpace(character) != 0 ? kSpace : kind_of(character);
    if (kind != kSpace || keeps_spaces) {
      if (kind != last || tokens.empty()) tokens.push_back({"", begin});
      tokens.back().text.append(text, begin, at - begin);
      tokens.back().end = at;
    }
    last = kind;
  }
  return tokens;
}

int script_of(UChar32 character) {
  UErrorCode status = U_ZERO_ERROR;
  return uscript_getScript(character, &status);
}

}  // namespace

Row columns_of(Tokens tokens, bool with_offsets) {
  Strings texts;
  std::vector<uint32_t> begins;
  std::vector<uint32_t> ends;
  for (Token& token : tokens) {
    texts.push_back(std::move(token.text));
    begins.push_back(token.begin);
    ends.push_back(token.end);
  }
  if (!with_offsets) return {list_of(std::move(texts))};
  const Shape shape = {std::ssize(tokens)};
  return {list_of(std::move(texts)), tensor_of(DType::kU32, shape, begins), tensor_of(DType::kU32, shape, ends)};
}

std::string only_text(const Row& row) {
  expect_columns(row, 1);
  Strings strings = strings_of(row[0]);
  expect(strings.size() == 1, "the input must be one string, but has ", strings.size());
  expect_utf8(strings[0]);
  return std::move(strings[0]);
}

Step tokenizer(bool with_offsets, std::function<Tokens(const std::string&)> split) {
  return [with_offsets, split = std::move(split)](Row& row, Random&) {
    Tokens tokens = split(only_text(row));
    if (tokens.empty()) tokens.emplace_back();
    row = columns_of(std::move(tokens), with_offsets);
  };
}

}  // namespace sporeling::data

namespace mindspore::dataset::text {

using namespace sporeling::data;

UnicodeCharTokenizer::UnicodeCharTokenizer(bool with_offsets)
    : TensorTransform(transform("UnicodeCharTokenizer", [&] {
        return tokenizer(with_offsets, [](const std::string& text) {
          Tokens tokens;
          for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
            next_character(text, end);
            tokens.push_back(Token::cut(text, begin, end));
          }
          return tokens;
        });
      })) {}

UnicodeScriptTokenizer::UnicodeScriptTokenizer(bool keep_whitespace, bool with_offsets)
    : TensorTransform(transform("UnicodeScriptTokenizer", [&] {
        return tokenizer(with_offsets,
                         [=](const std::string& text) { return runs_of(text, keep_whitespace, script_of); });
      })) {}

WhitespaceTokenizer::WhitespaceTokenizer(bool with_offsets)
    : TensorTransform(transform("WhitespaceTokenizer", [&] {
        return tokenizer(with_offsets,
                         [](const std::string& text) { return runs_of(text, false, [](UChar32) { return 0; }); });
      })) {}

}  // namespace mindspore::dataset::text
