#pragma once

#include <stdint.h>

/* `__extension__` lets strict C99 accept enumerators above INT_MAX. */

__extension__ enum MSCompCode {
  kMSCompCodeCore = 0,
  kMSCompCodeMD = 0x10000000,
  kMSCompCodeME = 0x20000000,
  kMSCompCodeMC = 0x30000000,
  kMSCompCodeLite = 0xF0000000
};

/** Read as an int32_t, the Lite codes are small negative numbers. `SporelingLastError` has a failure's cause. */
__extension__ typedef enum MSStatus {
  kMSStatusSuccess = 0,
  kMSStatusCoreFailed = 1,
  kMSStatusLiteError = -1U,
  kMSStatusLiteNullptr = -2U,
  kMSStatusLiteParamInvalid = -3U,
  kMSStatusLiteNoChange = -4U,
  kMSStatusLiteSuccessExit = -5U,
  kMSStatusLiteMemoryFailed = -6U,
  kMSStatusLiteNotSupport = -7U,
  kMSStatusLiteThreadPoolError = -8U,
  kMSStatusLiteUninitializedObj = -9U,
  kMSStatusLiteFileError = -10U,
  kMSStatusLiteServiceDeny = -11U,
  kMSStatusLiteModelRebuild = -12U,
  kMSStatusLiteOutOfTensorRange = -100U,
  kMSStatusLiteInputTensorError = -101U,
  kMSStatusLiteReentrantError = -102U,
  kMSStatusLiteGraphFileError = -200U,
  kMSStatusLiteNotFindOp = -300U,
  kMSStatusLiteInvalidOpName = -301U,
  kMSStatusLiteInvalidOpAttr = -302U,
  kMSStatusLiteOpExecuteFailure = -303U,
  kMSStatusLiteFormatError = -400U,
  kMSStatusLiteInferError = -500U,
  kMSStatusLiteInferInvalid = -501U,
  kMSStatusLiteInputParamInvalid = -600U
} MSStatus;
