#include <array>

#include "formats/onnx/operator_table.h"

namespace sporeling::onnx {
namespace {

using enum UnaryKind;

/// After the rate and the step come the tensors, then their gradients, then each kind of state.
class Parameter {
 public:
  Parameter(Call& call, size_t index, size_t count) : call_(call), index_(index), count_(count) {}

  ValueId value() const { return input(0); }
  ValueId state(size_t kind) const { return input(2 + kind); }
  ValueId gradient() const { return call_.add(input(1), call_.scaled(value(), real("norm_coefficient", 0))); }
  ValueId rate() const { return call_.cast(call_.input(0), call_.dtype(value())); }
  ValueId step() const { return call_.cast(call_.input(1), call_.dtype(value())); }
  double real(std::string_view name, float fallback) const { return call_.attributes().real(name, fallback); }
  /// `first` in the first step, and `later` afterwards.
  ValueId by_step(double first, ValueId later) const {
    return call_.select(call_.less(call_.scalar_like(step(), 0), step()), later, call_.scalar_like(later, first));
  }

  void set_state(size_t kind, ValueId next) const { call_.set_output((1 + kind) * count_ + index_, next); }

 private:
  ValueId input(size_t kind) const { return call_.input(2 + kind * count_ + index_); }

  Call& call_;
  size_t index_;
  size_t count_;
};

template <size_t kStates, ValueId (*kUpdate)(const Call&, const Parameter&)>
ValueId optimize(Call& call) {
  const size_t count = call.node().outputs.size() / (1 + kStates);
  require(count > 0 && call.node().inputs.size() == 2 + (2 + kStates) * count,
          "its inputs and outputs do not match in number");
  for (size_t index = 0; index < count; ++index) call.set_output(index, kUpdate(call, {call, index, count}));
  return call.output(0);
}

ValueId adagrad(const Call& c, const Parameter& p) {
  const ValueId gradient = p.gradient();
  const ValueId squares = c.add(p.state(0), c.mul(gradient, gradient));
  p.set_state(0, squares);
  const ValueId rate = c.div(p.rate(), c.shifted(c.scaled(p.step(), p.real("decay_factor", 0)), 1));
  return c.sub(p.value(), c.div(c.mul(rate, gradient), c.shifted(c.unary(kSqrt, squares), p.real("epsilon", 1e-6F))));
}

bool is_nesterov(const FileNode& node) {
  return choose<bool>(node.attributes, "mode", {{"standard", false}, {"nesterov", true}});
}

ValueId momentum(const Call& c, const Parameter& p) {
  const ValueId gradient = p.gradient();
  const double alpha = p.real("alpha", 0);
  const ValueId velocity =
      c.add(c.scaled(p.state(0), alpha), c.mul(gradient, p.by_step(1, c.scalar_like(gradient, p.real("beta", 0)))));
  p.set_state(0, velocity);
  return c.sub(p.value(),
               c.mul(p.rate(), is_nesterov(c.node()) ? c.add(gradient, c.scaled(velocity, alpha)) : velocity));
}

ValueId adam(const Call& c, const Parameter& p) {
  const ValueId gradient = p.gradient();
  const std::array decays = {p.real("alpha", 0.9F), p.real("beta", 0.999F)};
  std::array moments = {gradient, c.mul(gradient, gradient)};
  std::array<ValueId, 2> corrections{};
  for (size_t i = 0; i < 2; ++i) {
    moments[i] = c.add(c.scaled(p.state(i), decays[i]), c.scaled(moments[i], 1 - decays[i]));
    p.set_state(i, moments[i]);
    const ValueId power = c.binary(BinaryKind::kPow, c.scalar_like(gradient, decays[i]), p.step());
    corrections[i] = p.by_step(1, c.sub(c.scalar_like(power, 1), power));
  }
  const ValueId rate = c.div(c.mul(p.rate(), c.unary(kSqrt, corrections[1])), corrections[0]);
  const ValueId change =
      c.div(c.mul(rate, moments[0]), c.shifted(c.unary(kSqrt, moments[1]), p.real("epsilon", 1e-6F)));
  return c.scaled(c.sub(p.value(), change), 1 - p.real("norm_coefficient_post", 0));
}

constexpr Operator kOperators[] = {
    {"Adagrad", kAnyCount, optimize<1, adagrad>, "decay_factor epsilon norm_coefficient"},
    {"Adam", kAnyCount, optimize<2, adam>, "alpha beta epsilon norm_coefficient norm_coefficient_post"},
    {"Momentum", kAnyCount, optimize<1, momentum>, "alpha beta mode norm_coefficient", screen_by<is_nesterov>},
};

}  // namespace

std::span<const Operator> optimizer_operators() { return kOperators; }

}  // namespace sporeling::onnx
