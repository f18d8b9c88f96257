#include "passes/tabulate.h"

#include <numeric>

#include "ir/ops/elementwise.h"
#include "ir/ops/quantization.h"

namespace sporeling {
namespace {

class Tabulator {
 public:
  explicit Tabulator(const Graph& graph) : graph_(graph) {}

  ValueId source() const { return source_; }

  /// The node's result for each byte of the source.
  std::optional<Tensor> compute(const Node& node) {
    if (!is_elementwise(node.op) || --nodes_left_ < 0) return std::nullopt;
    std::vector<Tensor> operands;
    for (const ValueId operand : node.operands) {
      const bool is_table = node.op.as<LookUp>() != nullptr && !operands.empty();
      const std::optional<Tensor> each = is_table ? graph_[operand].value->tensor() : elements_of(operand);
      if (!each) return std::nullopt;
      operands.push_back(*each);
    }
    return result_of(node.op, operands);
  }

 private:
  static bool is_elementwise(const Op& op) {
    return op.as<Unary>() != nullptr || op.as<Binary>() != nullptr || op.as<Select>() != nullptr ||
           op.as<Cast>() != nullptr || op.as<Quantize>() != nullptr || op.as<Rescale>() != nullptr ||
           op.as<LookUp>() != nullptr || (op.as<Dequantize>() != nullptr && op.as<Dequantize>()->block == 1);
  }

  std::optional<Tensor> elements_of(ValueId value) {
    const Node& node = graph_[value];
    if (node.is_constant()) {
      return element_count(node.type.shape) == 1 ? std::optional(node.value->tensor().reshaped({})) : std::nullopt;
    }
    if (!is_byte(node.type.dtype) || node.op.as<LookUp>() != nullptr) return compute(node);
    if (source_ != kNoValue && source_ != value) return std::nullopt;
    source_ = value;
    return every_byte(node.type.dtype);
  }

  const Graph& graph_;
  ValueId source_ = kNoValue;
  int nodes_left_ = 32;
};

}  // namespace

std::optional<Tabulation> tabulate(const Graph& graph, ValueId value) {
  Tabulator tabulator(graph);
  const std::optional<Tensor> table = tabulator.compute(graph[value]);
  if (!table || tabulator.source() == kNoValue) return std::nullopt;
  if (graph[tabulator.source()].type.shape.rank() != graph[value].type.shape.rank()) return std::nullopt;
  return Tabulation{tabulator.source(), *table};
}

Tensor every_byte(DType dtype) {
  Tensor bytes({dtype, {256}});
  const std::span<uint8_t> elements = bytes.elements<uint8_t>();
  std::iota(elements.begin(), elements.end(), 0);
  return bytes;
}

}  // namespace sporeling
