#include "include/api/status.h"

#include <utility>

#include "base/text.h"

namespace mindspore {
namespace {

const char* meaning_of(StatusCode code) {
  switch (code) {
    case kSuccess: return "success";
    case kCoreFailed:
    case kMEFailed:
    case kMCFailed:
    case kLiteError: return "the call failed";

    case kMDOutOfMemory:
    case kLiteMemoryFailed: return "out of memory";
    case kMDShapeMisMatch: return "the shapes do not match";
    case kMDInterrupted: return "the call was interrupted";
    case kMDNoSpace: return "no space is left";
    case kMDPyFuncException: return "a Python function raised an exception";
    case kMDDuplicateKey: return "a key occurs twice";
    case kMDPythonInterpreterFailure: return "the Python interpreter failed";
    case kMDTDTPushFailure: return "data could not be sent to the device";
    case kMDFileNotExist: return "the file does not exist";
    case kMDProfilingError: return "profiling failed";
    case kMDBoundingBoxOutOfBounds: return "a bounding box lies outside its image";
    case kMDBoundingBoxInvalidShape: return "a bounding box has the wrong shape";
    case kMDSyntaxError: return "the syntax is wrong";
    case kMDTimeOut: return "the call timed out";
    case kMDBuddySpaceFull: return "the memory pool is full";
    case kMDNetWorkError: return "the network failed";
    case kMDNotImplementedYet: return "this is not implemented";
    case kMDUnexpectedError: return "something unexpected failed";

    case kMEInvalidInput:
    case kMCInvalidInput: return "an input is invalid";
    case kMCDeviceError: return "the device failed";
    case kMCInvalidArgs:
    case kLiteParamInvalid: return "an argument is invalid";

    case kLiteNullptr: return "something that the call needs is null";
    case kLiteNoChange: return "nothing changed";
    case kLiteSuccessExit: return "the call ended early, without an error";
    case kLiteNotSupport: return "this is not supported";
    case kLiteThreadPoolError: return "the thread pool failed";
    case kLiteUninitializedObj: return "the object is not initialised";
    case kLiteFileError: return "a file could not be used";
    case kLiteServiceDeny: return "the request was denied";
    case kLiteModelRebuild: return "the model is already built";
    case kLiteOutOfTensorRange: return "an index lies outside its tensor";
    case kLiteInputTensorError: return "an input does not suit the model";
    case kLiteReentrantError: return "the model is already running";
    case kLiteGraphFileError: return "the model's file is damaged";
    case kLiteNotFindOp: return "an operator is missing";
    case kLiteInvalidOpName: return "an operator's name is invalid";
    case kLiteInvalidOpAttr: return "an operator's attribute is invalid";
    case kLiteOpExecuteFailure: return "an operator failed";
    case kLiteFormatError: return "a tensor has the wrong format";
    case kLiteInferError: return "a shape could not be inferred";
    case kLiteInferInvalid: return "a shape is not known before the run";
    case kLiteInputParamInvalid: return "an input's parameter is invalid";
  }
  return "unknown status";
}

}  // namespace

struct __attribute__((visibility("hidden"))) Status::Data {
  std::string message;
  std::string description;
  std::string file;
  int line = -1;
};

Status::Status() = default;

Status::Status(enum StatusCode status_code, const std::string& status_msg) : code_(status_code) {
  if (!status_msg.empty()) SetStatusMsg(status_msg);
}

Status::Status(enum StatusCode code, int line_of_code, const char* file_name, const std::string& extra)
    : code_(code),
      data_(std::make_shared<Data>(Data{.file = file_name != nullptr ? file_name : "", .line = line_of_code})) {
  SetErrDescription(extra);
}

Status Status::OK() { return {}; }
std::string Status::CodeAsString(enum StatusCode code) { return meaning_of(code); }

StatusCode Status::StatusCode() const { return code_; }
bool Status::IsOk() const { return code_ == kSuccess; }
bool Status::IsError() const { return code_ != kSuccess; }
Status::operator bool() const { return IsOk(); }
Status::operator int() const { return static_cast<int>(code_); }

std::string Status::ToString() const { return data_ && !data_->message.empty() ? data_->message : meaning_of(code_); }

void Status::SetStatusMsg(const std::string& status_msg) {
  Data changed = data_ ? *data_ : Data();
  changed.message = status_msg;
  data_ = std::make_shared<Data>(std::move(changed));
}

std::string Status::GetErrDescription() const {
  return data_ && !data_->description.empty() ? data_->description : ToString();
}

std::string Status::SetErrDescription(const std::string& err_description) {
  Data changed = data_ ? *data_ : Data();
  changed.description = err_description;
  changed.message = meaning_of(code_);
  if (!err_description.empty()) changed.message += ": " + err_description;
  if (!changed.file.empty()) changed.message += sporeling::concat(" (", changed.file, ":", changed.line, ")");
  data_ = std::make_shared<Data>(std::move(changed));
  return data_->message;
}

int Status::GetLineOfCode() const { return data_ ? data_->line : -1; }
std::string Status::GetFileName() const { return data_ ? data_->file : std::string(); }

bool Status::operator==(const Status& other) const { return code_ == other.code_; }
bool Status::operator!=(const Status& other) const { return code_ != other.code_; }
bool Status::operator==(enum StatusCode other_code) const { return code_ == other_code; }
bool Status::operator!=(enum StatusCode other_code) const { return code_ != other_code; }

std::ostream& operator<<(std::ostream& stream, const Status& status) { return stream << status.ToString(); }

}  // namespace mindspore
