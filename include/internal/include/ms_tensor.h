#pragma once

#include "../../api/visible.h"
#include "lite_utils.h"

// clang-format off
enum TypeId : int {
  kTypeUnknown = 0, kObjectTypeString = 12, kNumberTypeBool = 30, kNumberTypeInt, kNumberTypeInt8, kNumberTypeInt16,
  kNumberTypeInt32, kNumberTypeInt64, kNumberTypeUInt, kNumberTypeUInt8, kNumberTypeUInt16, kNumberTypeUInt32,
  kNumberTypeUInt64, kNumberTypeFloat, kNumberTypeFloat16, kNumberTypeFloat32, kNumberTypeFloat64
};

enum Format : int {
  Format_NCHW, Format_NHWC, Format_NHWC4, Format_HWKC, Format_HWCK, Format_KCHW, Format_CKHW, Format_KHWC, Format_CHWK,
  Format_HW, Format_HW4, Format_NC, Format_NC4, Format_NC4HW4 = 100
};
// clang-format on

/// A tensor of the `Model` in model.h, as its file describes it.
struct MS_API MSTensor {
  enum Category { CONST, VAR };

  /// Both are 0 if they are not known, or if the result cannot hold them.
  int ElementsNum() const;
  size_t Size() const;

  void* data_ = nullptr;  ///< A constant's elements, which last as long as the model.
  TypeId data_type_ = kTypeUnknown;
  Format format_ = Format_NHWC;
  Category category_ = VAR;
  ShapeVector shape_;
};
