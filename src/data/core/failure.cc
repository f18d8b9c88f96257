#include "data/core/failure.h"

#include "include/dataset/config.h"

namespace sporeling::data {
namespace {

thread_local mindspore::Status last_error;

mindspore::StatusCode code_of(Fault fault) {
  if (fault == Fault::kInvalidArgument) return mindspore::kMDSyntaxError;
  return fault == Fault::kOutOfMemory ? mindspore::kMDOutOfMemory : mindspore::kMDUnexpectedError;
}

}  // namespace

mindspore::Status status_of(const std::function<void()>& action) {
  try {
    action();
    return {};
  } catch (const Error& error) {
    return last_error = {code_of(error.fault()), error.what()};
  } catch (const std::bad_alloc&) {
    return last_error = {mindspore::kMDOutOfMemory, "out of memory"};
  } catch (const std::exception& error) {
    return last_error = {mindspore::kMDUnexpectedError, error.what()};
  }
}

}  // namespace sporeling::data

mindspore::Status mindspore::dataset::LastError() { return sporeling::data::last_error; }
