#pragma once

#include <functional>
#include <string_view>

#include "base/error.h"
#include "include/api/status.h"

namespace sporeling::data {

/// For an argument of a transform, a source or an operation.
template <typename... Parts>
void check(bool condition, const Parts&... message) {
  if (!condition) fail(Fault::kInvalidArgument, message...);
}

/// For the contents of a sample.
template <typename... Parts>
void expect(bool condition, const Parts&... message) {
  if (!condition) fail(Fault::kInvalidInput, message...);
}

/// Returns `value`. NaN is in no range.
template <typename T>
T within(T value, double low, double high, std::string_view name) {
  const auto number = static_cast<double>(value);
  check(number >= low && number <= high, name, " must be from ", low, " to ", high, ", but is ", number);
  return value;
}

inline constexpr double kLargest = 1 << 24;  ///< The bound of arguments that have no natural one.

template <typename T>
T& non_null(T* pointer, std::string_view name) {
  check(pointer != nullptr, name, " is null");
  return *pointer;
}

/// Runs `action`, and puts `place` before the message of any `Error` from it.
template <typename Action>
auto naming(std::string_view place, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    if (place.empty()) throw;
    fail(error.fault(), place, ": ", error.what());
  }
}

/// Runs `action` at the API's edge, where exceptions stop. A failure also becomes the thread's `LastError`.
mindspore::Status status_of(const std::function<void()>& action);

/// The same for calls that return `failed` instead of a status.
template <typename T, typename Action>
T value_or(T failed, const Action& action) {
  status_of([&] { failed = action(); });
  return failed;
}

}  // namespace sporeling::data
