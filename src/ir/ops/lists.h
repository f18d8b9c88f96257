#pragma once

#include "ir/op.h"

// Open primitives on lists, which hold a model's sequences and the results of a node that has several.

namespace sporeling {

/// (items...)
struct MakeList {
  static constexpr std::string_view kName = "MakeList";

  static TensorType infer(Operands /*operands*/) { return TensorType::of(Form::kList); }
  static Value compute(Values operands) { return Value(operands); }
};

/// (list): one of a node's results.
struct Item {
  static constexpr std::string_view kName = "Item";
  size_t index = 0;
  TensorType type;  ///< As far as it is known ahead.

  TensorType infer(Operands /*operands*/) const { return type; }
  Value compute(Values operands) const { return operands[0].items()[index]; }
};

/// (list): an int64 scalar.
struct ListLength {
  static constexpr std::string_view kName = "ListLength";

  static TensorType infer(Operands /*operands*/) { return {DType::kI64, {}}; }
  static Value compute(Values operands);
};

/// (list, position). Here and below, a position has one element, and counts from the end if it is negative.
struct ListAt {
  static constexpr std::string_view kName = "ListAt";

  static TensorType infer(Operands /*operands*/) { return TensorType::of(Form::kUnknown); }
  static Value compute(Values operands);
};

/// (list, tensor, optional position), which is the end by default.
struct ListInsert {
  static constexpr std::string_view kName = "ListInsert";

  static TensorType infer(Operands /*operands*/) { return TensorType::of(Form::kList); }
  static Value compute(Values operands);
};

/// (list, position, tensor). A position at the end makes the list longer.
struct ListSet {
  static constexpr std::string_view kName = "ListSet";
  static TensorType infer(Operands /*operands*/) { return TensorType::of(Form::kList); }
  static Value compute(Values operands);
};

/// (list, position)
struct ListErase {
  static constexpr std::string_view kName = "ListErase";

  static TensorType infer(Operands /*operands*/) { return TensorType::of(Form::kList); }
  static Value compute(Values operands);
};

/// (list of one or more tensors), joined along `axis`, which may count from the end. An absent one counts as zeros.
struct ListJoin {
  static constexpr std::string_view kName = "ListJoin";
  int64_t axis = 0;
  bool is_new_axis = false;

  static TensorType infer(Operands /*operands*/) { return TensorType::of(Form::kUnknown); }
  Value compute(Values operands) const;
  Tensor join(Values items) const;
};

/// (): an optional value that holds nothing. One that holds something is that thing.
struct Absent {
  static constexpr std::string_view kName = "Absent";

  static TensorType infer(Operands /*operands*/) { return TensorType::of(Form::kAbsent); }
  static Value compute(Values /*operands*/) { return {}; }
};

}  // namespace sporeling
