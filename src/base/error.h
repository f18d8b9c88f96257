#pragma once

#include <stdexcept>
#include <string>

#include "base/text.h"

namespace sporeling {

enum class Fault {
  kInvalidModel,  ///< The model breaks the rules of its format, or is no model at all.
  kUnsupported,   ///< The model is valid, but needs something that we lack.
  kInvalidInput,  ///< An input's count, type, shape or values do not suit the model.
  kInvalidArgument,
  kFile,
  kPastLimit,  ///< Any `Limit` but that on memory.
  kOutOfMemory,
  kCancelled,
  kTimedOut,
};

/// The one exception that the library throws; the API turns it into a Status.
class Error : public std::runtime_error {
 public:
  /// Control characters, which a name in a file may hold, are spelt as \x00 is, so that they cannot steer a terminal.
  Error(Fault fault, const std::string& message);

  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

[[noreturn]] void throw_error(Fault fault, const std::string& message);

template <typename... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail_with_parts(Fault fault, Parts... message) {
  throw_error(fault, concat_parts<Parts...>(message...));
}

template <typename... Parts>
[[noreturn, gnu::always_inline]] inline void fail(Fault fault, const Parts&... message) {
  fail_with_parts<MessagePart<Parts>...>(fault, message...);
}

/// Fails with `kInvalidModel` unless `condition` holds.
template <typename... Parts>
[[gnu::always_inline]] inline void require(bool condition, const Parts&... message) {
  if (!condition) fail(Fault::kInvalidModel, message...);
}

/// Fails with `kUnsupported` unless `condition` holds.
template <typename... Parts>
[[gnu::always_inline]] inline void require_support(bool condition, const Parts&... message) {
  if (!condition) fail(Fault::kUnsupported, message...);
}

}  // namespace sporeling
