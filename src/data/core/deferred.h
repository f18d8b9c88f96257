#pragma once

#include <exception>
#include <memory>

#include "data/core/failure.h"

namespace sporeling::data {

/// A value, or the reason why it could not be made. The API's constructors cannot fail, so the reason waits for a use.
template <typename T>
class Deferred {
 public:
  /// `name` goes before the message of a failure.
  template <typename Make>
  Deferred(std::string_view name, const Make& make) {
    try {
      value_ = naming(name, make);
    } catch (const std::exception&) {
      failure_ = std::current_exception();
    }
  }

  const T& get() const {
    if (failure_) std::rethrow_exception(failure_);
    return value_;
  }

 private:
  T value_;
  std::exception_ptr failure_;
};

}  // namespace sporeling::data
