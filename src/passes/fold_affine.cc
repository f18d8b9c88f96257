#include <algorithm>
#include <cmath>

#include "ir/ops/elementwise.h"
#include "ir/ops/products.h"
#include "ir/ops/spatial.h"
#include "passes/rules.h"
#include "passes/term.h"

namespace sporeling {
namespace {

using enum BinaryKind;

/// The right operand of `term`, if that is one moderate constant for each channel. Products of two such stay finite.
Term factor_of(Term term, BinaryKind kind) {
  const Term factor = term.right(kind);
  if (!factor || !factor.node().is_constant()) return {};
  const Shape& shape = factor.node().type.shape;
  if (std::count(shape.begin(), shape.end(), 1) < shape.rank() - 1) return {};
  const Tensor tensor = factor.node().value->tensor();
  const auto elements = tensor.elements<const float>();
  const auto is_moderate = [](float x) { return std::abs(x) < 1e12F; };
  return std::all_of(elements.begin(), elements.end(), is_moderate) ? factor : Term();
}

/// Whether the two vary along the same axis, if both vary, so that together they are no larger.
bool are_aligned(Term a, Term b) {
  const Shape& first = a.node().type.shape;
  const Shape& second = b.node().type.shape;
  return element_count(broadcast_shapes(first, second)) <= std::max(element_count(first), element_count(second));
}

}  // namespace

ValueId fold_affine(Builder& builder, ValueId value) {
  const Term root(builder.graph(), value);
  const BinaryKind last = root.left(kMul) ? kMul : kAdd;

  // root = (product * scale + shift) last operand
  Term product = root.left(last);
  const Term shift = factor_of(product, kAdd);
  if (shift) product = product.operand(0);
  const Term scale = factor_of(product, kMul);
  if (scale) product = product.operand(0);
  if (product.as<Conv>() == nullptr && product.as<MatMul>() == nullptr) return kNoValue;
  const Term operand = factor_of(root, last);
  if (!operand || !(shift || (scale && last == kMul))) return kNoValue;
  if ((shift && !are_aligned(shift, operand)) || (scale && !are_aligned(scale, operand))) return kNoValue;

  const auto apply = [&](BinaryKind kind, ValueId a, ValueId b) { return builder.add(Binary{kind}, {a, b}); };
  ValueId result = last == kAdd ? root.operand(0).operand(0).value()
                                : apply(kMul, product.value(),
                                        scale ? apply(kMul, scale.value(), operand.value()) : operand.value());
  if (shift) result = apply(kAdd, result, apply(last, shift.value(), operand.value()));
  return result;
}

}  // namespace sporeling
