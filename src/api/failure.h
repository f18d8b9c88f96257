#pragma once

#include <stdexcept>
#include <string>
#include <type_traits>

#include "base/text.h"
#include "include/api/status.h"

namespace sporeling::api {

/// A misuse of the API, under the code that MindSpore Lite has for it. The engine's `Fault`s are coarser.
class Refusal : public std::runtime_error {
 public:
  Refusal(mindspore::StatusCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  mindspore::StatusCode code() const { return code_; }

 private:
  mindspore::StatusCode code_;
};

template <typename... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse_with_parts(mindspore::StatusCode code, Parts... message) {
  throw Refusal(code, concat_parts<Parts...>(message...));
}

template <typename... Parts>
[[noreturn, gnu::always_inline]] inline void refuse(mindspore::StatusCode code, const Parts&... message) {
  refuse_with_parts<MessagePart<Parts>...>(code, message...);
}

/// `*pointer`, or a refusal with `kLiteNullptr` that calls it `what`.
template <typename T>
T& non_null(T* pointer, const char* what) {
  if (pointer == nullptr) refuse(mindspore::kLiteNullptr, what, " is null");
  return *pointer;
}

/// Turns the exception being handled into a status, and into the thread's last error. Only the unwinding of a cancelled
/// thread goes on.
mindspore::Status report_exception();

/// Runs `action` at the API's edge, where exceptions stop.
template <typename Action>
mindspore::Status status_of(const Action& action) {
  try {
    action();
    return {};
  } catch (...) {
    return report_exception();
  }
}

/// The same for calls that return no status: a failure gives null, false or zero.
template <typename Action>
std::invoke_result_t<Action> value_of(const Action& action) {
  try {
    return action();
  } catch (...) {
    report_exception();
    return std::invoke_result_t<Action>();
  }
}

}  // namespace sporeling::api
