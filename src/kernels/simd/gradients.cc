#include "kernels/simd/entry_points.h"
#include "kernels/simd/functions.h"
#include "kernels/simd/zip.h"

namespace sporeling::kernels::SPORELING_ISA {
namespace {

/// Rows are taken so many at a time, with their sums in registers.
constexpr int64_t kRowsAtOnce = 8;

SPORELING_INLINE Vector between(Vector x, Vector low, Vector high, Vector value) {
  return hn::IfThenElseZero(hn::And(x > low, x < high), value);
}

/// The slope of x sigmoid(u), where `du` is that of u.
SPORELING_INLINE Vector slope_of_gate(Vector x, Vector u, Vector du) {
  const Vector gate = times_sigmoid(splat(1), u);
  return hn::MulAdd(gate * (splat(1) - gate), x * du, gate);
}

/// Calls `body(rows, column, lanes)` for each vector of each few rows.
template <typename Body>
SPORELING_INLINE void for_each_column(Extent extent, const Body& body) {
  for (int64_t first = 0; first < extent.rows; first += kRowsAtOnce) {
    const Range rows = {first, lesser(first + kRowsAtOnce, extent.rows)};
    for_each_vector(extent.columns,
                    [&](int64_t column, const auto& lanes) SPORELING_LAMBDA { body(rows, column, lanes); });
  }
}

/// Calls `body(row, g, x - mean, scale)`. The sum is rounded as `finish` rounds it, so both see the same elements
/// clamped.
template <typename Lanes, typename Body>
SPORELING_INLINE void for_each_gated(const Channels& channels, Range rows, int64_t column, const Lanes& lanes,
                                     const Body& body) {
  const Vector scale = lanes.load(channels.scale + column);
  const Vector shift = lanes.load(channels.shift + column);
  const Vector mean = lanes.load(channels.mean + column);
  const Vector low = splat(channels.low);
  const Vector high = splat(channels.high);
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const Vector x = lanes.load(channels.x[row] + column);
    body(row, between(x * scale + shift, low, high, lanes.load(channels.dy[row] + column)), x - mean, scale);
  }
}

template <typename Lanes>
SPORELING_INLINE void add_to(float* sums, Vector value, const Lanes& lanes) {
  lanes.store(lanes.load(sums) + value, sums);
}

}  // namespace

void activation_gradient(const UnaryFunction& function, Source dy, Source x, Rows output, Extent extent) {
  const Vector alpha = splat(function.alpha);
  const Vector beta = splat(function.beta);
  const Vector one = splat(1);
  const auto apply = [&](auto slope) {
    zip(dy, x, output, extent, [&](Vector g, Vector at) SPORELING_LAMBDA { return g * slope(at); });
  };
  switch (function.kind) {
    case UnaryKind::kClamp:
      return zip(dy, x, output, extent,
                 [&](Vector g, Vector at) SPORELING_LAMBDA { return between(at, alpha, beta, g); });
    case UnaryKind::kLeakyRelu:
      return apply([&](Vector at) SPORELING_LAMBDA { return hn::IfThenElse(at > zero(), one, alpha); });
    case UnaryKind::kElu:
      return apply([&](Vector at) SPORELING_LAMBDA {
        return hn::IfThenElse(at > zero(), one, hn::MulAdd(expm1_of_negative(at), alpha, alpha));
      });
    case UnaryKind::kHardSigmoid:
      return apply([&](Vector at)
                       SPORELING_LAMBDA { return between(hn::MulAdd(at, alpha, beta), zero(), one, alpha); });
    case UnaryKind::kHardSwish:
      return apply([&](Vector at) SPORELING_LAMBDA {
        const Vector line = hn::MulAdd(at, alpha, beta);
        return at_most(at_least(line, zero()), one) + between(line, zero(), one, at * alpha);
      });
    case UnaryKind::kSilu: return apply([&](Vector at) SPORELING_LAMBDA { return slope_of_gate(at, at, one); });
    case UnaryKind::kGelu:
      return apply([&](Vector at) SPORELING_LAMBDA {
        const Vector tail = normal_tail(at_most(hn::Abs(at), splat(16)));
        return hn::MulAdd(at * splat(0.39894228F), exp2(at * at * splat(-kLog2E / 2)),
                          hn::IfThenElse(at < zero(), tail, one - tail));
      });
    case UnaryKind::kGeluTanh:
      return apply([&](Vector at) SPORELING_LAMBDA {
        return slope_of_gate(at, at * polynomial(at * at, kTwiceRoot, kTwiceRoot * 0.044715F),
                             polynomial(at * at, kTwiceRoot, 3 * kTwiceRoot * 0.044715F));
      });
    default: __builtin_trap();
  }
}

