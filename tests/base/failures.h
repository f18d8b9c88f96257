#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string_view>

#include "base/error.h"

namespace sporeling {

/// Whether `action` fails with this fault, and with `cause` in its message.
inline testing::AssertionResult fails(const std::function<void()>& action, Fault fault, std::string_view cause) {
  try {
    action();
  } catch (const Error& error) {
    if (error.fault() == fault && std::string_view(error.what()).find(cause) != std::string_view::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "fault " << static_cast<int>(error.fault()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "it did not fail";
}

}  // namespace sporeling
