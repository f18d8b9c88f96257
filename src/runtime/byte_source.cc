#include "runtime/byte_source.h"

#include "ir/ops/quantization.h"
#include "passes/term.h"

namespace sporeling {

std::optional<ByteSource> byte_source(const Graph& graph, ValueId value) {
  const Node& node = graph[value];
  if (node.op.as<Dequantize>() == nullptr || graph[node.operands[0]].type.dtype != DType::kU8 ||
      (node.type.dtype != DType::kF32 && node.type.dtype != DType::kI32) ||
      !is_integer(graph[node.operands[2]].type.dtype) || !has_one_scale(graph, node)) {
    return std::nullopt;
  }
  return ByteSource{node.operands[0], node.operands[1], node.operands[2]};
}

}  // namespace sporeling
