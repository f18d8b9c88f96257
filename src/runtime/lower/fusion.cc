#include "runtime/lower/fusion.h"

#include <algorithm>

#include "ir/ops/elementwise.h"

namespace sporeling {
namespace {

/// One float a column, and a vector to spare.
Address hold_columns(Lowering& lowering, ValueId operand, int64_t columns) {
  if (!lowering[operand].is_constant()) {
    const View list = reshape(lowering.view(operand), {columns}).value();
    const View room = lowering.allocate({DType::kF32, {columns + kernels::kLineFloats}}, {0});
    lowering.copy(list, room.sliced(0, 0, columns));
    return room.address;
  }
  const Tensor source = lowering[operand].value->tensor();
  const std::span<const float> given = source.elements<const float>();
  const Tensor padded({DType::kF32, {columns + kernels::kLineFloats}});
  const std::span<float> floats = padded.elements<float>();
  std::fill(std::copy(given.begin(), given.end(), floats.begin()), floats.end(), given.back());
  return lowering.hold(padded).address;
}

}  // namespace

bool varies_only_along(const Shape& operand, int rank, int axis) {
  const int own_axis = axis - (rank - operand.rank());
  return element_count(operand) == (own_axis >= 0 ? operand[own_axis] : 1);
}

bool Fusion::take(Lowering& lowering, ValueId user) {
  if (user == kNoValue || activation_ || lowering[user].type != lowering[result_].type) return false;
  const Node& node = lowering[user];
  if (const auto* unary = node.op.as<Unary>(); unary != nullptr && kernels::has_kernel(unary->function.kind)) {
    activation_ = unary->function;
  } else if (const auto* binary = node.op.as<Binary>();
             binary == nullptr || !take_operand(lowering, binary->kind, other_operand(node, result_))) {
    return false;
  }
  lowering.absorb(user);
  result_ = user;
  return true;
}

bool Fusion::take_operand(Lowering& lowering, BinaryKind kind, ValueId operand) {
  if (residual_.address || !lowering.is_ready(operand)) return false;
  const Shape& shape = lowering.shape(result_);
  const bool is_list =
      lowering[operand].is_constant() ||
      (element_count(lowering.shape(operand)) == shape[column_axis_] && element_count(shape) > shape[column_axis_]);
  if (!bias_ && is_list && varies_only_along(lowering.shape(operand), shape.rank(), column_axis_)) {
    if (kind != BinaryKind::kAdd && (kind != BinaryKind::kMul || scale_ || is_scaled_)) return false;
    (kind == BinaryKind::kAdd ? bias_ : scale_) = hold_columns(lowering, operand, shape[column_axis_]);
    return true;
  }
  if (kind != BinaryKind::kAdd || !layout_) return false;
  const std::optional<View> rows = collapse(lowering.view(operand).broadcast_to(shape), *layout_);
  if (rows) residual_ = Matrix(*rows);
  return rows.has_value();
}

Fusion& Fusion::extend(Lowering& lowering) {
  while (take(lowering, lowering.sole_user(result_))) {
  }
  return *this;
}

void Fusion::describe(StepNeeds& needs) const {
  needs.kernel += concat(residual_.address ? " +residual" : "", activation_ ? " +activation" : "");
  needs.touched.insert(needs.touched.end(), {scale_, bias_, residual_.address});
}

}  // namespace sporeling
