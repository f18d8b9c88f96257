#include "formats/onnx/operator_table.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

namespace sporeling::onnx {
namespace {

/// By type and domain.
using Table = std::map<std::pair<std::string_view, std::string_view>, std::pair<const Family*, const Operator*>>;

const Table& table() {
  static const Table all = [] {
    Table table;
    for (const Family& family : families()) {
      for (const Operator& entry : family.operators) table[{entry.type, family.domain}] = {&family, &entry};
    }
    return table;
  }();
  return all;
}

Family own(std::span<const Operator> operators) { return {"", kOldestOpset, kNewestOpset, operators}; }

}  // namespace

std::span<const Family> families() {
  static const Family all[] = {
      own(activation_operators()),
      own(arithmetic_operators()),
      own(attention_operators()),
      own(control_operators()),
      own(einsum_operators()),
      own(indexing_operators()),
      own(loss_operators()),
      own(movement_operators()),
      own(normalization_operators()),
      own(product_operators()),
      own(quantization_operators()),
      own(random_operators()),
      own(recurrent_operators()),
      own(reduction_operators()),
      own(resize_operators()),
      own(sampling_operators()),
      own(selection_operators()),
      own(sequence_operators()),
      own(shape_operators()),
      own(signal_operators()),
      own(spatial_operators()),
      own(string_operators()),
      own(value_operators()),
      {"ai.onnx.ml", 1, 5, ml_operators()},
      {"ai.onnx.ml", 1, 5, tree_operators()},
      {"ai.onnx.preview", 1, 1, preview_operators()},
      {"ai.onnx.preview.training", 1, 1, optimizer_operators()},
      {"com.microsoft", 1, 1, microsoft_attention_operators()},
      {"com.microsoft", 1, 1, microsoft_layer_operators()},
      {"com.microsoft", 1, 1, microsoft_quantization_operators()},
  };
  return all;
}

bool has_operator(const FileNode& node) { return table().contains({node.type, node.domain}); }

const Operator& operator_of(const FileNode& node, int64_t opset) {
  const auto found = table().find({node.type, node.domain});
  require_support(found != table().end(), "the operator is not supported");
  const auto [family, entry] = found->second;
  require(opset != 0, "the model does not import ", node.domain.empty() ? "ONNX's own" : "its domain's",
          " operator set");
  require_support(opset >= family->oldest && opset <= family->newest, "only operator sets ", family->oldest, " to ",
                  family->newest, " of its domain are supported");
  node.attributes.require_known(entry->attributes);
  require_support(node.inputs.size() <= entry->most_inputs || node.domain.empty() ||
                      std::all_of(node.inputs.begin() + entry->most_inputs, node.inputs.end(),
                                  std::mem_fn(&std::string_view::empty)),
                  "only its first ", entry->most_inputs, " inputs are supported");
  require(node.inputs.size() <= entry->most_inputs || !node.domain.empty(), "it has ", node.inputs.size(),
          " inputs, and takes at most ", entry->most_inputs);
  if (entry->screen != nullptr) entry->screen(node);
  return *entry;
}

}  // namespace sporeling::onnx
