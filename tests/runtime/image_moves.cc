#include <algorithm>

#include "runtime/moves.h"

namespace sporeling::moves {
namespace {

/// A square window, padded by half its size.
Window centred_window(const Symbol& x, int64_t size, int64_t stride = 1) {
  return {std::vector<WindowAxis>(x.rank() - 2, {size, stride, 1, size / 2, size / 2})};
}

/// Its pads may be uneven, or wider than itself.
Window any_window(Draft& draft, const Symbol& x) {
  Random& random = draft.random;
  Window window;
  const bool is_3x3 = random.one_in(4);
  for (int axis = 2; axis < x.rank(); ++axis) {
    WindowAxis along = {random.between(1, 4), random.pick({1, 1, 2, 3}), random.pick({1, 1, 1, 2, 3}),
                        random.pick({0, 0, 1, 2, 6}), random.pick({0, 0, 1, 2, 6})};
    if (is_3x3) along = {3, 1, 1, along.pad_begin, along.pad_end};
    along.pad_end = std::max(along.pad_end, along.span() - along.pad_begin - x.shape[axis]);
    window.axes.push_back(along);
  }
  if (random.one_in(6)) window.padding = random.pick({Window::Padding::kSameUpper, Window::Padding::kSameLower});
  return window;
}

Symbol convolution(Draft& draft, const Symbol& x, const Window& window, int64_t channels, int64_t groups = 1) {
  Shape shape = {channels, x.shape[1] / groups};
  for (const WindowAxis& axis : window.axes) shape.push_back(axis.size);
  const float bound = weight_bound(element_count(shape) / channels);
  Sketch& sketch = draft.sketch;
  const Symbol weights = draft.random.one_in(10) ? sketch.input(shape) * bound : sketch.weights(shape, bound);
  return epilogue(draft, sketch.add(Conv{window, groups}, {x, weights}), 1);
}

Symbol with_zeros_round_it(Draft& draft, const Symbol& x) {
  Dims amounts = Dims::filled(2 * x.rank(), 0);
  for (int i = 0; i < amounts.rank(); ++i) amounts[i] = i % x.rank() < 2 ? 0 : draft.random.below(3);
  return draft.sketch.add(Pad{}, {x, draft.sketch.integers(amounts), draft.sketch.number(0)});
}

/// Often as many as there is room for, since only large tensors are worth running depth-first.
int64_t random_channels(Draft& draft, const Symbol& x) {
  const int64_t most = std::clamp<int64_t>(draft.room(x) * x.shape[1], 1, 160);
  if (draft.random.one_in(3)) return draft.random.one_in(2) ? x.shape[1] : most;
  return std::min<int64_t>(draft.random.pick({1, 2, 3, 8, 15, 16, 17, 24, 32, 33, 48, 64, 65, 80, 100}), most);
}

int64_t random_divisor(Draft& draft, int64_t number) {
  int64_t divisor = draft.random.between(2, 5);
  while (number % divisor != 0) --divisor;
  return divisor;
}

}  // namespace

Symbol convolve(Draft& draft, const Symbol& x) {
  Random& random = draft.random;
  const int64_t channels = random_channels(draft, x);
  const bool is_costly = x.count() * channels > 1'500'000;  // For reference evaluation, with more than one tap.
  Window window = any_window(draft, x);
  if (is_costly || random.one_in(3)) {
    window = centred_window(x, 1, random.one_in(4) ? 2 : 1);
  } else if (random.one_in(2)) {
    window = centred_window(x, 3, random.one_in(4) ? 2 : 1);
  }
  const int64_t groups = !random.one_in(4) ? 1 : random.one_in(4) ? x.shape[1] : random_divisor(draft, x.shape[1]);
  const Symbol input = random.one_in(8) ? with_zeros_round_it(draft, x) : x;
  return convolution(draft, input, window, std::max<int64_t>(channels / groups, 1) * groups, groups);
}

Symbol convolve_depthwise(Draft& draft, const Symbol& x) {
  Random& random = draft.random;
  const int64_t size = x.count() > 20'000 ? 3 : random.pick({1, 3, 3, 5, 7});
  const Window window = random.one_in(3) ? any_window(draft, x) : centred_window(x, size, random.pick({1, 1, 2}));
  return convolution(draft, x, window, x.shape[1], x.shape[1]);
}

Symbol pool(Draft& draft, const Symbol& x) {
  Random& random = draft.random;
  const Pool::Kind kind = random.pick({Pool::Kind::kMax, Pool::Kind::kMean, Pool::Kind::kMeanWithPadding});
  if (random.one_in(2)) return apply(Pool{kind, centred_window(x, 3, random.between(1, 2))}, x);
  Window window = any_window(draft, x);
  window.round_up = random.one_in(2);
  const Symbol y = apply(Pool{kind, window}, x);
  // A window that misses the input gives the lowest float, which would overflow whatever came next.
  return kind == Pool::Kind::kMax ? unary(UnaryKind::kClamp, y, -4, 100) : y;
}

Symbol batch_norm(Draft& draft, const Symbol& x) {
  Shape shape = Dims::filled(x.rank() - 1, 1);
  shape[0] = x.shape[1];
  return epilogue(draft, x * (draft.sketch.weights(shape) + 1), 1);
}

Symbol squeeze_and_excite(Draft& draft, const Symbol& x) {
  const Window point = centred_window(x, 1);
  const Symbol squeezed = convolution(draft, mean(x, Dims::iota(x.rank()).slice(2, x.rank())), point, 4);
  const Symbol gate = unary(UnaryKind::kSigmoid, convolution(draft, squeezed, point, x.shape[1]));
  const Symbol gated = draft.random.one_in(2) ? x * gate : gate * x;
  return draft.random.one_in(3) ? epilogue(draft, gated, 1) : gated;
}

Symbol shuffle_channels(Draft& draft, const Symbol& x) {
  Shape grouped = x.shape;
  grouped.insert(1, random_divisor(draft, x.shape[1]));
  grouped[2] /= grouped[1];
  Dims order = Dims::iota(grouped.rank());
  std::swap(order[1], order[2]);
  return reshaped(transposed(reshaped(x, grouped), order), x.shape);
}

Symbol branch(Draft& draft, const Symbol& x) {
  if (draft.room(x) < 3) return x;
  Random& random = draft.random;
  const int axis = random.one_in(3) ? draft.any_axis(x) : 1;
  const auto arm = [&] {
    if (random.one_in(5)) return x;
    if (random.one_in(5)) return apply(Pool{Pool::Kind::kMax, centred_window(x, 3)}, x);
    const int64_t channels = axis == 1 ? random.pick({1, 3, 8, 16, 20}) : x.shape[1];
    return draft.values.emplace_back(convolution(draft, x, centred_window(x, random.pick({1, 3})), channels));
  };
  std::vector<Symbol> arms = {arm(), arm()};
  if (random.one_in(2)) return joined(axis, arms);
  const Symbol inner = draft.values.emplace_back(joined(axis, arms));
  if (random.one_in(2)) return joined(axis, {arm(), inner});
  // As in a dense block: a later concatenation repeats the parts of an earlier one, which has a user of its own.
  arms.push_back(axis == 1 ? convolution(draft, inner, centred_window(x, 1), 8) : activate(draft, inner));
  return joined(axis, arms);
}

}  // namespace sporeling::moves
