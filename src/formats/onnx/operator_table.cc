#include "formats/onnx/operator_table.h"

#include <unordered_map>

namespace sporeling::onnx {
namespace {

using Table = std::unordered_map<std::string_view, const Operator*>;

Table make_table() {
  Table table;
  for (const auto family : {activation_operators(), arithmetic_operators(), movement_operators(),
                            normalization_operators(), product_operators(), reduction_operators(), resize_operators(),
                            shape_operators(), spatial_operators(), value_operators()}) {
    for (const Operator& entry : family) table.emplace(entry.type, &entry);
  }
  return table;
}

}  // namespace

const Operator& operator_of(const FileNode& node) {
  static const Table table = make_table();
  require_support(node.domain.empty(), "operators of the domain '", node.domain, "' are not supported");
  const auto found = table.find(node.type);
  require_support(found != table.end(), "the operator is not supported");
  const Operator& entry = *found->second;
  node.attributes.require_known(entry.attributes);
  require(node.inputs.size() <= entry.most_inputs, "it has ", node.inputs.size(), " inputs, and takes at most ",
          entry.most_inputs);
  if (entry.screen != nullptr) entry.screen(node);
  return entry;
}

}  // namespace sporeling::onnx
