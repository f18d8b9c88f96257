#include "ir/ops/reductions.h"

#include "ir/ops/gradients.h"
#include "ir/ops/training.h"
#include "passes/gradients/backward.h"

namespace sporeling::gradients {
namespace {

using enum ReduceKind;

ValueId of_reduce(Backward& b, const Reduce& reduce) {
  const Shape shape = b.shape(b.operand(0));
  if (reduce.kind == kSum) return b.repeated(b.dy(), shape);
  if (reduce.kind == kMean)
    return b.repeated(b.scaled(b.dy(), 1 / static_cast<double>(element_count(shape.permuted(reduce.axes)))), shape);
  const ValueId x = b.recalled(0);
  if (reduce.kind == kProduct) {
    const auto others = [&](bool reverse) {
      return b.emit(RunningSum{static_cast<int>(reduce.axes[0]), true, reverse, true}, {x});
    };
    const ValueId before = others(false);
    return b.mul(b.mul(others(true), before), b.dy());
  }
  // Ties share it.
  const ValueId is_extreme = b.cast(b.equal(x, b.result()), b.dtype(x));
  return b.mul(is_extreme, b.div(b.dy(), b.reduce(kSum, is_extreme, reduce.axes)));
}

ValueId of_softmax(Backward& b, const Softmax& softmax) {
  if (softmax.logarithm) {
    const ValueId total = b.reduce(kSum, b.dy(), {softmax.axis});
    return b.sub(b.dy(), b.mul(b.unary(UnaryKind::kExp, b.result()), total));
  }
  const ValueId rows = b.move_axis(b.dy(), softmax.axis, -1);
  return b.move_axis(b.emit(RowGradient{}, {rows, b.move_axis(b.result(), softmax.axis, -1)}), -1, softmax.axis);
}

ValueId of_normalize(const Backward& b, const Normalize& normalize) {
  const Shape shape = b.shape(b.result());
  Shape rows = shape.slice(0, normalize.first_axis);
  rows.push_back(element_count(shape.slice(normalize.first_axis, shape.rank())));
  const ValueId dy = b.reshaped(b.dy(), rows);
  return b.reshaped(b.emit(RowGradient{normalize.epsilon}, {dy, b.reshaped(b.operand(0), rows)}), shape);
}

}  // namespace

void give_through_batch_norm(Backward& b, float low, float high) {
  const ValueId x = b.operand(0);
  const ValueId mean = b.operand(3);
  const ValueId variance = b.shifted(b.operand(4), b.as<BatchNorm>()->epsilon);
  const ValueId deviation = b.unary(UnaryKind::kSqrt, variance);
  const ValueId scale = b.div(b.operand(1), deviation);
  std::vector operands = {b.dy(), x, scale, b.sub(b.operand(2), b.mul(mean, scale)), mean};
  const ValueId sums = b.emit(ChannelSums{low, high}, operands);
  b.give(1, [&] { return b.div(b.at(sums, 0, 1), deviation); });
  b.give(2, [&] { return b.at(sums, 0, 0); });
  b.give(0, [&] {
    const double share = static_cast<double>(b.shape(x)[1]) / static_cast<double>(element_count(b.shape(x)));
    const ValueId terms = b.scaled(b.mul(sums, scale), -share);
    operands.push_back(b.div(b.at(terms, 0, 1), variance));
    operands.push_back(b.at(terms, 0, 0));
    return b.emit(ChannelGradient{{low, high}}, operands);
  });
}

bool reduction_rule(Backward& b) {
  if (const auto* reduce = b.as<Reduce>()) {
    if (reduce->kind == kProduct && reduce->axes.rank() != 1) {
      b.through([&](std::span<const ValueId> operands) {
        ValueId x = operands[0];
        for (const int64_t axis : reduce->axes) x = b.reduce(kProduct, x, {axis});
        return x;
      });
    } else {
      b.give(0, [&] { return of_reduce(b, *reduce); });
    }
  } else if (const auto* sum = b.as<RunningSum>(); sum != nullptr && !sum->multiplies) {
    b.give(0, [&] { return b.emit(RunningSum{sum->axis, sum->exclusive, !sum->reverse}, {b.dy()}); });
  } else if (const auto* softmax = b.as<Softmax>()) {
    b.give(0, [&] { return of_softmax(b, *softmax); });
  } else if (const auto* normalize = b.as<Normalize>()) {
    b.give(0, [&] { return of_normalize(b, *normalize); });
  } else if (const auto* norm = b.as<BatchNorm>(); norm != nullptr && norm->is_of_batch) {
    give_through_batch_norm(b, -INFINITY, INFINITY);
  } else if (norm != nullptr) {
    b.through([&](std::span<const ValueId> in) {
      const ValueId scale = b.div(in[1], b.unary(UnaryKind::kSqrt, b.shifted(in[4], norm->epsilon)));
      const ValueId centred = b.sub(in[0], b.per_channel(in[3], in[0]));
      const ValueId scaled = b.mul(centred, b.per_channel(scale, in[0]));
      return b.add(scaled, b.per_channel(in[2], in[0]));
    });
  } else {
    return false;
  }
  return true;
}

}  // namespace sporeling::gradients
