#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** A tensor may be of bools, integers or floats. */
typedef enum DataTypeC {
  MS_NONE = 0,
  MS_TYPE = 1,
  MS_STRING = 12,
  MS_BOOL = 30,
  MS_INT8 = 32,
  MS_INT16 = 33,
  MS_INT32 = 34,
  MS_INT64 = 35,
  MS_UINT8 = 37,
  MS_UINT16 = 38,
  MS_UINT32 = 39,
  MS_UINT64 = 40,
  MS_FLOAT16 = 42,
  MS_FLOAT32 = 43,
  MS_FLOAT64 = 44,
  MS_COMPLEX64 = 46,
  MS_COMPLEX128 = 47,
  MS_INVALID_TYPE = INT32_MAX
} DataTypeC;

/** Every graph is optimised, and none has monads. */
typedef enum OptPassID { MS_AUTO_MONAD_ELIM_PASS } OptPassID;

/** The attributes "pad_mode" and "format" take these, or their names as strings. */
typedef enum PadMode { PAD, SAME, VALID } PadMode;
/* clang-format off */
typedef enum Format {
  DEFAULT_FORMAT = -1, NCHW, NHWC, NHWC4, HWKC, HWCK, KCHW, CKHW, KHWC, CHWK, HW, HW4, NC, NC4, NC4HW4, NUM_OF_FORMAT,
  NCDHW, NWC, NCW, NDHWC, NC8HW8
} Format;

/** A type and a layout that a custom operator accepts. Its tensors are always dense, in the order of their axes. */
typedef enum DTypeFormat {
  None_None, None_Default,
  BOOL_None, BOOL_Default, BOOL_5HD, BOOL_FracZ, BOOL_FracNZ, BOOL_C1HWNCoC0, BOOL_NCHW, BOOL_NHWC, BOOL_HWCN,
  BOOL_NDHWC, BOOL_ChannelLast, BOOL_Default_Tuple, BOOL_Default_List,
  I8_None, I8_Default, I8_5HD, I8_FracZ, I8_FracNZ, I8_C1HWNCoC0, I8_NCHW, I8_NHWC, I8_HWCN, I8_NDHWC, I8_NCDHW,
  I8_ChannelLast, I8_NDC1HWC0, I8_NC1HWC0, I8_Default_Tuple, I8_Default_List,
  U8_None, U8_Default, U8_5HD, U8_FracZ, U8_FracNZ, U8_C1HWNCoC0, U8_NCHW, U8_NHWC, U8_HWCN, U8_NDHWC, U8_NCDHW,
  U8_ChannelLast, U8_NDC1HWC0, U8_NC1HWC0, U8_Default_Tuple, U8_Default_List,
  I16_None, I16_Default, I16_5HD, I16_FracZ, I16_FracNZ, I16_C1HWNCoC0, I16_NCHW, I16_NHWC, I16_HWCN, I16_NDHWC,
  I16_ChannelLast, I16_Default_Tuple, I16_Default_List,
  U16_None, U16_Default, U16_5HD, U16_FracZ, U16_FracNZ, U16_C1HWNCoC0, U16_NCHW, U16_NHWC, U16_HWCN, U16_NDHWC,
  U16_ChannelLast, U16_Default_Tuple, U16_Default_List,
  I32_None, I32_Default, I32_5HD, I32_FracZ, I32_FracNZ, I32_C1HWNCoC0, I32_NCHW, I32_NHWC, I32_HWCN, I32_NDHWC,
  I32_NDC1HWC0, I32_NCDHW, I32_ChannelLast, I32_Default_Tuple, I32_Default_List,
  U32_None, U32_Default, U32_5HD, U32_FracZ, U32_FracNZ, U32_C1HWNCoC0, U32_NCHW, U32_NHWC, U32_HWCN, U32_NDHWC,
  U32_ChannelLast, U32_Default_Tuple, U32_Default_List,
  I64_None, I64_Default, I64_5HD, I64_FracZ, I64_FracNZ, I64_C1HWNCoC0, I64_NCHW, I64_NHWC, I64_HWCN, I64_NDHWC,
  I64_ChannelLast, I64_Default_Tuple, I64_Default_List,
  U64_None, U64_Default, U64_5HD, U64_FracZ, U64_FracNZ, U64_C1HWNCoC0, U64_NCHW, U64_NHWC, U64_HWCN, U64_NDHWC,
  U64_ChannelLast, U64_Default_Tuple, U64_Default_List,
  F16_None, F16_Default, F16_5HD, F16_FracZ, F16_FracNZ, F16_C1HWNCoC0, F16_NCHW, F16_NHWC, F16_HWCN, F16_NDHWC,
  F16_NCDHW, F16_DHWCN, F16_NDC1HWC0, F16_FRACTAL_Z_3D, F16_FracZNLSTM, F16_FracZNRNN, F16_ND_RNNBIAS, F16_ChannelLast,
  F16_Default_Tuple, F16_Default_List,
  F32_None, F32_Default, F32_5HD, F32_FracZ, F32_FracNZ, F32_C1HWNCoC0, F32_NCHW, F32_NHWC, F32_HWCN, F32_NDHWC,
  F32_NCDHW, F32_DHWCN, F32_NDC1HWC0, F32_FRACTAL_Z_3D, F32_FracZNLSTM, F32_FracZNRNN, F32_ND_RNNBIAS, F32_ChannelLast,
  F32_Default_Tuple, F32_Default_List,
  F64_None, F64_Default, F64_5HD, F64_FracZ, F64_FracNZ, F64_C1HWNCoC0, F64_NCHW, F64_NHWC, F64_HWCN, F64_NDHWC,
  F64_ChannelLast, F64_Default_Tuple, F64_Default_List,
  C64_Default, C128_Default
} DTypeFormat;
/* clang-format on */
