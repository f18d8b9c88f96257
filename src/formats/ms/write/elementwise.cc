#include "ir/ops/elementwise.h"

#include <array>
#include <cfloat>
#include <cmath>

#include "formats/ms/operator_table.h"
#include "formats/ms/write/emitter.h"

namespace sporeling::ms {
namespace {

using Id = Sketch::Id;

/// In the order of their enumerations.
constexpr std::array<std::string_view, 13> kUnaryNames = {
    "Abs", "Neg", "", "Floor", "Ceil", "", "Sqrt", "Reciprocal", "ExpFusion", "Log", "Sin", "Cos", "Erf"};
constexpr std::array<std::string_view, 15> kBinaryNames = {
    "AddFusion", "SubFusion",  "MulFusion", "DivFusion", "Minimum", "Maximum", "PowFusion", "FloorMod",
    "Mod",       "LogicalAnd", "LogicalOr", "NotEqual",  "Equal",   "Less",    "LessEqual"};

Options activation(Activation kind, Options options = {}) {
  options.set("activation_type", {static_cast<double>(kind)});
  return options;
}

std::optional<Activation> relu_of(float low, float high) {
  if (low != 0 || (high != 6 && high != INFINITY)) return std::nullopt;
  return high == 6 ? Activation::kRelu6 : Activation::kRelu;
}

}  // namespace

bool MsEmitter::elementwise(ValueId value) {
  const Node& each = node(value);
  if (const auto* function = each.op.as<Binary>()) {
    binary(value, function->kind);
  } else if (const auto* function = each.op.as<Unary>()) {
    const auto [in, is_last] = alike(value, 0, 1, each.stage != Stage::kData);
    define(value, unary(in[0], function->function), is_last);
  } else if (each.op.as<Select>() != nullptr) {
    selection(value);
  } else if (const auto* conversion = each.op.as<Cast>()) {
    const auto [in, is_last] = alike(value, 0, 1);
    const DType from = dtype_of(in[0]);
    const bool fits = conversion->to == DType::kI64 && !is_float(from) && (from == DType::kI32 || size_of(from) < 4);
    define(value, cast(in[0], fits ? DType::kI32 : conversion->to), is_last);
  } else {
    return false;
  }
  return true;
}

Id MsEmitter::clamp(Id x, float low, float high) {
  if (!is_float(dtype_of(x)))
    return emit("Minimum", {emit("Maximum", {x, scalar(dtype_of(x), low)}), scalar(dtype_of(x), high)});
  const Options bounds = {{"min_val", {std::isinf(low) ? FLT_MIN : low}},
                          {"max_val", {std::isinf(high) ? FLT_MAX : high}}};
  return emit("Activation", {x}, activation(relu_of(low, high).value_or(Activation::kHardTanh), bounds));
}

Id MsEmitter::unary(Id x, const UnaryFunction& function) {
  using enum UnaryKind;
  const float alpha = function.alpha;
  const auto number = [&](double value) { return scalar(dtype_of(x), value); };
  const auto test = [&](std::string_view type, Id a, Id b) { return emit(type, {a, b}, {}, DType::kBool); };
  const auto activate = [&](Activation kind, const Options& options = {}) {
    return emit("Activation", {x}, activation(kind, options));
  };
  const bool is_usual = alpha == 1.0F / 6 && function.beta == 0.5F;
  const auto ramp = [&] {
    return clamp(emit("AddFusion", {emit("MulFusion", {x, number(alpha)}), number(function.beta)}), 0, 1);
  };
  switch (function.kind) {
    case kSign:
      return emit("SubFusion",
                  {cast(test("Less", number(0), x), dtype_of(x)), cast(test("Less", x, number(0)), dtype_of(x))});
    case kRound: {
      // The format's own takes halves away from zero.
      const Id away = emit("Round", {x});
      const Id even = emit("MulFusion", {emit("Round", {emit("MulFusion", {x, number(0.5)})}), number(2)});
      return emit("Where", {test("Equal", emit("Abs", {emit("SubFusion", {x, away})}), number(0.5)), even, away}, {},
                  dtype_of(x));
    }
    case kTanh: return activate(Activation::kTanh);
    case kSigmoid: return activate(Activation::kSigmoid);
    case kSoftplus: return activate(Activation::kSoftplus);
    case kClamp: return clamp(x, alpha, function.beta);
    case kLeakyRelu: return activate(Activation::kLeakyRelu, {{"alpha", {alpha}}});
    case kElu: return activate(Activation::kElu, {{"alpha", {alpha}}});
    case kHardSigmoid: return is_usual ? activate(Activation::kHardSigmoid) : ramp();
    case kHardSwish: return is_usual ? activate(Activation::kHardSwish) : emit("MulFusion", {x, ramp()});
    case kSilu: return activate(Activation::kSwish);
    case kGelu:
    case kGeluTanh: return activate(Activation::kGelu, {{"approximate", one(function.kind == kGeluTanh)}});
    case kNot: return emit("LogicalNot", {x});
    case kIsNan: return test("NotEqual", x, x);
    default:
      require_support(function.kind <= kErf, "the format has no inverse or hyperbolic functions");
      return emit(kUnaryNames[static_cast<size_t>(function.kind)], {x});
  }
}

void MsEmitter::binary(ValueId value, BinaryKind kind) {
  using enum BinaryKind;
  require_support(kind <= kLessOrEqual, "the format has no such function of two numbers");
  const bool compares = kind >= kEqual;
  auto [in, is_last] =
      alike(value, 0, 2, compares || kind == kMin || kind == kMax || node(value).stage != Stage::kData);
  if (kind == kPow) in[1] = cast(in[1], dtype_of(in[0]));
  Options options;
  ValueId result = value;
  // Release 2.0 overlooks the activation of a difference or a quotient.
  if (kind == kAdd || kind == kMul) take_activation(result, options);
  take_in(value, result);
  define(result, emit(kBinaryNames[static_cast<size_t>(kind)], in, options, compares ? DType::kBool : dtype_of(in[0])),
         is_last);
}

/// Upstream broadcasts only single elements here, and silently repeats any other operand.
void MsEmitter::selection(ValueId value) {
  const Node& each = node(value);
  auto [in, is_last] = alike(value, 1, 3);
  in.insert(in.begin(), alike(value, 0, 1).ids[0]);
  const auto term = [&](Id id) { return cast(id, DType::kF32); };
  const Id whole =
      emit("Shape", {emit("AddFusion", {emit("AddFusion", {term(in[0]), term(in[1])}), term(in[2])})}, {}, DType::kI32);
  for (size_t i = 0; i < in.size(); ++i) {
    const Shape& shape = node(each.operands[i]).type.shape;
    if (is_static(shape) && (shape == each.type.shape || element_count(shape) == 1)) continue;
    in[i] = emit("BroadcastTo", {in[i], whole});
  }
  define(value, emit("Where", in, {}, dtype_of(in[1])), is_last);
}

void MsEmitter::take_activation(ValueId& value, Options& options) const {
  const ValueId user = patterns_.sole_user(value);
  const auto* next = user != kNoValue && node(value).type.dtype == DType::kF32 ? node(user).op.as<Unary>() : nullptr;
  if (next == nullptr || next->function.kind != UnaryKind::kClamp) return;
  if (const std::optional<Activation> relu = relu_of(next->function.alpha, next->function.beta)) {
    options = activation(*relu, options);
    value = user;
  }
}

}  // namespace sporeling::ms
