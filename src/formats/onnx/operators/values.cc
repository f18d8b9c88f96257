#include <array>

#include "base/small_floats.h"
#include "formats/onnx/operator_table.h"
#include "formats/onnx/tensors.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/shapes.h"
#include "ir/ops/strings.h"

namespace sporeling::onnx {
namespace {

ValueId constant(Call& call) {
  const Attributes& attributes = call.attributes();
  if (attributes.has("value_float")) return call.builder().scalar(DType::kF32, attributes.real("value_float", 0));
  if (attributes.has("value_floats")) return call.list(DType::kF32, attributes.reals("value_floats"));
  if (attributes.has("value_int")) return call.as_scalar(call.integers({attributes.integer("value_int")}));
  if (attributes.has("value_ints")) return call.builder().integers(attributes.integers("value_ints"));
  if (attributes.has("value_string"))
    return call.as_scalar(call.strings(std::array{attributes.text("value_string", "")}));
  if (attributes.has("value_strings")) return call.strings_attribute("value_strings");
  return attributes.has("sparse_value") ? call.sparse_attribute("sparse_value") : call.tensor_attribute("value");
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

ValueId eye_like(Call& call) {
  const ValueId x = call.input(0, 2);
  const Attributes& attributes = call.attributes();
  const ValueId diagonals = call.sub(call.positions(x, 1), call.positions(x, 0));
  return call.cast(call.equal(diagonals, call.integer(attributes.integer("k", 0))),
                   attributes.has("dtype") ? to_dtype(attributes.integer("dtype")) : call.dtype(x));
}

enum class Rounding { kUp, kDown, kNearest };

Rounding rounding_of(const FileNode& node) {
  return choose<Rounding>(node.attributes, "round_mode",
                          {{"up", Rounding::kUp}, {"down", Rounding::kDown}, {"nearest", Rounding::kNearest}});
}

/// To the type that has powers of two alone. The primitive gives the nearest.
ValueId cast_to_power(const Call& call, ValueId x) {
  x = call.unary(UnaryKind::kAbs, call.cast(x, DType::kF64));
  if (call.attributes().flag("saturate", true))
    x = call.min(call.max(x, call.scalar_like(x, 0x1p-127)), call.scalar_like(x, 0x1p127));
  const Rounding rounding = rounding_of(call.node());
  if (rounding == Rounding::kNearest) return call.cast(x, DType::kF8E8M0);
  const ValueId nearest = call.cast(call.cast(x, DType::kF8E8M0), DType::kF64);
  const bool is_up = rounding == Rounding::kUp;
  const ValueId is_wrong = is_up ? call.less(nearest, x) : call.less(x, nearest);
  return call.cast(call.select(is_wrong, call.scaled(nearest, is_up ? 2 : 0.5), nearest), DType::kF8E8M0);
}

ValueId convert(const Call& call, DType to) {
  ValueId x = call.input(0);
  if (call.dtype(x) == to) return x;
  if (to == DType::kString || call.dtype(x) == DType::kString) return call.emit(Spell{to}, {x});
  if (to == DType::kF8E8M0) return cast_to_power(call, x);
  if (is_float(to) && bits_of(to) == 8 && call.attributes().flag("saturate", true)) {
    const auto largest = static_cast<float>(largest_finite(to));
    x = call.unary(UnaryKind::kClamp, call.widened(x), -largest, largest);
  }
  return call.cast(x, to);
}

DType cast_target(const FileNode& node) {
  rounding_of(node);
  return to_dtype(node.attributes.integer("to"));
}

ValueId cast(Call& call) { return convert(call, cast_target(call.node())); }

ValueId cast_like(Call& call) { return convert(call, call.dtype(call.input(1))); }

ValueId bit_cast(Call& call) { return call.emit(Reinterpret{cast_target(call.node())}, {call.input(0)}); }

// Range computes in float64, which serves for any stash_type.
constexpr Operator kOperators[] = {
    {"BitCast", 1, bit_cast, "to", screen_by<cast_target>},
    {"Cast", 1, cast, "round_mode saturate to", screen_by<cast_target>},
    {"CastLike", 2, cast_like, "round_mode saturate", screen_by<rounding_of>},
    {"Constant", 0, constant,
     "sparse_value value value_float value_floats value_int value_ints value_string value_strings"},
    {"ConstantOfShape", 1, constant_of_shape, "value"},
    {"EyeLike", 1, eye_like, "dtype k"},
    {"Identity", 1, identity, "", nullptr, Trait::kAnyForm},
    {"Range", 3, range, "stash_type"},
};

}  // namespace

std::span<const Operator> value_operators() { return kOperators; }

}  // namespace sporeling::onnx
