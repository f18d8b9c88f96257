#include "formats/onnx/operator_table.h"
#include "formats/onnx/tensors.h"
#include "ir/ops/shapes.h"

namespace sporeling::onnx {
namespace {

ValueId constant(Call& call) {
  const Attributes& attributes = call.attributes();
  if (attributes.has("value_float")) return call.builder().scalar(DType::kF32, attributes.real("value_float", 0));
  if (attributes.has("value_floats")) return call.list(DType::kF32, attributes.reals("value_floats"));
  if (attributes.has("value_int")) return call.as_scalar(call.integers({attributes.integer("value_int")}));
  if (attributes.has("value_ints")) return call.builder().integers(attributes.integers("value_ints"));
  return call.tensor_attribute("value");
}

ValueId constant_of_shape(Call& call) {
  const ValueId fill = call.attributes().has("value") ? call.as_scalar(call.tensor_attribute("value"))
                                                      : call.builder().scalar(DType::kF32, 0);
  return call.broadcast(fill, call.input(0));
}

ValueId range(Call& call) {
  return call.emit(Range{},
                   {call.as_scalar(call.input(0)), call.as_scalar(call.input(1)), call.as_scalar(call.input(2))});
}

ValueId identity(Call& call) { return call.input(0); }

DType cast_target(const FileNode& node) { return to_dtype(node.attributes.integer("to")); }

ValueId cast(Call& call) { return call.cast(call.input(0), cast_target(call.node())); }

ValueId cast_like(Call& call) { return call.cast(call.input(0), call.dtype(call.input(1))); }

bool is_constant_zero(const Call& call, size_t index) {
  if (!call.has_input(index) || !call.is_constant(call.input(index))) return false;
  return call.numbers(call.as_scalar(call.input(index)))[0] == 0;
}

ValueId dropout(Call& call) {
  const ValueId x = call.input(0);
  require_support(!call.has_input(2) || is_constant_zero(call, 2) || is_constant_zero(call, 1),
                  "training mode is not supported");
  if (call.node().has_output(1)) {
    const ValueId kept = call.builder().scalar(call.opset() < 10 ? call.dtype(x) : DType::kBool, 1);
    call.set_output(1, call.broadcast(kept, call.shape_of(x)));
  }
  return x;
}

// The casts' saturate and round_mode concern only the 8-bit floats.
constexpr Operator kOperators[] = {
    {"Cast", 1, cast, "round_mode saturate to", [](const FileNode& node) { cast_target(node); }},
    {"CastLike", 2, cast_like, "round_mode saturate"},
    {"Constant", 0, constant, "value value_float value_floats value_int value_ints"},
    {"ConstantOfShape", 1, constant_of_shape, "value"},
    {"Dropout", 3, dropout, "ratio seed"},
    {"Identity", 1, identity},
    {"Range", 3, range, "stash_type"},
};

}  // namespace

std::span<const Operator> value_operators() { return kOperators; }

}  // namespace sporeling::onnx
