#include "gpu/lower/spelling.h"

#include "gpu/call.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/quantization.h"

// In a pattern, $0 to $2 are the operands, $a and $b a function's alpha and beta, and $t the result's type.

namespace sporeling::gpu {
namespace {

const char* of_float(UnaryKind kind) {
  switch (kind) {
    case UnaryKind::kAbs: return "fabs($0)";
    case UnaryKind::kNeg: return "-$0";
    case UnaryKind::kSign: return "$0 != $0 ? $0 : sign($0)";
    case UnaryKind::kFloor: return "floor($0)";
    case UnaryKind::kCeil: return "ceil($0)";
    case UnaryKind::kRound: return "rint($0)";
    case UnaryKind::kSqrt: return "sqrt($0)";
    case UnaryKind::kReciprocal: return "1.0f / $0";
    case UnaryKind::kExp: return "exp($0)";
    case UnaryKind::kLog: return "log($0)";
    case UnaryKind::kSin: return "sine($0)";
    case UnaryKind::kCos: return "cosine($0)";
    case UnaryKind::kErf: return "erf($0)";
    case UnaryKind::kTanh: return "tanh($0)";
    case UnaryKind::kSigmoid: return "sigmoid($0)";
    case UnaryKind::kSoftplus: return "fmax($0, 0.0f) + log1p(exp(-fabs($0)))";
    case UnaryKind::kClamp: return "bounded($0, $a, $b)";
    case UnaryKind::kLeakyRelu: return "$0 < 0.0f ? $a * $0 : $0";
    case UnaryKind::kElu: return "$0 < 0.0f ? $a * expm1($0) : $0";
    case UnaryKind::kHardSigmoid: return "bounded($a * $0 + $b, 0.0f, 1.0f)";
    case UnaryKind::kHardSwish: return "$0 * bounded($a * $0 + $b, 0.0f, 1.0f)";
    case UnaryKind::kSilu: return "$0 * sigmoid($0)";
    case UnaryKind::kGelu: return "gelu($0)";
    case UnaryKind::kGeluTanh: return "$0 * sigmoid(1.59576912f * ($0 + 0.044715f * $0 * $0 * $0))";
    case UnaryKind::kIsNan: return "$0 != $0";
    case UnaryKind::kAsin: return "asin($0)";
    case UnaryKind::kAcos: return "acos($0)";
    case UnaryKind::kAtan: return "atan($0)";
    case UnaryKind::kSinh: return "sinh($0)";
    case UnaryKind::kCosh: return "cosh($0)";
    case UnaryKind::kAsinh: return "asinh($0)";
    case UnaryKind::kAcosh: return "acosh($0)";
    case UnaryKind::kAtanh: return "atanh($0)";
    case UnaryKind::kNot: break;
  }
  return nullptr;
}

/// Integers wrap round, as only unsigned ones may.
const char* of_pair(BinaryKind kind, bool are_floats) {
  switch (kind) {
    case BinaryKind::kAdd: return are_floats ? "$0 + $1" : "(ulong)$0 + (ulong)$1";
    case BinaryKind::kSub: return are_floats ? "$0 - $1" : "(ulong)$0 - (ulong)$1";
    case BinaryKind::kMul: return are_floats ? "$0 * $1" : "(ulong)$0 * (ulong)$1";
    case BinaryKind::kDiv: return are_floats ? "$0 / $1" : nullptr;
    case BinaryKind::kPow: return are_floats ? "pow($0, $1)" : nullptr;
    case BinaryKind::kMin: return "LEAST($0, $1)";
    case BinaryKind::kMax: return "GREATEST($0, $1)";
    case BinaryKind::kAnd: return "$0 & $1";
    case BinaryKind::kOr: return "$0 | $1";
    case BinaryKind::kXor: return "$0 ^ $1";
    case BinaryKind::kEqual: return "$0 == $1";
    case BinaryKind::kLess: return "$0 < $1";
    case BinaryKind::kLessOrEqual: return "$0 <= $1";
    default: return nullptr;
  }
}

const char* pattern_of(const Graph& graph, const Node& node) {
  const auto dtype = [&](size_t operand) { return graph[node.operands[operand]].type.dtype; };
  const DType result = node.type.dtype;
  if (const auto* unary = node.op.as<Unary>()) {
    if (unary->function.kind == UnaryKind::kNot) return "!$0";
    return is_float(dtype(0)) ? of_float(unary->function.kind) : nullptr;
  }
  if (const auto* binary = node.op.as<Binary>())
    return dtype(0) == dtype(1) ? of_pair(binary->kind, is_float(dtype(0))) : nullptr;
  if (node.op.as<Select>() != nullptr) return "$0 ? $1 : $2";
  if (node.op.as<Cast>() != nullptr) {
    if (result == DType::kBool) return "$0 != 0";
    return is_float(dtype(0)) && !is_float(result) ? "$0 != $0 ? 0 : convert_$t_sat($0)" : "$0";
  }
  if (const auto* dequantize = node.op.as<Dequantize>()) {
    const bool is_plain = dequantize->block == 1 && is_float(result) && is_byte(dtype(0)) && is_byte(dtype(2));
    return is_plain ? "(float)($0 - $2) * $1" : nullptr;
  }
  if (const auto* quantize = node.op.as<Quantize>(); quantize != nullptr && is_float(dtype(0))) {
    return quantize->rounds_away ? "convert_$t_sat(fmax(round($0 / $1) + $2, -256.0f))"
                                 : "convert_$t_sat(fmax(rint($0 / $1) + $2, -256.0f))";
  }
  return nullptr;
}

}  // namespace

bool is_spelled(const Graph& graph, const Node& node) { return pattern_of(graph, node) != nullptr; }

const char* variable_type(DType dtype) { return is_float(dtype) ? "floats" : type_name(dtype); }

std::string spell(const Graph& graph, const Node& node, std::span<const std::string> operands,
                  const std::function<std::string(float)>& constant) {
  std::string text;
  for (const char* at = pattern_of(graph, node); *at != 0; ++at) {
    if (*at != '$') {
      text += *at;
      continue;
    }
    switch (const char mark = *++at) {
      case 'a': text += constant(node.op.as<Unary>()->function.alpha); break;
      case 'b': text += constant(node.op.as<Unary>()->function.beta); break;
      case 't': text += type_name(node.type.dtype); break;
      default: text += operands[mark - '0'];
    }
  }
  return text;
}

}  // namespace sporeling::gpu
