#pragma once

#include <climits>
#include <cstdint>
#include <memory>
#include <ostream>
#include <string>

#include "include/api/dual_abi_helper.h"
#include "include/api/visible.h"

namespace mindspore {

/// The top four bits of a `StatusCode`.
enum CompCode : uint32_t { kCore = 0, kMD = 0x10000000, kME = 0x20000000, kMC = 0x30000000, kLite = 0xF0000000 };

/// Read as an int32_t, the `kLite` codes are small negative numbers.
enum StatusCode : uint32_t {
  kSuccess = 0,
  kCoreFailed = kCore + 1,

  kMDOutOfMemory = kMD + 1,
  kMDShapeMisMatch = kMD + 2,
  kMDInterrupted = kMD + 3,
  kMDNoSpace = kMD + 4,
  kMDPyFuncException = kMD + 5,
  kMDDuplicateKey = kMD + 6,
  kMDPythonInterpreterFailure = kMD + 7,
  kMDTDTPushFailure = kMD + 8,
  kMDFileNotExist = kMD + 9,
  kMDProfilingError = kMD + 10,
  kMDBoundingBoxOutOfBounds = kMD + 11,
  kMDBoundingBoxInvalidShape = kMD + 12,
  kMDSyntaxError = kMD + 13,
  kMDTimeOut = kMD + 14,
  kMDBuddySpaceFull = kMD + 15,
  kMDNetWorkError = kMD + 16,
  kMDNotImplementedYet = kMD + 17,
  kMDUnexpectedError = kMD + 127,

  kMEFailed = kME + 1,
  kMEInvalidInput = kME + 2,

  kMCFailed = kMC + 1,
  kMCDeviceError = kMC + 2,
  kMCInvalidInput = kMC + 3,
  kMCInvalidArgs = kMC + 4,

  kLiteError = -1U,
  kLiteNullptr = -2U,
  kLiteParamInvalid = -3U,
  kLiteNoChange = -4U,
  kLiteSuccessExit = -5U,
  kLiteMemoryFailed = -6U,
  kLiteNotSupport = -7U,
  kLiteThreadPoolError = -8U,
  kLiteUninitializedObj = -9U,
  kLiteFileError = -10U,
  kLiteServiceDeny = -11U,
  kLiteModelRebuild = -12U,
  kLiteOutOfTensorRange = -100U,
  kLiteInputTensorError = -101U,
  kLiteReentrantError = -102U,
  kLiteGraphFileError = -200U,
  kLiteNotFindOp = -300U,
  kLiteInvalidOpName = -301U,
  kLiteInvalidOpAttr = -302U,
  kLiteOpExecuteFailure = -303U,
  kLiteFormatError = -400U,
  kLiteInferError = -500U,
  kLiteInferInvalid = -501U,
  kLiteInputParamInvalid = -600U,
};

/// The outcome of a call: a code and, for a failure, a message that names the cause. Comparisons look at codes alone.
class MS_API Status {
 public:
  Status();
  Status(enum StatusCode status_code, const std::string& status_msg = "");
  /// The message is made of the code's meaning, `extra` (which is the description) and the place in the source.
  Status(enum StatusCode code, int line_of_code, const char* file_name, const std::string& extra = "");

  static Status OK();
  static std::string CodeAsString(enum StatusCode code);

  enum StatusCode StatusCode() const;
  bool IsOk() const;
  bool IsError() const;
  /// True for success.
  explicit operator bool() const;
  explicit operator int() const;

  /// The message, or the code's meaning if there is none.
  std::string ToString() const;
  void SetStatusMsg(const std::string& status_msg);
  /// The description, or `ToString()` if there is none.
  std::string GetErrDescription() const;
  /// Makes the message anew around this description, and returns it.
  std::string SetErrDescription(const std::string& err_description);
  /// -1 if none was given.
  int GetLineOfCode() const;
  std::string GetFileName() const;

  bool operator==(const Status& other) const;
  bool operator!=(const Status& other) const;
  bool operator==(enum StatusCode other_code) const;
  bool operator!=(enum StatusCode other_code) const;

 private:
  struct Data;

  enum StatusCode code_ = kSuccess;
  std::shared_ptr<const Data> data_;  ///< Null for a bare code, so that success allocates nothing.
};

MS_API std::ostream& operator<<(std::ostream& stream, const Status& status);

}  // namespace mindspore
