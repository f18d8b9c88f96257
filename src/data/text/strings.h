#pragma once

#include <unicode/utypes.h>

#include "data/core/operation.h"
#include "include/dataset/constants.h"

namespace sporeling::data {

using Strings = std::vector<std::string>;

/// Fails unless it holds strings.
Strings strings_of(const Tensor& tensor);
Tensor list_of(Strings strings);
Tensor string_scalar(std::string text);

/// Rewrites every string of every column. Each is known to be UTF-8.
Step on_strings(std::function<std::string(const std::string&)> change);

bool is_utf8(std::string_view text);
void expect_utf8(std::string_view text);
/// Of valid text: the code point at byte `at`, which then moves past it.
UChar32 next_character(std::string_view text, size_t& at);

std::string normalized(const std::string& text, mindspore::dataset::NormalizeForm form);
std::string lower_cased(const std::string& text);

/// Spaces round the number are allowed, as is an integer's ".0", and nothing else.
Tensor parse_number(std::string_view text, DType dtype);

/// Fails with ICU's name for the error, if it is one.
void check_icu(UErrorCode status, std::string_view what);

}  // namespace sporeling::data
