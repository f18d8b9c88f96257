#pragma once

#include "api/graph/objects.h"
#include "formats/ms/model.h"
#include "formats/node_log.h"

namespace sporeling::api::graph {

/// A model whose nodes are being added, in the terms that the MindIR reader uses.
struct Draft {
  ms::Model model{.functions = {{}}, .has_channels_last = false, .declares_outputs = false};
  NodeLog log{SIZE_MAX / 2};

  /// One of the interpreter's own operators, which gives one result.
  ms::TensorId add(ms::FunctionId function, std::string_view type, std::vector<ms::TensorId> inputs);
  ms::TensorId add_input(const std::string& name, const TensorType& type);
  ms::TensorId add_constant(const Literal& literal);

  struct Results {
    ms::TensorId whole;
    std::vector<ms::TensorId> items;  ///< Of an operator that has several, as far as they serve inference.
    size_t count = 0;                 ///< Of all its items.
  };
  /// `inputs` has a tensor for each of the node's.
  Results add_operator(ms::FunctionId function, const NodeObject& node, std::span<const ms::TensorId> inputs);

  Graph finish(ms::TensorId output);
};

}  // namespace sporeling::api::graph