void row_gradient(const float* epsilon, ConstRows dy, ConstRows x, Rows output, Extent extent) {
  const Vector share = splat(1.0F / static_cast<float>(extent.columns));
  for (int64_t row = 0; row < extent.rows; ++row) {
    const auto each = [&](const auto& body) SPORELING_LAMBDA {
      for_each_vector(extent.columns, [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
        body(lanes.load(dy[row] + column), lanes.load(x[row] + column), lanes, output[row] + column);
      });
    };
    Vector along = zero();
    if (epsilon == nullptr) {
      each([&](Vector g, Vector y, const auto&, float*) SPORELING_LAMBDA { along = hn::MulAdd(g, y, along); });
      along = hn::SumOfLanes(Tag(), along);
      each([&](Vector g, Vector y, const auto& lanes, float* to)
               SPORELING_LAMBDA { lanes.store(y * (g - along), to); });
      continue;
    }
    Vector mean = zero();
    Vector level = zero();
    Vector variance = zero();
    each([&](Vector g, Vector at, const auto&, float*) SPORELING_LAMBDA {
      mean += at;
      level += g;
    });
    mean = hn::SumOfLanes(Tag(), mean) * share;
    level = hn::SumOfLanes(Tag(), level) * share;
    each([&](Vector g, Vector at, const auto& lanes, float*) SPORELING_LAMBDA {
      const Vector centred = lanes.fill_rest(at - mean, zero());
      along = hn::MulAdd(g, centred, along);
      variance = hn::MulAdd(centred, centred, variance);
    });
    variance = hn::MulAdd(hn::SumOfLanes(Tag(), variance), share, splat(*epsilon));
    along = hn::SumOfLanes(Tag(), along) * share / variance;
    const Vector factor = splat(1) / hn::Sqrt(variance);
    each([&](Vector g, Vector at, const auto& lanes, float* to)
             SPORELING_LAMBDA { lanes.store(hn::NegMulAdd(at - mean, along, g - level) * factor, to); });
  }
}

void add_products(ConstRows a, ConstRows b, const float* centre, float* sums, Extent extent) {
  for_each_column(extent, [&](Range rows, int64_t column, const auto& lanes) SPORELING_LAMBDA {
    Vector sum = zero();
    if (centre == nullptr) {
      for (int64_t row = rows.begin; row < rows.end; ++row)
        sum = hn::MulAdd(lanes.load(a[row] + column), lanes.load(b[row] + column), sum);
    } else {
      const Vector mean = lanes.load(centre + column);
      for (int64_t row = rows.begin; row < rows.end; ++row)
        sum = hn::MulAdd(lanes.load(a[row] + column) - mean, lanes.load(b[row] + column) - mean, sum);
    }
    add_to(sums + column, sum, lanes);
  });
}

void add_channel_sums(const Channels& channels, Rows sums) {
  for_each_column(channels.extent, [&](Range rows, int64_t column, const auto& lanes) SPORELING_LAMBDA {
    Vector level = zero();
    Vector along = zero();
    for_each_gated(channels, rows, column, lanes, [&](int64_t, Vector g, Vector centred, Vector) SPORELING_LAMBDA {
      level += g;
      along = hn::MulAdd(g, centred, along);
    });
    add_to(sums[0] + column, level, lanes);
    add_to(sums[1] + column, along, lanes);
  });
}

void channel_gradient(const Channels& channels, const float* slopes, const float* offsets, Rows output) {
  for_each_column(channels.extent, [&](Range rows, int64_t column, const auto& lanes) SPORELING_LAMBDA {
    const Vector slope = lanes.load(slopes + column);
    const Vector offset = lanes.load(offsets + column);
    for_each_gated(channels, rows, column, lanes,
                   [&](int64_t row, Vector g, Vector centred, Vector scale) SPORELING_LAMBDA {
                     lanes.store(hn::MulAdd(g, scale, hn::MulAdd(centred, slope, offset)), output[row] + column);
                   });
  });
}

void add_to_maxima(const Stencil& stencil, const Image& sums) {
  const Image& x = stencil.input;
  for (int64_t row = stencil.rows.begin; row < stencil.rows.end; ++row) {
    const Range down = stencil.y.taps(row, {0, x.height});
    for (int64_t pixel = 0; pixel < stencil.output.width; ++pixel) {
      const Range across = stencil.x.taps(pixel, {0, x.width});
      for_each_vector(stencil.channels, [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
        const auto each_tap = [&](const auto& body) SPORELING_LAMBDA {
          for (int64_t i = down.begin; i < down.end; ++i) {
            const int64_t y = stencil.y.start(row) + i * stencil.y.dilation;
            for (int64_t j = across.begin; j < across.end; ++j) {
              const int64_t at = stencil.x.start(pixel) + j * stencil.x.dilation;
              body(lanes.load(x.data + y * x.row_step + at * x.pixel_step + column),
                   sums.data + y * sums.row_step + at * sums.pixel_step + column);
            }
          }
        };
        Vector largest = splat(-kInfinity);
        each_tap([&](Vector value, float*) SPORELING_LAMBDA { largest = at_least(value, largest); });
        Vector left = lanes.load(stencil.output.row(row) + pixel * stencil.output.pixel_step + column);
        each_tap([&](Vector value, float* to) SPORELING_LAMBDA {
          const auto is_largest = hn::Eq(value, largest);
          add_to(to, hn::IfThenElseZero(is_largest, left), lanes);
          left = hn::IfThenZeroElse(is_largest, left);
        });
      });
    }
  }
}

}  // namespace sporeling::kernels::SPORELING_ISA
