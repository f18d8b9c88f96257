#pragma once

#include "data/text/strings.h"

namespace sporeling::data {

struct Token {
  std::string text;
  size_t begin = 0;  ///< The bytes that it came from.
  size_t end = 0;

  static Token cut(const std::string& text, size_t begin, size_t end) {
    return {text.substr(begin, end - begin), begin, end};
  }
};

using Tokens = std::vector<Token>;

/// The texts, and their begins and ends if asked.
Row columns_of(Tokens tokens, bool with_offsets);

/// A row's one string, which is UTF-8.
std::string only_text(const Row& row);

Step tokenizer(bool with_offsets, std::function<Tokens(const std::string&)> split);

}  // namespace sporeling::data
