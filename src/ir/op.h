#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "base/tensor.h"
#include "ir/constant.h"
#include "ir/value.h"

namespace sporeling {

/// What a shape rule sees of an operand.
struct Operand {
  DType dtype = DType::kF32;
  Shape shape;                      ///< Its extents may be `kDynamic`.
  const Constant* value = nullptr;  ///< Null unless the elements are known already.
};

using Operands = std::span<const Operand>;
using Tensors = std::span<const Tensor>;

/// A primitive is a plain struct of attributes, with one result and these members. Most are planned: they have
/// `evaluate`, and take and give tensors of known rank. An open one has `compute` instead, takes values of any form,
/// and makes its own result, between plans. Those in ops/control.h have neither.
///
/// - `infer` is the shape rule. It checks everything that `evaluate` and the kernels rely on, and gives `kDynamic`
///   for the extents that it cannot tell yet. Given static shapes and the values that decide them, it gives a static
///   one.
/// - `evaluate` is the slow, obvious definition. Its operands have passed `infer`, and `result` is allocated and not
///   empty. It fails only where an operand's values are wrong, with `kInvalidInput`.
/// - `decides_shape(i)`, if present, says that the values of operand `i` decide the result's shape.
/// - `flops`, if present, counts the multiplies and adds of a product, for static shapes.
/// - `work`, if present, bounds the steps that `evaluate` takes beside those and writing the result. Without it, that
///   is one for each element of the operands.
template <typename P>
concept Primitive = requires(const P& primitive, Operands operands) {
  { P::kName } -> std::convertible_to<std::string_view>;
  { primitive.infer(operands) } -> std::same_as<TensorType>;
};

template <typename P>
concept PlannedPrimitive = requires(const P& primitive, Tensors tensors, const Tensor& result) {
  primitive.evaluate(tensors, result);
};

/// Any primitive, or none. Immutable, and cheap to copy.
class Op {
 public:
  Op() = default;
  template <Primitive P>
  Op(P primitive) : held_(std::make_shared<Holder<P>>(std::move(primitive))) {}

  explicit operator bool() const { return held_ != nullptr; }

  /// The primitive if it is a `P`, and otherwise null.
  template <Primitive P>
  const P* as() const {
    return held_ && held_->name == &P::kName ? &static_cast<const Holder<P>&>(*held_).primitive : nullptr;
  }

  std::string_view name() const { return *held_->name; }
  bool is_planned() const { return held_ && held_->is_planned; }
  Value compute(Values operands) const { return held_->compute(operands); }
  TensorType infer(Operands operands) const { return held_->infer(operands); }
  bool decides_shape(size_t operand) const { return held_->decides_shape(operand); }
  double flops(Operands operands, const Shape& result) const { return held_->flops(operands, result); }
  std::optional<double> work(Operands operands, const Shape& result) const { return held_->work(operands, result); }
  void evaluate(Tensors operands, const Tensor& result) const {
    if (result.count() > 0) held_->evaluate(operands, result);
  }

 private:
  struct Held {
    Held(const std::string_view* primitive_name, bool planned) : name(primitive_name), is_planned(planned) {}
    virtual ~Held() = default;
    virtual TensorType infer(Operands operands) const = 0;
    virtual void evaluate(Tensors operands, const Tensor& result) const = 0;
    virtual Value compute(Values operands) const = 0;
    virtual bool decides_shape(size_t operand) const = 0;
    virtual double flops(Operands operands, const Shape& result) const = 0;
    virtual std::optional<double> work(Operands operands, const Shape& result) const = 0;

    const std::string_view* name;  ///< Its address identifies the primitive's type.
    bool is_planned;
  };

  template <typename P>
  struct Holder final : Held {
    explicit Holder(P attributes) : Held(&P::kName, PlannedPrimitive<P>), primitive(std::move(attributes)) {}
    TensorType infer(Operands operands) const override { return primitive.infer(operands); }
    void evaluate([[maybe_unused]] Tensors operands, [[maybe_unused]] const Tensor& result) const override {
      if constexpr (PlannedPrimitive<P>) primitive.evaluate(operands, result);
    }
    Value compute([[maybe_unused]] Values operands) const override {
      if constexpr (requires { primitive.compute(operands); }) return primitive.compute(operands);
      return {};
    }
    bool decides_shape([[maybe_unused]] size_t operand) const override {
      if constexpr (requires { primitive.decides_shape(operand); }) return primitive.decides_shape(operand);
      return false;
    }
    double flops([[maybe_unused]] Operands operands, [[maybe_unused]] const Shape& result) const override {
      if constexpr (requires { primitive.flops(operands, result); }) return primitive.flops(operands, result);
      return 0;
    }
    std::optional<double> work([[maybe_unused]] Operands operands,
                               [[maybe_unused]] const Shape& result) const override {
      if constexpr (requires { primitive.work(operands, result); }) return primitive.work(operands, result);
      return std::nullopt;
    }

    P primitive;
  };

  std::shared_ptr<const Held> held_;
};

/// Checks and evaluates a planned primitive whose result's shape depends on no operand's elements.
Tensor result_of(const Op& op, Tensors operands);

}  // namespace sporeling
