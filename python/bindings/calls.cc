#include "calls.h"

#include <unistd.h>

#include <csignal>

#include "include/sporeling/control.h"
#include "include/sporeling/last_error.h"

namespace sporeling::python {
namespace {

using mindspore::Status;

class ReleasedGil {
 public:
  ReleasedGil() = default;
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      // While Python ends, it unwinds the daemon threads that ask for the GIL, which through these frames would abort.
      while (true) pause();
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

std::atomic<bool> is_interrupted;
struct sigaction pythons_action;

bool has_plain_handler(const struct sigaction& action) {
  return (action.sa_flags & SA_SIGINFO) == 0 && action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

/// Python's handler only makes a note for the interpreter, so this one goes before it.
class Interception {
 public:
  Interception() {
    is_interrupted = false;
    sigaction(SIGINT, nullptr, &pythons_action);
    if (!has_plain_handler(pythons_action)) return;
    struct sigaction action = pythons_action;
    action.sa_handler = [](int number) {
      pythons_action.sa_handler(number);
      is_interrupted = true;
    };
    sigaction(SIGINT, &action, nullptr);
    // One may have come since Python last looked. Asking clears its note.
    if (PyOS_InterruptOccurred() != 0) action.sa_handler(SIGINT);
  }
  Interception(const Interception&) = delete;
  Interception& operator=(const Interception&) = delete;
  ~Interception() {
    if (has_plain_handler(pythons_action)) sigaction(SIGINT, &pythons_action, nullptr);
  }
};

bool is_main_thread() {
  // Only the GIL guards it: a static's own guard could deadlock with that.
  static unsigned long main_thread = 0;
  if (main_thread == 0)
    main_thread = nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  return PyThread_get_thread_ident() == main_thread;
}

[[noreturn]] void raise(const char* kind, const std::string& message) {
  PyErr_SetObject(nb::module_::import_("sporeling._errors").attr(kind).ptr(), text_of(message).ptr());
  nb::raise_python_error();
}

Status without_gil(const auto& function) {
  const ReleasedGil released;
  return function();
}

}  // namespace

nb::str text_of(const std::string& bytes) {
  PyObject* const text = PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "surrogateescape");
  if (text == nullptr) nb::raise_python_error();
  return nb::steal<nb::str>(text);
}

void check(const Status& status) {
  if (status.IsOk()) return;
  const mindspore::StatusCode code = status.StatusCode();
  const bool is_input = code == mindspore::kLiteInputTensorError || code == mindspore::kLiteParamInvalid;
  raise(code == mindspore::kLiteMemoryFailed ? "OutOfMemoryError"
        : is_input                           ? "InputError"
                                             : "Error",
        status.GetErrDescription());
}

void raise_last_error() { raise("Error", SporelingLastError()); }

void call(const std::function<Status()>& function) { check(without_gil(function)); }

void call_cancellable(const std::function<Status(const std::atomic<bool>*)>& function) {
  if (!is_main_thread()) return check(without_gil([&] { return function(nullptr); }));
  while (PyErr_CheckSignals() == 0) {
    const Status status = [&] {
      const Interception interception;
      return without_gil([&] { return function(&is_interrupted); });
    }();
    if (status != kCancelled) return check(status);
  }
  nb::raise_python_error();
}

}  // namespace sporeling::python
