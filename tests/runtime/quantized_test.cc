#include <gmock/gmock.h>

#include <bit>

#include "ir/lineage.h"
#include "ir/ops/gather.h"
#include "ir/ops/quantization.h"
#include "runtime/harness.h"
#include "support/sketch.h"

// Every scale here is a power of two, so the reference's floats are exact, and halves are common.

namespace sporeling {
namespace {

using X = const Symbol&;
using enum DType;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Tensor random_integers(Random& random, DType dtype, const Shape& shape) {
  const IntegerRange range(dtype);
  Tensor tensor({dtype, shape});
  for (int64_t i = 0; i < tensor.count(); ++i) store(tensor, i, random.between(range.low, range.high));
  return tensor;
}

/// With a scale for each entry of `shared`, from `scale` to four times that.
Symbol narrow_weights(Sketch& s, DType dtype, const Shape& shape, const Shape& shared, double scale,
                      Dequantize op = {}) {
  const Tensor scales({kF32, shared});
  for (float& each : scales.elements<float>()) each = static_cast<float>(scale * s.random.pick({1, 2, 4}));
  const bool has_zero_points = is_unsigned_integer(dtype) || s.random.one_in(4);
  return s.add(
      op, {s.constant(random_integers(s.random, dtype, shape)), s.constant(scales),
           s.constant(has_zero_points ? random_integers(s.random, dtype, shared) : Tensor::zeros({dtype, shared}))});
}

/// Layers between tensors of bytes, as a format with these habits has them.
struct Network {
  explicit Network(const Random& random) : s(random) {}

  Symbol zero_point() { return s.constant(random_integers(s.random, dtype, {})); }
  Symbol rounded(X x, double step = 1) {
    const Symbol zero = zero_point();
    return s.add(Dequantize{}, {s.add(Quantize{rounds_away}, {x, s.number(step), zero}), s.number(step), zero});
  }
  Symbol activated(X x) {
    return s.random.one_in(2) ? x : unary(UnaryKind::kClamp, x, 0, s.random.pick({96.0F, INFINITY}));
  }
  Symbol weights(const Shape& shape, int axis) {
    Shape shared = Shape::filled(shape.rank(), 1);
    if (!s.random.one_in(3)) shared[axis] = shape[axis];
    const auto depth = static_cast<uint64_t>(element_count(shape) / shape[axis]);
    return narrow_weights(s, s.random.pick({kI8, kI8, kU8}), shape, shared,
                          std::ldexp(1, -8 - static_cast<int>(std::bit_width(depth)) / 2));
  }
  Symbol bias(const Shape& shape) { return s.add(Cast{kF32}, {s.constant(random_integers(s.random, kI4, shape))}); }

  Symbol convolved(X x, int64_t channels, const WindowAxis& axis, int64_t groups = 1) {
    // An observer sees the layer computed in floats, where Winograd would move the halves.
    const WindowAxis tall = groups != channels && axis.size == 3 ? WindowAxis{3, axis.stride, 2, 2, 2} : axis;
    const Symbol sums =
        s.add(Conv{{{tall, axis}}, groups}, {x, weights({channels, x.shape[1] / groups, axis.size, axis.size}, 0)});
    return rounded(activated(sums + bias({channels, 1, 1})));
  }

  Symbol any_layer(X x) {
    Random& random = s.random;
    const int64_t channels = x.shape[1];
    const int64_t size = random.pick({1, 1, 3, 3, 5});
    const int64_t dilation = random.pick({1, 1, 1, 2});
    const WindowAxis axis = {size, random.pick({1, 1, 2}), dilation, size / 2 * dilation, size / 2 * dilation};
    switch (random.below(9)) {
      case 0: return convolved(x, channels, axis, channels);
      case 1: return convolved(x, channels * 2, axis, channels % 2 == 0 ? 2 : channels);
      case 2: return rounded(activated(x + convolved(x, channels, {})), 2);
      case 3: return rounded(apply(Pool{Pool::Kind::kMax, {{{3, 2, 1, 1, 1}, {2, 1, 1, 1, 0}}}}, x));
      case 4: return rounded(apply(Pool{Pool::Kind::kMeanWithPadding, {{{2, 1, 1, 0, 1}, {2, 2, 1, 1, 0}}}}, x));
      case 5: return rounded(x * unary(UnaryKind::kHardSigmoid, x, 0x1p-7F, 0.5F));
      case 6: return rounded(joined(1, {x, convolved(x, 4, {})}));
      case 7:
        return rounded(
            activated(x * narrow_weights(s, kU8, {channels, 1, 1}, {1, 1, 1}, 0x1p-9) + bias({channels, 1, 1})));
      default: return convolved(x, random.pick({3, 8, 16, 20, 33}), axis);
    }
  }

