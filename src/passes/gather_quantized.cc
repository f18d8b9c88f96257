#include "ir/ops/gather.h"
#include "ir/ops/quantization.h"
#include "ir/quantized_constant.h"
#include "passes/rules.h"

namespace sporeling {

ValueId gather_quantized(Builder& builder, ValueId value) {
  const Node node = builder[value];
  const auto* gather = node.op.as<Gather>();
  if (gather == nullptr || gather->axis != 0 || !builder[node.operands[0]].is_constant()) return kNoValue;
  const std::shared_ptr<Constant> table = builder[node.operands[0]].value;
  const Shape& shape = table->type().shape;
  const QuantizedForm* form = table->quantized();
  if (form == nullptr || shape.rank() != 2 || node.type.shape.rank() == kMaxRank) return kNoValue;
  if (form->bits <= 4 && builder[node.operands[1]].stage == Stage::kData) return kNoValue;
  const Shape& shared = form->scales.shape();
  if (shared[0] != 1 && shared[0] != shape[0]) return kNoValue;

  const bool is_in_order = form->elements->type().shape == shape && form->strides == dense_strides(shape);
  const ValueId elements =
      is_in_order ? builder.constant(form->elements) : builder.constant(ordered_elements(shape, *form));
  const auto rows_of = [&](ValueId matrix) { return builder.add(*gather, {matrix, node.operands[1]}); };
  const int last = node.type.shape.rank() - 1;
  Shape one_row = Shape::filled(last + 1, 1);
  one_row.back() = shared[1];
  const auto spread = [&](const Tensor& each) {
    return shared[0] == 1 ? builder.constant(each.reshaped(one_row)) : rows_of(builder.constant(each));
  };
  return builder.add(Dequantize{last, shared[1] > 1 ? shape[1] / shared[1] : 1},
                     {rows_of(elements), spread(form->scales), spread(form->zero_points)});
}

}  // namespace sporeling
