#pragma once

#include <nanobind/nanobind.h>

#include <atomic>
#include <functional>
#include <string>

#include "include/api/status.h"

// Calling the library from Python.

namespace sporeling::python {

namespace nb = nanobind;

/// Bytes that are not UTF-8, as a file's names may have, become surrogates.
nb::str text_of(const std::string& bytes);

/// Raises a failure, with the engine's message.
void check(const mindspore::Status& status);
/// The same for a call that has returned null.
[[noreturn]] void raise_last_error();

/// Calls without the GIL, and raises a failure.
void call(const std::function<mindspore::Status()>& function);

/// The same for a function that a flag cancels, as SIGINT then does on the main thread. If Python's handler of the
/// signal raises nothing, the function is called again.
void call_cancellable(const std::function<mindspore::Status(const std::atomic<bool>*)>& function);

}  // namespace sporeling::python