  Sketch s;
  DType dtype = s.random.pick({kI8, kU8});
  bool rounds_away = s.random.one_in(2);
};

void check_exactly(const Graph& graph, const Tensor& input) {
  check_graph(graph, {&input, 1});
  EXPECT_THAT(steps_of(graph), AllOf(Contains(HasSubstr("int8")), Each(Not(HasSubstr("reference")))));
}

TEST(Quantized, RandomNetworks) {
  for_each_seed(60, [](Random& random) {
    Network net(random);
    const Shape shape = {random.between(1, 2), random.between(1, 9), random.between(1, 9), random.between(1, 18)};
    const bool is_last = random.one_in(2);
    const Symbol bytes = net.s.input(is_last ? shape.permuted({0, 2, 3, 1}) : shape, net.dtype);
    Symbol x = net.s.add(Dequantize{}, {bytes, net.s.number(1), net.zero_point()});
    x = net.convolved(is_last ? transposed(x, {0, 3, 1, 2}) : x, random.pick({4, 7, 16, 18}), {3, 1, 1, 1, 1});
    for (int64_t layers = random.between(1, 3); layers > 0; --layers) x = net.any_layer(x);
    const Symbol result = net.s.add(Quantize{net.rounds_away}, {x, net.s.number(1), net.zero_point()});
    check_exactly(net.s.finish({result}), random_integers(random, net.dtype, bytes.shape));
  });
}

TEST(Quantized, ProductsOfAnyDepth) {
  for_each_seed(20, [](Random& random) {
    Network net(random);
    const Symbol x = net.s.input({random.between(1, 3), random.between(1, 9), random.between(1, 40)});
    const int64_t columns = random.between(1, 90);
    const Symbol hidden =
        net.rounded(net.activated(matmul(net.rounded(x), net.weights({x.shape[2], columns}, 1)) + net.bias({columns})));
    const Symbol y = net.s.add(MatMul{true}, {hidden, net.weights({x.shape[2], columns}, 0)}) + x;
    check_exactly(net.s.finish({y}), random_tensor({kF32, x.shape}, random, 150));
  });
}

TEST(Quantized, FixedPointLayersAndTheirSum) {
  for_each_seed(20, [](Random& random) {
    Network net(random);
    Sketch& s = net.s;
    const int64_t channels = random.pick({4, 16, 21});
    const auto centred = [&](X bytes, double room = 1) {
      return s.add(Dequantize{}, {bytes, s.number(room, 0, kI32), net.zero_point()});
    };
    const auto times = [&](X x, double factor) {
      return s.add(Rescale{}, {x, s.number(factor * (1.5 + random.real() / 3), 0, kF64)});
    };
    const auto stored = [&](X x) {
      return s.add(Quantize{true}, {net.activated(x), s.number(1, 0, kI32), net.zero_point()});
    };
    const auto layer = [&](X x, int64_t groups) {
      const Symbol weights =
          centred(s.constant(random_integers(random, net.dtype, {channels, channels / groups, 3, 3})));
      const Symbol sums = s.add(Conv{{{{3, 1, 1, 1, 1}, {3, 1, 1, 1, 1}}}, groups}, {centred(x), weights});
      return stored(times(sums + s.constant(random_tensor({kI32, {channels, 1, 1}}, random)), 1e-3));
    };
    const Symbol x = s.input({1, channels, 3, 7}, net.dtype);
    const Symbol first = layer(x, 1);
    const Symbol sum = times(centred(layer(first, channels), 0x1p20), 0.2) + times(centred(first, 0x1p20), 0.25);
    check_exactly(s.finish({stored(times(sum, 1e-6))}), random_integers(random, net.dtype, x.shape));
  });
}

TEST(Quantized, AnInvertedResidualIsOneStep) {
  Network net{Random(1)};
  const Symbol x = net.convolved(net.rounded(net.s.input({1, 3, 40, 40})), 8, {3, 1, 1, 1, 1});
  const Symbol wide = net.convolved(x, 48, {});
  const Symbol mixed = net.convolved(net.rounded(unary(UnaryKind::kSilu, wide)), 48, {3, 1, 1, 1, 1}, 48);
  EXPECT_THAT(steps_of(net.s.finish({mean(net.rounded(x + net.convolved(mixed, 8, {})), {2, 3})})),
              ElementsAre(HasSubstr("quantize"), HasSubstr("int8 conv 3x3"),
                          testing::MatchesRegex("int8 conv 1x1.*table > int8 depthwise.* > int8 conv.*sum"),
                          HasSubstr("int8 mean")));
}

TEST(Quantized, AZeroPointFarOutsideTheBytesOverflowsNothing) {
  Sketch s;
  const Symbol x = s.add(Dequantize{}, {s.input({3, 64}, kI8), s.number(0x1p-20), s.number(-1e8, 0, kI32)});
  const Graph graph = s.finish({matmul(x, narrow_weights(s, kU8, {64, 5}, {1, 5}, 1))});
  check_exactly(graph, random_integers(s.random, kI8, {3, 64}));
}

TEST(NarrowWeights, EveryKindOfLayer) {
  for_each_seed(24, [](Random& random) {
    Sketch s(random);
    const DType dtype = random.pick({kI4, kU4, kI8, kU8});
    const double scale = std::ldexp(1, -4 - bits_of(dtype));
    const auto filters = [&](X x, int64_t size) {
      const WindowAxis axis = {size, 1, 1, size / 2, size / 2};
      const Symbol last = narrow_weights(s, dtype, {70, size, size, x.shape[1]}, {70, 1, 1, 1}, scale);
      return s.add(Conv{{{axis, axis}}}, {x, transposed(last, {0, 3, 1, 2})});
    };
    const int64_t block = random.pick({16, 144, 432});
    const Symbol rows = s.input({random.pick({1, 1, 2, 9}), 432});
    const Symbol ragged = s.input({random.pick({1, 3}), 131});
    const Symbol table = narrow_weights(s, dtype, {40, 128}, {40, 4}, 1, {1, 32});
    const Graph graph =
        s.finish({relu(matmul(rows, narrow_weights(s, dtype, {432, 21}, {432 / block, 21}, scale, {0, block})) +
                       s.weights({21})),
                  s.add(MatMul{true}, {ragged, narrow_weights(s, dtype, {83, 131}, {83, 1}, scale)}),
                  random.one_in(2) ? filters(s.input({1, 66, 6, 6}), 3) : filters(s.input({1, 5, 3, 4}), 5),
                  s.add(Gather{}, {table, s.input({2, 3}, kI64)})});
    check_graph(graph);
    EXPECT_THAT(steps_of(graph),
                Contains(HasSubstr(concat(bits_of(dtype), "-bit weights"))).Times(bits_of(dtype) == 4 ? 4 : 3));
  });
}

TEST(NarrowWeights, StayTheirSizeInMemory) {
  for (const DType dtype : {kU4, kI8}) {
    Sketch s;
    const Symbol embedded = s.add(Gather{}, {narrow_weights(s, dtype, {512, 512}, {512, 1}, 1), s.input({1}, kI64)});
    const Graph graph = s.finish({matmul(embedded, narrow_weights(s, dtype, {512, 512}, {1, 512}, 1))});
    const Session session(std::make_shared<Program>(with_weights(graph)), {});
    const size_t stored = size_t{2} * 512 * 512 * bits_of(dtype) / 8;
    EXPECT_THAT(session.footprint(std::array{Shape{1}}).weights,
                AllOf(testing::Ge(stored), testing::Lt(stored + stored / 10)));
  }
}

}  // namespace
}  // namespace sporeling
