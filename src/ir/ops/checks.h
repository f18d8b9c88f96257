#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ir/op.h"

// What the shape rules share. Every check fails with `kInvalidModel`, and lets a dynamic extent pass.

namespace sporeling {

/// Spells the operand's type.
void append(std::string& text, const Operand& operand);

/// Whether two extents are equal, or may yet turn out to be.
constexpr bool may_equal(int64_t a, int64_t b) { return a == b || a == kDynamic || b == kDynamic; }

void check_count(Operands operands, size_t count);

void check_axis(int64_t axis, const Shape& shape);
/// Each is an axis of `shape`, and none comes twice.
void check_axes(const Dims& axes, const Shape& shape);

void check_same_dtype(const Operand& a, const Operand& b);
void check_float(const Operand& operand);
void check_number(const Operand& operand);
void check_integer(const Operand& operand);
/// Numbers or bools.
void check_ordered(const Operand& operand);
void check_bool(const Operand& operand);

/// One element, at any rank. Here and below, `role` names the operand in the message.
void check_single(const Operand& operand, std::string_view role);
/// int64[length], where `kDynamic` allows any length.
void check_list(const Operand& operand, std::string_view role, int64_t length);

void check_rank(const Operand& operand, int rank, std::string_view role);
void check_shape(const Operand& operand, const Shape& shape, std::string_view role);

/// Dynamic if either is.
int64_t extent_product(int64_t a, int64_t b);

/// Checks an int64 list whose length becomes a rank, and returns its values, or all `kDynamic` if they are not known.
Shape listed_extents(const Operand& operand);

}  // namespace sporeling
