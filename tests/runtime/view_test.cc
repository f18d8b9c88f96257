#include "runtime/view.h"

#include <gtest/gtest.h>

#include <optional>
#include <vector>

#include "base/text.h"
#include "support/random.h"

namespace sporeling {
namespace {

/// In row-major order.
std::vector<int64_t> offsets_of(const View& view) {
  std::vector<int64_t> offsets(element_count(view.shape));
  for (size_t i = 0; i < offsets.size(); ++i) offsets[i] = offset_at(static_cast<int64_t>(i), view.shape, view.strides);
  return offsets;
}

/// Whether any strides at all put the elements of `shape` at these offsets.
bool can_be_strided(const std::vector<int64_t>& offsets, const Shape& shape) {
  View view = {.shape = shape, .strides = dense_strides(shape)};
  for (int axis = 0; axis < shape.rank(); ++axis)
    view.strides[axis] = shape[axis] > 1 ? offsets[view.strides[axis]] : 0;
  return offsets_of(view) == offsets;
}

/// In any order, and perhaps with gaps, reversed axes, repeats, and nonsense for the strides that mean nothing.
View random_view(Random& random) {
  View view = {.address = {3, 40}, .shape = Dims::filled(static_cast<int>(random.between(0, 5)), 1)};
  for (int64_t& extent : view.shape) extent = random.pick({1, 2, 3, 4, 6});
  view.strides =
      strides_in_order(view.shape, random.one_in(2) ? Dims::iota(view.rank()) : random.permutation(view.rank()));
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.shape[axis] == 1) view.strides[axis] = random.between(-50, 50);
    if (random.one_in(8)) view.strides[axis] *= random.pick({0, -1});
    if (random.one_in(8) && view.shape[axis] > 2) --view.shape[axis];
  }
  return view;
}

Shape random_factors(Random& random, int64_t count) {
  Shape shape;
  while ((count > 1 || random.one_in(4)) && shape.rank() < 7) {
    const int64_t factor = random.between(1, count < 12 ? count : 12);
    if (count % factor != 0) continue;
    shape.push_back(factor);
    count /= factor;
  }
  if (count > 1) shape.push_back(count);
  return shape;
}

TEST(View, SlicesInBytesAndOrdersAxesByTheSizeOfTheirStrides) {
  const View view = {{0, 8}, DType::kI16, {4, 1, 5, 3, 2}, {1, 99, -4, 0, 20}};
  const View part = view.sliced(2, 3, 2);
  EXPECT_EQ(part.address.offset, 8 - 3 * 4 * 2);
  EXPECT_EQ(concat(part.shape), "[4, 1, 2, 3, 2]");
  EXPECT_EQ(concat(view.memory_order()), "[1, 3, 4, 2, 0]");
  EXPECT_TRUE(view.has_strides_of({.strides = {1, 7, -4, 0, 20}}));
  EXPECT_FALSE(view.has_strides_of({.strides = {1, 99, 4, 0, 20}}));
}

TEST(View, CollapsesToPixelsByChannelsOnlyWithChannelsLast) {
  const Layout layout = {{0, 2, 3}, {1}};
  const Shape shape = {2, 8, 3, 5};
  const View channels_last = {.shape = shape, .strides = strides_in_order(shape, layout.order)};
  const std::optional<View> half = collapse(channels_last.sliced(1, 4, 4), layout);
  ASSERT_TRUE(half);
  EXPECT_EQ(concat(half->shape, half->strides), "[30, 4][8, 1]");
  EXPECT_FALSE(collapse(channels_last.sliced(3, 0, 4), layout));
  EXPECT_FALSE(collapse({.shape = shape, .strides = dense_strides(shape)}, layout));
}

TEST(View, CollapsesExactlyWhenStridesCanExpressIt) {
  for_each_seed(1500, [](Random& random) {
    const View view = random_view(random);
    const Dims order = random.one_in(2) ? view.memory_order() : random.permutation(view.rank());
    Layout layout;
    Shape shape;
    for (int first = 0, last = 0; last < order.rank() || shape.empty(); first = last) {
      last = static_cast<int>(random.between(shape.rank() < 4 ? first : order.rank(), order.rank()));
      layout.add(order.slice(first, last));
      shape.push_back(element_count(view.shape.permuted(order.slice(first, last))));
    }
    SCOPED_TRACE(concat(view.shape, view.strides, " in the order ", order, " to ", shape));

    const std::vector<int64_t> offsets = offsets_of(view.permuted(order));
    const std::optional<View> collapsed = collapse(view, layout);
    ASSERT_EQ(collapsed.has_value(), can_be_strided(offsets, shape) && (shape.back() == 1 || offsets[1] == 1));
    if (!collapsed) return;
    EXPECT_TRUE(collapsed->shape == shape && collapsed->address == view.address && collapsed->strides.back() == 1);
    EXPECT_EQ(offsets_of(*collapsed), offsets);
  });
}

TEST(View, ReshapesExactlyWhenStridesCanExpressItAndOtherwiseNamesAnOrderThatCan) {
  for_each_seed(1500, [](Random& random) {
    View view = random_view(random);
    const Shape shape = random_factors(random, element_count(view.shape));
    SCOPED_TRACE(concat(view.shape, view.strides, " to ", shape));
    ASSERT_EQ(reshape(view, shape).has_value(), can_be_strided(offsets_of(view), shape));
    if (!reshape(view, shape)) view.strides = strides_in_order(view.shape, order_for_reshape(view, shape));
    const std::optional<View> reshaped = reshape(view, shape);
    ASSERT_TRUE(reshaped);
    EXPECT_TRUE(reshaped->shape == shape && reshaped->address == view.address);
    EXPECT_EQ(offsets_of(*reshaped), offsets_of(view));
  });
}

TEST(View, KeepsChannelsLastWhenOnlyTheRowsAndColumnsMerge) {
  const View view = {.shape = {2, 8, 3, 5}, .strides = {144, 1, 48, 8}};
  EXPECT_EQ(concat(order_for_reshape(view, {2, 8, 15})), "[0, 2, 3, 1]");
}

}  // namespace
}  // namespace sporeling
