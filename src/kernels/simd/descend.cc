#include "kernels/simd/entry_points.h"
#include "kernels/simd/vector.h"

namespace sporeling::kernels::SPORELING_ISA {

void descend(const Descent& descent, Range range) {
  const Descent d = descent;  // Stores cannot change a copy, so it stays in registers.
  for_each_vector(range.size(), [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
    const int64_t at = range.begin + column;
    const Vector weight = lanes.load(d.weights + at);
    const Vector gradient = hn::MulAdd(weight, splat(d.decay), lanes.load(d.gradients + at) * splat(d.gradient_scale));
    Vector direction = gradient;
    if (d.first != nullptr) {
      direction = hn::MulAdd(lanes.load(d.first + at), splat(d.beta1), gradient * splat(d.first_share));
      lanes.store(direction, d.first + at);
      if (d.look_ahead != 0) direction = hn::MulAdd(direction, splat(d.beta1), gradient * splat(d.look_ahead));
    }
    if (d.second != nullptr) {
      const Vector second =
          hn::MulAdd(lanes.load(d.second + at), splat(d.beta2), gradient * gradient * splat(d.second_share));
      lanes.store(second, d.second + at);
      direction /= hn::MulAdd(hn::Sqrt(second), splat(d.root_scale), splat(d.epsilon));
    }
    lanes.store(hn::NegMulAdd(direction, splat(d.step), weight * splat(d.retention)), d.weights + at);
  });
}

}  // namespace sporeling::kernels::SPORELING_ISA
