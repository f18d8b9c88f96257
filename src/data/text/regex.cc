#include <unicode/regex.h>

#include "data/text/tokens.h"
#include "include/dataset/text.h"

namespace sporeling::data {
namespace {

using icu::UnicodeString;
using Pattern = std::shared_ptr<const icu::RegexPattern>;

Pattern compile(const std::string& pattern) {
  UErrorCode status = U_ZERO_ERROR;
  Pattern compiled(icu::RegexPattern::compile(UnicodeString::fromUTF8(pattern), 0, status));
  check_icu(status, "the pattern '" + pattern + "'");
  return compiled;
}

/// Matches in `text`, which must outlive it, with positions in bytes.
class Matcher {
 public:
  Matcher(const Pattern& pattern, std::string_view text)
      : text_(utext_openUTF8(nullptr, text.data(), std::ssize(text), &status_)), matcher_(pattern->matcher(status_)) {
    checked(true);
    matcher_->reset(text_.getAlias());
  }

  bool matches_all() { return checked(matcher_->matches(status_) != 0); }
  bool find() { return checked(matcher_->find(status_) != 0); }
  size_t begin() { return matcher_->start64(status_); }
  size_t end() { return matcher_->end64(status_); }

  std::string replace(const UnicodeString& replacement, bool all) {
    std::string result;
    (all ? matcher_->replaceAll(replacement, status_) : matcher_->replaceFirst(replacement, status_))
        .toUTF8String(result);
    checked(true);
    return result;
  }

 private:
  bool checked(bool result) const {
    check_icu(status_, "matching");
    return result;
  }

  UErrorCode status_ = U_ZERO_ERROR;
  icu::LocalUTextPointer text_;
  std::unique_ptr<icu::RegexMatcher> matcher_;
};

Tokens split(const std::string& text, const Pattern& delimiter, const Pattern& kept) {
  Tokens tokens;
  size_t at = 0;
  for (Matcher matcher(delimiter, text); matcher.find(); at = matcher.end()) {
    if (matcher.begin() > at) tokens.push_back(Token::cut(text, at, matcher.begin()));
    const Token match = Token::cut(text, matcher.begin(), matcher.end());
    if (!match.text.empty() && Matcher(kept, match.text).matches_all()) tokens.push_back(match);
  }
  if (at < text.size()) tokens.push_back(Token::cut(text, at, text.size()));
  return tokens;
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset::text {

using namespace sporeling::data;

RegexReplace::RegexReplace(const std::string& pattern, const std::string& replace, bool replace_all)
    : TensorTransform(transform("RegexReplace", [&] {
        return on_strings([replace_all, compiled = compile(pattern), with = UnicodeString::fromUTF8(replace)](
                              const std::string& text) { return Matcher(compiled, text).replace(with, replace_all); });
      })) {}

RegexTokenizer::RegexTokenizer(const std::string& delim_pattern, const std::string& keep_delim_pattern,
                               bool with_offsets)
    : TensorTransform(transform("RegexTokenizer", [&]() -> Step {
        return [with_offsets, delimiter = compile(delim_pattern), kept = compile(keep_delim_pattern)](
                   Row& row, Random&) { row = columns_of(split(only_text(row), delimiter, kept), with_offsets); };
      })) {}

}  // namespace mindspore::dataset::text
