#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>

#include "base/tensor.h"

namespace sporeling {

/// A place in one of a plan's buffers, whose address only a run knows.
struct Address {
  int32_t buffer = -1;
  int64_t offset = 0;  ///< In bytes.

  explicit operator bool() const { return buffer >= 0; }
  friend bool operator==(const Address&, const Address&) = default;
};

/// Where a value's elements lie. Layout is nothing but strides, so transposes, slices, broadcasts and most reshapes
/// cost nothing until a kernel needs another layout.
struct View {
  Address address;
  DType dtype = DType::kF32;
  Shape shape;
  Dims strides;  ///< In elements. Those of axes with one element mean nothing.

  int rank() const { return shape.rank(); }
  /// Elements `first` up to `first + count` of one axis.
  View sliced(int axis, int64_t first, int64_t count) const;
  View permuted(const Dims& order) const { return {address, dtype, shape.permuted(order), strides.permuted(order)}; }
  View broadcast_to(const Shape& wider) const {
    return {address, dtype, wider, broadcast_strides(shape, strides, wider.rank())};
  }
  /// The axes from the outermost in memory to the innermost. Those that repeat or have one element come first.
  Dims memory_order() const;
  bool has_strides_of(const View& other) const;
};

/// What a kernel needs of a view: its axes in groups, each of which can be walked with one stride, and the last with a
/// stride of one. A matrix of pixels by channels is {{0, 2, 3}, {1}}.
struct Layout {
  Layout() = default;
  Layout(std::initializer_list<Dims> groups);

  static Layout dense(int rank) { return {Dims::iota(rank)}; }
  /// Each axis is a group, so only the last is constrained, but fresh memory is laid out in this order.
  static Layout loose(const Dims& order);

  void add(const Dims& group);

  Dims order;
  Dims group_ends;
};

/// The strides of gapless memory whose axes lie in this order.
Dims strides_in_order(const Shape& shape, const Dims& order);

/// `view` with one axis for each group, if it has that layout.
std::optional<View> collapse(const View& view, const Layout& layout);

/// The same elements in another shape, if strides can express that. Neither shape is empty.
std::optional<View> reshape(const View& view, const Shape& shape);

/// An order of axes in which `view` could be reshaped to `shape`, as near to its present one as can be.
Dims order_for_reshape(const View& view, const Shape& shape);

}  // namespace sporeling
