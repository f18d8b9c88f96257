#pragma once

#include <functional>
#include <optional>

#include "formats/ms/model.h"

// How a delegate sees a model, and takes parts of it.

namespace sporeling::ms {

/// A model as a flat list of .ms nodes, in an order in which they can run. It refers to what is being read.
struct Outline {
  struct Value {
    TensorInfo info;
    TensorType type;
    std::shared_ptr<Constant> constant;
  };
  struct Node {
    Origin origin;
    Table primitive;  ///< Missing for what the schema cannot express.
    std::shared_ptr<const Foreign> foreign;
    std::vector<TensorId> inputs;
    std::vector<TensorId> outputs;
    Recipe recipe;  ///< Refers to no file.
  };

  std::vector<Value> values;
  std::vector<Node> nodes;
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  std::shared_ptr<const std::vector<Origin>> origins;  ///< For a builder that is to follow a recipe.
};

/// One of an outline's nodes, or a call that stands for some. The call's `infer` is also given, after its inputs, what
/// those nodes would have made its outputs, if they can tell.
struct Turn {
  size_t node = 0;
  std::shared_ptr<const Foreign> call;
  std::string name;
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
};

/// Gives what is to run, in order, or nothing to leave the model as it is.
using Reviser = std::function<std::vector<Turn>(const Outline&)>;

/// `model` has one function, and `graph` is what it was interpreted as. None if the reviser has changed nothing.
std::optional<Graph> revise(Model model, const Graph& graph, const Reviser& reviser);

}  // namespace sporeling::ms
