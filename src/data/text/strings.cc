#include "data/text/strings.h"

#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/ustring.h>

#include <charconv>
#include <cmath>

#include "include/dataset/text.h"

namespace sporeling::data {
namespace {

using mindspore::dataset::NormalizeForm;

std::string normalized_by(const icu::Normalizer2* (*instance)(UErrorCode&), const std::string& text) {
  UErrorCode status = U_ZERO_ERROR;
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  if (const icu::Normalizer2* normalizer = instance(status)) normalizer->normalizeUTF8(0, text, sink, nullptr, status);
  check_icu(status, "normalising");
  return result;
}

template <typename T>
Tensor parse_as(std::string_view text, DType wide) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? Tensor::copy_of({wide, {}}, &value) : Tensor();
}

}  // namespace

Strings strings_of(const Tensor& tensor) {
  expect(tensor.dtype() == DType::kString, "the input must hold strings, but is ", tensor.type());
  Strings strings(tensor.count());
  for (int64_t i = 0; i < std::ssize(strings); ++i) strings[i] = tensor.string_at(i);
  return strings;
}

Tensor list_of(Strings strings) {
  const Shape shape = {std::ssize(strings)};
  return Tensor::of_strings(shape, std::move(strings));
}

Tensor string_scalar(std::string text) { return Tensor::of_strings({}, {std::move(text)}); }

Step on_strings(std::function<std::string(const std::string&)> change) {
  return on_columns([change = std::move(change)](const Tensor& column) {
    Strings strings = strings_of(column);
    for (std::string& text : strings) {
      expect_utf8(text);
      text = change(text);
    }
    return Tensor::of_strings(column.shape(), std::move(strings));
  });
}

bool is_utf8(std::string_view text) {
  expect(text.size() <= INT32_MAX, "a text is longer than 2 GiB");
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), static_cast<int32_t>(text.size()), &status);
  return status != U_INVALID_CHAR_FOUND;
}

void expect_utf8(std::string_view text) { expect(is_utf8(text), "the text is not UTF-8"); }

UChar32 next_character(std::string_view text, size_t& at) {
  UChar32 character = 0;
  U8_NEXT_UNSAFE(text, at, character);
  return character;
}

std::string normalized(const std::string& text, NormalizeForm form) {
  using icu::Normalizer2;
  constexpr std::array kInstances = {Normalizer2::getNFCInstance, Normalizer2::getNFKCInstance,
                                     Normalizer2::getNFDInstance, Normalizer2::getNFKDInstance};
  return form == NormalizeForm::kNone ? text : normalized_by(kInstances[static_cast<int>(form) - 1], text);
}

std::string lower_cased(const std::string& text) {
  std::string result;
  return icu::UnicodeString::fromUTF8(text).toLower(icu::Locale::getRoot()).toUTF8String(result);
}

Tensor parse_number(std::string_view text, DType dtype) {
  std::string_view digits = text.substr(0, text.find_last_not_of(" \t") + 1);
  digits.remove_prefix(std::min(digits.find_first_not_of(" \t"), digits.size()));
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
  const size_t last = digits.find_last_not_of('0');
  if (!is_float(dtype) && last != digits.npos && digits[last] == '.') digits = digits.substr(0, last);
  const Tensor wide = is_float(dtype)            ? parse_as<double>(digits, DType::kF64)
                      : is_signed_integer(dtype) ? parse_as<int64_t>(digits, DType::kI64)
                                                 : parse_as<uint64_t>(digits, DType::kU64);
  expect(wide.bytes() != nullptr, "'", text, "' is not a number of type ", dtype);
  Tensor number = cast(wide, dtype);
  const Tensor back = cast(number, wide.dtype());
  const bool fits = is_float(dtype) ? std::isinf(back.elements<double>()[0]) == std::isinf(wide.elements<double>()[0])
                                    : std::equal(wide.bytes(), wide.bytes() + 8, back.bytes());
  expect(fits, "'", text, "' is out of the range of ", dtype);
  return number;
}

void check_icu(UErrorCode status, std::string_view what) {
  check(U_SUCCESS(status) != 0, what, " fails with ", u_errorName(status));
}

}  // namespace sporeling::data

namespace mindspore::dataset::text {

using namespace sporeling::data;

CaseFold::CaseFold()
    : TensorTransform(transform("CaseFold", [] {
        return on_strings(
            [](const std::string& text) { return normalized_by(icu::Normalizer2::getNFKCCasefoldInstance, text); });
      })) {}

NormalizeUTF8::NormalizeUTF8(NormalizeForm normalize_form)
    : TensorTransform(transform("NormalizeUTF8", [&] {
        within(normalize_form, 0, 4, "the form");
        return on_strings([=](const std::string& text) { return normalized(text, normalize_form); });
      })) {}

}  // namespace mindspore::dataset::text
