#include "ir/ops/strings.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <locale>
#include <utility>

#include "base/error.h"
#include "base/memory.h"
#include "ir/elements.h"
#include "ir/ops/checks.h"
#include "ir/ops/walk.h"

namespace sporeling {
namespace {

void check_strings(Operands operands) {
  for (const Operand& operand : operands) require(operand.dtype == DType::kString, "expected strings, not ", operand);
}

CountedVector<std::string_view> split(std::string_view rest, std::string_view delimiter, int64_t most_splits) {
  CountedVector<std::string_view> parts;
  while (true) {
    if (delimiter.empty()) {
      rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
      if (rest.empty()) return parts;
    }
    const size_t end = std::ssize(parts) < most_splits ? rest.find(delimiter.empty() ? " " : delimiter) : rest.npos;
    parts.push_back(rest.substr(0, end));
    if (end == rest.npos) return parts;
    rest.remove_prefix(end + delimiter.size());
  }
}

std::string change_case(std::string_view text, bool to_upper) {
  static const std::locale locale("C.UTF-8");
  const auto& coding = std::use_facet<std::codecvt<wchar_t, char, std::mbstate_t>>(locale);
  check_room_for(8 * text.size());
  std::wstring wide(text.size(), 0);
  std::mbstate_t state{};
  const char* read = nullptr;
  wchar_t* end = nullptr;
  if (coding.in(state, text.data(), text.data() + text.size(), read, wide.data(), wide.data() + wide.size(), end) !=
      coding.ok) {
    fail(Fault::kInvalidInput, "a string is not UTF-8");
  }
  const auto& letters = std::use_facet<std::ctype<wchar_t>>(locale);
  to_upper ? letters.toupper(wide.data(), end) : letters.tolower(wide.data(), end);
  std::string changed(4 * wide.size(), 0);
  const wchar_t* taken = nullptr;
  char* written = nullptr;
  coding.out(state, wide.data(), end, taken, changed.data(), changed.data() + changed.size(), written);
  changed.resize(written - changed.data());
  return changed;
}

std::string spelling_of(const Tensor& x, int64_t position) {
  if (x.dtype() == DType::kU64) return std::to_string(load<uint64_t>(x, position));
  if (!is_float(x.dtype())) return std::to_string(load<int64_t>(x, position));
  const auto number = load<double>(x, position);
  if (!std::isfinite(number)) return std::isnan(number) ? "NaN" : number > 0 ? "INF" : "-INF";
  std::array<char, 32> digits{};
  return {digits.data(), x.dtype() == DType::kF64
                             ? std::to_chars(digits.begin(), digits.end(), number).ptr
                             : std::to_chars(digits.begin(), digits.end(), static_cast<float>(number)).ptr};
}

template <Wide T>
bool parse_into(std::string_view text, const Tensor& result, int64_t position) {
  if (text.starts_with('+')) text.remove_prefix(1);
  T number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  store(result, position, number);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

TensorType JoinStrings::infer(Operands operands) {
  check_strings(operands);
  return {DType::kString, broadcast_shapes(operands[0].shape, operands[1].shape)};
}

Value JoinStrings::compute(Values operands) {
  const Shape shape = broadcast_shapes(operands[0].tensor().shape(), operands[1].tensor().shape());
  const auto part = [&](int operand, int64_t position) {
    const Tensor& x = operands[operand].tensor();
    return x.string_at(offset_at(position, shape, repeating_strides(x.shape(), shape.rank())));
  };
  return Tensor::make_strings(shape, [&](int64_t i) {
    check_room_for(part(0, i).size() + part(1, i).size());
    return concat(part(0, i), part(1, i));
  });
}

TensorType SplitStrings::infer(Operands operands) {
  check_strings(operands);
  return TensorType::of(Form::kList);
}

Value SplitStrings::compute(Values operands) const {
  const Tensor& x = operands[0].tensor();
  const Tensor counts({DType::kI64, x.shape()});
  CountedVector<CountedVector<std::string_view>> parts;
  int64_t most = 0;
  for (int64_t& count : counts.elements<int64_t>()) {
    count = std::ssize(parts.emplace_back(split(x.string_at(std::ssize(parts)), delimiter, most_splits)));
    most = std::max(most, count);
  }
  Shape shape = x.shape();
  shape.push_back(most);
  const Tensor padded = Tensor::make_strings(shape, [&](int64_t i) {
    return std::string(i % most < std::ssize(parts[i / most]) ? parts[i / most][i % most] : "");
  });
  return Value(std::vector<Value>{padded, counts});
}

TensorType ChangeCase::infer(Operands operands) {
  check_strings(operands);
  return {DType::kString, operands[0].shape};
}

Value ChangeCase::compute(Values operands) const {
  const Tensor& x = operands[0].tensor();
  return Tensor::make_strings(x.shape(), [&](int64_t i) { return change_case(x.string_at(i), to_upper); });
}

Value Spell::compute(Values operands) const {
  const Tensor& x = operands[0].tensor();
  if (to == DType::kString) return Tensor::make_strings(x.shape(), [&](int64_t i) { return spelling_of(x, i); });
  const Tensor result({to, x.shape()});
  for (int64_t i = 0, count = x.count(); i < count; ++i) {
    const std::string_view text = x.string_at(i);
    const bool is_whole =
        !is_float(to) && (parse_into<int64_t>(text, result, i) || parse_into<uint64_t>(text, result, i));
    if (!is_whole && !parse_into<double>(text, result, i)) fail(Fault::kInvalidInput, "'", text, "' is not a number");
  }
  return result;
}

}  // namespace sporeling
