#include "runtime/view.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

namespace sporeling {
namespace {

constexpr int64_t kOutermost = std::numeric_limits<int64_t>::max();

/// For each axis, a number that is smaller the further in it lies.
Dims depths(const View& view) {
  Dims result = view.strides;
  for (int axis = 0; axis < view.rank(); ++axis) {
    result[axis] = view.shape[axis] == 1 || result[axis] == 0 ? kOutermost : std::abs(result[axis]);
  }
  return result;
}

Dims by_descending(const Dims& keys) {
  Dims order = Dims::iota(keys.rank());
  std::sort(order.begin(), order.end(),
            [&](int64_t a, int64_t b) { return keys[a] != keys[b] ? keys[a] > keys[b] : a < b; });
  return order;
}

/// The one stride that walks axes `first` up to `last`, or `unset` if they have one element between them.
std::optional<int64_t> common_stride(const View& view, int first, int last, int64_t unset) {
  int64_t stride = unset;
  int64_t count = 1;
  for (int axis = last - 1; axis >= first; --axis) {
    if (view.shape[axis] == 1) continue;
    if (count == 1) stride = view.strides[axis];
    if (view.strides[axis] != stride * count) return std::nullopt;
    count *= view.shape[axis];
  }
  return stride;
}

/// Calls `body(first, last, new_first, new_last)` for the shortest runs of axes that hold as many elements in both
/// shapes.
template <typename Body>
void match_axes(const Shape& from, const Shape& to, const Body& body) {
  for (int first = 0, new_first = 0; first < from.rank();) {
    int last = first + 1;
    int new_last = new_first;
    for (int64_t count = from[first], new_count = 1; count != new_count;) {
      count < new_count ? count *= from[last++] : new_count *= to[new_last++];
    }
    body(first, last, new_first, new_last);
    first = last;
    new_first = new_last;
  }
}

}  // namespace

View View::sliced(int axis, int64_t first, int64_t count) const {
  View part = *this;
  part.address.offset += first * strides[axis] * static_cast<int64_t>(size_of(dtype));
  part.shape[axis] = count;
  return part;
}

Dims View::memory_order() const { return by_descending(depths(*this)); }

bool View::has_strides_of(const View& other) const {
  for (int axis = 0; axis < rank(); ++axis) {
    if (shape[axis] != 1 && strides[axis] != other.strides[axis]) return false;
  }
  return true;
}

Layout::Layout(std::initializer_list<Dims> groups) {
  for (const Dims& group : groups) add(group);
}

Layout Layout::loose(const Dims& order) {
  Layout layout;
  for (int64_t axis : order) layout.add({axis});
  return layout;
}

void Layout::add(const Dims& group) {
  for (int64_t axis : group) order.push_back(axis);
  group_ends.push_back(order.rank());
}

Dims strides_in_order(const Shape& shape, const Dims& order) {
  const Dims ordered = dense_strides(shape.permuted(order));
  Dims strides = shape;
  for (int i = 0; i < order.rank(); ++i) strides[order[i]] = ordered[i];
  return strides;
}

std::optional<View> collapse(const View& view, const Layout& layout) {
  const View ordered = view.permuted(layout.order);
  View result = {view.address, view.dtype, layout.group_ends, layout.group_ends};
  int64_t dense_stride = 1;
  for (int group = result.rank() - 1; group >= 0; --group) {
    const int first = group == 0 ? 0 : static_cast<int>(layout.group_ends[group - 1]);
    const int last = static_cast<int>(layout.group_ends[group]);
    const std::optional<int64_t> stride = common_stride(ordered, first, last, dense_stride);
    if (!stride || (group == result.rank() - 1 && *stride != 1)) return std::nullopt;
    result.shape[group] = element_count(ordered.shape.slice(first, last));
    result.strides[group] = *stride;
    dense_stride = *stride * result.shape[group];
  }
  return result;
}

std::optional<View> reshape(const View& view, const Shape& shape) {
  View result = {view.address, view.dtype, shape, Dims::filled(shape.rank(), 0)};
  bool is_possible = true;
  match_axes(view.shape, shape, [&](int first, int last, int new_first, int new_last) {
    const std::optional<int64_t> innermost = common_stride(view, first, last, 0);
    is_possible = is_possible && innermost;
    int64_t stride = innermost.value_or(0);
    for (int axis = new_last - 1; axis >= new_first; --axis) {
      result.strides[axis] = stride;
      stride *= shape[axis];
    }
  });
  return is_possible ? std::optional(result) : std::nullopt;
}

Dims order_for_reshape(const View& view, const Shape& shape) {
  // Axes that merge or split together move as one, to the depth of their innermost.
  Dims keys = depths(view);
  match_axes(view.shape, shape, [&](int first, int last, int, int) {
    std::fill(keys.begin() + first, keys.begin() + last, *std::min_element(keys.begin() + first, keys.begin() + last));
  });
  return by_descending(keys);
}

}  // namespace sporeling
