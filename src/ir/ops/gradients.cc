#include "ir/ops/gradients.h"

#include <numbers>
#include <numeric>

#include "ir/elements.h"
#include "ir/ops/spatial.h"
#include "ir/ops/walk.h"

namespace sporeling {
namespace {

double slope_of(const UnaryFunction& function, double x) {
  using enum UnaryKind;
  const double line = function.alpha * x + function.beta;
  const double ramp = line > 0 && line < 1 ? function.alpha : 0;
  const auto of_gate = [x](double u, double du) { return (1 + x * du / (1 + std::exp(u))) / (1 + std::exp(-u)); };
  const double root = std::sqrt(8 / std::numbers::pi);
  switch (function.kind) {
    case kClamp: return x > function.alpha && x < function.beta ? 1 : 0;
    case kLeakyRelu: return x > 0 ? 1 : function.alpha;
    case kElu: return x > 0 ? 1 : function.alpha * std::exp(x);
    case kHardSigmoid: return ramp;
    case kHardSwish: return std::clamp(line, 0.0, 1.0) + x * ramp;
    case kSilu: return of_gate(x, 1);
    case kGelu: return std::erfc(-x / std::numbers::sqrt2) / 2 + x * std::exp(-x * x / 2) * root / 4;
    default: return of_gate(root * x * (1 + 0.044715 * x * x), root * (1 + 3 * 0.044715 * x * x));
  }
}

void store_all(const Tensor& result, const std::vector<double>& values) {
  for (int64_t i = 0; i < result.count(); ++i) store(result, i, values[i]);
}

/// Calls `body(position, channel, g, x - mean)` for each element, as ChannelSums has them.
template <typename Body>
void for_each_gated(const ChannelSums& bounds, Tensors operands, const Body& body) {
  const AroundAxis around(operands[1].shape(), 1);
  for (int64_t i = 0; i < operands[1].count(); ++i) {
    const int64_t channel = i / around.inner % around.extent;
    const auto x = load<double>(operands[1], i);
    const double y = x * load<double>(operands[2], channel) + load<double>(operands[3], channel);
    body(i, channel, y > bounds.low && y < bounds.high ? load<double>(operands[0], i) : 0,
         x - load<double>(operands[4], channel));
  }
}

}  // namespace

void ActivationGradient::evaluate(Tensors operands, const Tensor& result) const {
  for (int64_t i = 0; i < result.count(); ++i)
    store(result, i, load<double>(operands[0], i) * slope_of(function, load<double>(operands[1], i)));
}

void RowGradient::evaluate(Tensors operands, const Tensor& result) const {
  const int64_t length = result.shape().back();
  for (int64_t first = 0; first < result.count(); first += length) {
    const auto dy = [&](int64_t i) { return load<double>(operands[0], first + i); };
    const auto x = [&](int64_t i) { return load<double>(operands[1], first + i); };
    const auto mean_of = [&](const auto& term) {
      double sum = 0;
      for (int64_t i = 0; i < length; ++i) sum += term(i);
      return sum / static_cast<double>(length);
    };
    const double mean = epsilon ? mean_of(x) : 0;
    const double along = mean_of([&](int64_t i) { return dy(i) * (x(i) - mean); });
    const double variance = mean_of([&](int64_t i) { return (x(i) - mean) * (x(i) - mean); }) + epsilon.value_or(0);
    const double level = mean_of(dy);
    for (int64_t i = 0; i < length; ++i) {
      store(result, first + i,
            epsilon ? (dy(i) - level - (x(i) - mean) * along / variance) / std::sqrt(variance)
                    : x(i) * (dy(i) - along * static_cast<double>(length)));
    }
  }
}

void Moments::evaluate(Tensors operands, const Tensor& result) {
  const AroundAxis around(operands[0].shape(), 1);
  const auto count = static_cast<double>(around.lines());
  for (int64_t channel = 0; channel < around.extent; ++channel) {
    const auto x = [&](int64_t line) {
      return load<double>(operands[0], around.start_of(line) + channel * around.inner);
    };
    double mean = 0;
    double variance = 0;
    for (int64_t line = 0; line < around.lines(); ++line) mean += x(line) / count;
    for (int64_t line = 0; line < around.lines(); ++line) variance += (x(line) - mean) * (x(line) - mean) / count;
    store(result, channel, mean);
    store(result, around.extent + channel, variance);
  }
}

void ChannelSums::evaluate(Tensors operands, const Tensor& result) const {
  std::vector<double> sums(result.count());
  for_each_gated(*this, operands, [&](int64_t, int64_t channel, double g, double centred) {
    sums[channel] += g;
    sums[result.shape()[1] + channel] += g * centred;
  });
  store_all(result, sums);
}

void ChannelGradient::evaluate(Tensors operands, const Tensor& result) const {
  for_each_gated(bounds, operands, [&](int64_t i, int64_t channel, double g, double centred) {
    const auto own = [&](int operand) { return load<double>(operands[operand], channel); };
    store(result, i, g * own(2) + centred * own(5) + own(6));
  });
}

TensorType FilterGradient::infer(Operands operands) const {
  Shape shape = {operands[0].shape[1], operands[1].shape[1] / groups};
  for (const WindowAxis& axis : window.axes) shape.push_back(axis.size);
  return {operands[0].dtype, shape};
}

void FilterGradient::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor& dy = operands[0];
  const Tensor& x = operands[1];
  Shape places = dy.shape();
  places[1] = 1;
  Dims tap = Dims::filled(result.shape().rank(), 0);
  for (int64_t i = 0; i < result.count(); ++i, next_index(tap, result.shape())) {
    double sum = 0;
    Dims place = Dims::filled(places.rank(), 0);
    for (bool has_more = dy.count() > 0; has_more; has_more = next_index(place, places)) {
      int64_t output = place[0] * dy.shape()[1] + tap[0];
      int64_t input = place[0] * x.shape()[1] + tap[0] / (dy.shape()[1] / groups) * result.shape()[1] + tap[1];
      for (int axis = 2; axis < places.rank() && input >= 0; ++axis) {
        const WindowAxis& along = window.axes[axis - 2];
        const int64_t at = place[axis] * along.stride - along.pad_begin + tap[axis] * along.dilation;
        input = at >= 0 && at < x.shape()[axis] ? input * x.shape()[axis] + at : -1;
        output = output * places[axis] + place[axis];
      }
      if (input >= 0) sum += load<double>(dy, output) * load<double>(x, input);
    }
    store(result, i, sum);
  }
}

double FilterGradient::flops(Operands operands, const Shape& result) {
  return 2.0 * static_cast<double>(element_count(operands[0].shape)) *
         static_cast<double>(element_count(result.slice(1, result.rank())));
}

void MaxPoolGradient::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor positions = result_of(PoolPositions{window}, operands.subspan(1));
  std::vector<double> sums(result.count());
  for (int64_t i = 0; i < positions.count(); ++i) {
    if (const auto at = load<int64_t>(positions, i); at >= 0) sums[at] += load<double>(operands[0], i);
  }
  store_all(result, sums);
}

}  // namespace sporeling
