#include "api/failure.h"

#include <pthread.h>

#include <cstdlib>
#include <cstring>
#include <exception>
#include <new>

#include "base/error.h"
#include "include/sporeling/last_error.h"

namespace sporeling::api {
namespace {

using mindspore::Status;
using mindspore::StatusCode;

constexpr const char* kOutOfMemory = "out of memory";

void free_message(void* message) {
  if (message != kOutOfMemory) std::free(message);
}

/// A `thread_local` string would already be gone when a call fails in the destructor of a static object.
pthread_key_t last_error_key() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, free_message);
    return created;
  }();
  return key;
}

Status report(StatusCode code, const char* message) {
  const char* copy = strdup(message);
  free_message(pthread_getspecific(last_error_key()));
  pthread_setspecific(last_error_key(), copy != nullptr ? copy : kOutOfMemory);
  try {
    return {code, message};
  } catch (const std::bad_alloc&) {
    return code;
  }
}

StatusCode code_of(Fault fault) {
  switch (fault) {
    case Fault::kInvalidInput: return mindspore::kLiteInputTensorError;
    case Fault::kInvalidArgument: return mindspore::kLiteParamInvalid;
    case Fault::kOutOfMemory: return mindspore::kLiteMemoryFailed;
    case Fault::kCancelled: return mindspore::kMDInterrupted;
    case Fault::kTimedOut: return mindspore::kMDTimeOut;
    case Fault::kInvalidModel:
    case Fault::kUnsupported:
    case Fault::kPastLimit:
    case Fault::kFile: break;  // MindSpore Lite has one code for every file that it cannot build.
  }
  return mindspore::kLiteError;
}

}  // namespace

Status report_exception() {
  try {
    throw;
  } catch (const Refusal& refusal) {
    try {
      return report(refusal.code(), Error(Fault::kInvalidArgument, refusal.what()).what());  // Which escapes it.
    } catch (const std::bad_alloc&) {
      return report(refusal.code(), kOutOfMemory);
    }
  } catch (const Error& error) {
    return report(code_of(error.fault()), error.what());
  } catch (const std::bad_alloc&) {
    return report(mindspore::kLiteMemoryFailed, kOutOfMemory);
  } catch (const std::exception& exception) {
    return report(mindspore::kLiteError, exception.what());
  } catch (...) {
    if (!std::current_exception()) throw;
    return report(mindspore::kLiteError, "a callback or an allocator threw an exception of unknown type");
  }
}

}  // namespace sporeling::api

const char* SporelingLastError() {
  const void* message = pthread_getspecific(sporeling::api::last_error_key());
  return message != nullptr ? static_cast<const char*>(message) : "";
}
