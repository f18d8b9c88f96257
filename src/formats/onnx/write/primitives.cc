#include <array>
#include <cmath>

#include "formats/onnx/write/emitter.h"
#include "formats/onnx/write/encode.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/gather.h"
#include "ir/ops/movement.h"
#include "ir/ops/ordering.h"
#include "ir/ops/quantization.h"
#include "ir/ops/reductions.h"
#include "ir/ops/shapes.h"

namespace sporeling::onnx {
namespace {

using Id = Sketch::Id;

/// In the order of their enumerations.
constexpr std::array<std::string_view, 34> kUnaryNames = {
    "Abs",  "Neg",         "Sign",      "Floor", "Ceil",  "Round",   "Sqrt",     "Reciprocal", "Exp",
    "Log",  "Sin",         "Cos",       "Erf",   "Tanh",  "Sigmoid", "Softplus", "Clip",       "LeakyRelu",
    "Elu",  "HardSigmoid", "HardSwish", "",      "Gelu",  "Gelu",    "Not",      "IsNaN",      "Asin",
    "Acos", "Atan",        "Sinh",      "Cosh",  "Asinh", "Acosh",   "Atanh"};
constexpr std::array<std::string_view, 21> kBinaryNames = {
    "Add", "Sub",   "Mul",  "Div",         "Min",        "Max",       "Pow",        "Mod",      "Mod",      "And", "Or",
    "Xor", "Equal", "Less", "LessOrEqual", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "BitShift", "BitShift", ""};
constexpr std::array<std::string_view, 5> kReduceNames = {"ReduceSum", "ReduceMean", "ReduceProd", "ReduceMin",
                                                          "ReduceMax"};
constexpr std::array<std::string_view, 5> kMergeNames = {"add", "", "mul", "min", "max"};
constexpr std::array<std::string_view, 4> kPadNames = {"constant", "edge", "reflect", "wrap"};

template <size_t kCount, typename Enum>
std::string_view name_in(const std::array<std::string_view, kCount>& names, Enum kind) {
  return names[static_cast<size_t>(kind)];
}

}  // namespace

Id OnnxEmitter::exact(ValueId value) {
  return node(value).is_constant() ? sketch_.add_constant(node(value).value) : ids_[value];
}

std::vector<Id> OnnxEmitter::operands_of(ValueId value) {
  std::vector<Id> operands = node(value).operands;
  for (Id& operand : operands) operand = exact(operand);
  return operands;
}

Id OnnxEmitter::cast(Id id, DType to) {
  return dtype_of(id) == to ? id : emit("Cast", {id}, {{"to", one(type_code(to))}}, to);
}

Options OnnxEmitter::with_text(std::string_view name, std::string_view text, Options options) {
  options.set_text(name, text);
  return options;
}

void OnnxEmitter::emit_node(ValueId value) {
  const Op& op = node(value).op;
  if (const auto* choice = op.as<If>()) return branch(value, *choice);
  if (const auto* repeated = op.as<Loop>()) return loop(value, *repeated);
  const std::vector<Id> in = operands_of(value);
  ValueId result = value;
  Id id = layer(result);
  if (const auto* function = op.as<Unary>()) id = unary(in[0], function->function);
  if (const auto* function = op.as<Binary>()) id = binary(in[0], in[1], function->kind);
  if (op.as<Select>() != nullptr) id = emit("Where", in, {}, dtype_of(in[1]));
  if (const auto* conversion = op.as<Cast>()) id = cast(in[0], conversion->to);
  for (const auto family :
       {&OnnxEmitter::quantization, &OnnxEmitter::movement, &OnnxEmitter::indexing, &OnnxEmitter::reduction}) {
    if (id == Sketch::kNone) id = (this->*family)(value, in);
  }
  require_support(id != Sketch::kNone, "no operator is written for its ", op.name(), " step");
  take_in(value, result);
  if (!sketch_.bodies[body_].nodes.empty() && result != value) sketch_.bodies[body_].nodes.back().origin = origin_;
  ids_[result] = id;
}

Id OnnxEmitter::unary(Id x, const UnaryFunction& function) {
  using enum UnaryKind;
  const auto [kind, alpha, beta] = function;
  const std::string_view name = name_in(kUnaryNames, kind);
  const Options both = {{"alpha", {alpha}}, {"beta", {beta}}};
  const auto bound = [&](float limit) { return std::isinf(limit) ? Sketch::kNone : scalar(dtype_of(x), limit); };
  switch (kind) {
    case kClamp:
      return alpha == 0 && std::isinf(beta) && beta > 0 ? emit("Relu", {x})
                                                        : emit(name, {x, bound(alpha), bound(beta)});
    case kLeakyRelu:
    case kElu: return emit(name, {x}, {{"alpha", {alpha}}});
    case kHardSigmoid: return emit(name, {x}, both);
    case kHardSwish:
      return alpha == 1.0F / 6 && beta == 0.5F ? emit(name, {x}) : emit("Mul", {x, emit("HardSigmoid", {x}, both)});
    case kSilu: return emit("Mul", {x, emit("Sigmoid", {x})});
    case kGeluTanh: return emit(name, {x}, with_text("approximate", "tanh"));
    default: return emit(name, {x}, {}, kind == kIsNan ? DType::kBool : dtype_of(x));
  }
}

Id OnnxEmitter::binary(Id a, Id b, BinaryKind kind) {
  using enum BinaryKind;
  const std::string_view name = name_in(kBinaryNames, kind);
  if (kind == kAtan2) return Sketch::kNone;
  if (kind == kMod && is_float(dtype_of(a)))
    return emit("Sub", {a, emit("Mul", {emit("Floor", {emit("Div", {a, b})}), b})});
  if (kind == kRemainder) return emit(name, {a, b}, {{"fmod", {1}}});
  if (kind == kShiftLeft || kind == kShiftRight) {
    require_support(is_unsigned_integer(dtype_of(a)), "only unsigned integers can be shifted");
    return emit(name, {a, b}, with_text("direction", kind == kShiftLeft ? "LEFT" : "RIGHT"));
  }
  return emit(name, {a, b}, {}, kind >= kEqual && kind <= kLessOrEqual ? DType::kBool : dtype_of(a));
}

Id OnnxEmitter::quantization(ValueId value, std::vector<Id> in) {
  const Node& each = node(value);
  if (const auto* rounding = each.op.as<RoundToBytes>(); rounding != nullptr && !rounding->by_row) {
    return emit("DequantizeLinear",
                emit_many("DynamicQuantizeLinear", in, {}, std::array{DType::kU8, DType::kF32, DType::kU8}), {},
                DType::kF32);
  }
  const auto* quantize = each.op.as<Quantize>();
  const auto* dequantize = each.op.as<Dequantize>();
  if (quantize == nullptr && (dequantize == nullptr || dequantize->block > 1)) return Sketch::kNone;
  if (const auto plain = Patterns::plain_scale(graph_, each)) {
    return emit(
        quantize != nullptr ? "QuantizeLinear" : "DequantizeLinear",
        {in[0], scalar(DType::kF32, plain->scale), scalar(dtype_of(in[2]), static_cast<double>(plain->zero_point))}, {},
        each.type.dtype);
  }
  if (quantize != nullptr) return Sketch::kNone;
  return emit("Mul", {emit("Sub", {cast(in[0], dtype_of(in[1])), cast(in[2], dtype_of(in[1]))}), in[1]});
}

Id OnnxEmitter::movement(ValueId value, std::vector<Id> in) {
  const Op& op = node(value).op;
  if (const auto* transpose = op.as<Transpose>()) return emit("Transpose", in, {{"perm", listed(transpose->order)}});
  if (const auto* slice = op.as<Slice>()) return emit("Slice", {in[0], in[1], in[2], integers(slice->axes), in[3]});
  if (op.as<Broadcast>() != nullptr) return emit("Expand", in);
  if (const auto* concat = op.as<Concat>()) return emit("Concat", in, {{"axis", one(concat->axis)}});
  if (const auto* pad = op.as<Pad>()) {
    if (rank(node(value).operands[2]) > 0) in[2] = emit("Squeeze", {in[2]});
    return emit("Pad", in, with_text("mode", name_in(kPadNames, pad->mode)));
  }
  if (op.as<ShapeOf>() != nullptr) return emit("Shape", in, {}, DType::kI64);
  if (const auto* reshape = op.as<Reshape>())
    return emit("Reshape", in, {{"allowzero", one(!reshape->zero_keeps_extent)}});
  if (const auto* squeeze = op.as<Squeeze>()) return emit("Squeeze", {in[0], integers(squeeze->axes)});
  if (const auto* unsqueeze = op.as<Unsqueeze>()) return emit("Unsqueeze", {in[0], integers(unsqueeze->axes)});
  return op.as<Range>() != nullptr ? emit("Range", in) : Sketch::kNone;
}

Id OnnxEmitter::indexing(ValueId value, std::vector<Id> in) {
  const Op& op = node(value).op;
  const auto merging = [](std::optional<ReduceKind> merge, const Options& options) {
    return with_text("reduction", merge ? name_in(kMergeNames, *merge) : "", options);
  };
  if (const auto* gather = op.as<Gather>()) return emit("Gather", in, {{"axis", one(gather->axis)}});
  if (const auto* gather = op.as<GatherElements>()) return emit("GatherElements", in, {{"axis", one(gather->axis)}});
  if (const auto* gather = op.as<GatherParts>())
    return emit("GatherND", {in[0], cast(in[1], DType::kI64)}, {{"batch_dims", one(gather->shared)}});
  if (const auto* scatter = op.as<Scatter>())
    return emit("ScatterND", {in[0], cast(in[1], DType::kI64), in[2]}, merging(scatter->merge, {}));
  if (const auto* scatter = op.as<ScatterElements>())
    return emit("ScatterElements", in, merging(scatter->merge, {{"axis", one(scatter->axis)}}));
  if (op.as<TruePositions>() != nullptr) {
    const Id found = emit("Squeeze", {emit("NonZero", in, {}, DType::kI64), integers(Dims{0})});
    const Id missing = emit("Sub", {emit("Shape", in, {}, DType::kI64), emit("Shape", {found})});
    return emit("Concat", {found, emit("Expand", {scalar(DType::kI64, -1), missing})}, {{"axis", {0}}});
  }
  const auto* sort = op.as<Sort>();
  if (sort == nullptr || node(node(value).operands[0]).type.shape.back() != 1) return Sketch::kNone;
  return emit_many("TopK", {emit("Squeeze", {in[0], integers(Dims{-1})}), in[1]}, {{"largest", one(sort->descending)}},
                   std::array{dtype_of(in[0]), DType::kI64})[1];
}

Id OnnxEmitter::reduction(ValueId value, std::vector<Id> in) {
  const Op& op = node(value).op;
  if (const auto* reduce = op.as<Reduce>()) {
    // Other runtimes have an integer kernel only for this spelling.
    if (reduce->kind == ReduceKind::kMean && rank(value) == 4 && reduce->axes == Dims{2, 3} &&
        node(node(value).operands[0]).op.as<Dequantize>() != nullptr)
      return emit("GlobalAveragePool", in);
    return emit(name_in(kReduceNames, reduce->kind), {in[0], integers(reduce->axes)});
  }
  if (const auto* extreme = op.as<ArgExtreme>()) {
    return emit(extreme->largest ? "ArgMax" : "ArgMin", in,
                {{"axis", one(extreme->axis)}, {"select_last_index", one(extreme->last_of_ties)}}, DType::kI64);
  }
  if (const auto* sum = op.as<RunningSum>(); sum != nullptr && !sum->multiplies) {
    return emit("CumSum", {in[0], scalar(DType::kI64, sum->axis)},
                {{"exclusive", one(sum->exclusive)}, {"reverse", one(sum->reverse)}});
  }
  const auto* softmax = op.as<Softmax>();
  return softmax != nullptr ? emit(softmax->logarithm ? "LogSoftmax" : "Softmax", in, {{"axis", one(softmax->axis)}})
                            : Sketch::kNone;
}

size_t OnnxEmitter::add_body(const Graph& body, std::span<const TensorType> own_inputs, std::span<const Id> captured) {
  OnnxEmitter inner(body, sketch_);
  Sketch::Body& made = sketch_.bodies[inner.body_];
  for (const TensorType& type : own_inputs) made.inputs.push_back(sketch_.add_value(type));
  std::vector<Id> inputs = made.inputs;
  inputs.insert(inputs.end(), captured.begin(), captured.end());
  for (const Id output : inner.emit_graph(inputs)) made.outputs.push_back(inner.copy(output));
  return inner.body_;
}

void OnnxEmitter::branch(ValueId value, const If& choice) {
  const std::vector<DType> dtypes = result_types(value);
  const std::vector<Id> in = operands_of(value);
  const auto side = [&](size_t which, std::span<const Id> captured) {
    return one(add_body(*choice.branches[which], {}, captured));
  };
  const Options options = {{"then_branch", side(0, std::span(in).subspan(1, choice.branches[0]->inputs.size()))},
                           {"else_branch", side(1, std::span(in).last(choice.branches[1]->inputs.size()))}};
  lists_[value] = emit_many("If", {cast(in[0], DType::kBool)}, options, dtypes);
}

void OnnxEmitter::loop(ValueId value, const Loop& loop) {
  const std::vector<Id> in = operands_of(value);
  const std::span<const Id> own = std::span(in).first(Loop::kFirstCarried + loop.carried);
  const std::vector<TensorType> types = types_of(*loop.body, std::span(loop.body->inputs).first(own.size()));
  const size_t body = add_body(*loop.body, types, std::span(in).subspan(own.size()));
  lists_[value] = emit_many("Loop", {own.begin(), own.end()}, {{"body", one(body)}}, result_types(value));
}

}  // namespace sporeling::onnx
