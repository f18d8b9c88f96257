#pragma once

#include <deque>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/options.h"
#include "ir/graph.h"
#include "ir/ops/control.h"

namespace sporeling {

/// A model in a format's own operators, before it is encoded.
struct Sketch {
  using Id = int32_t;
  static constexpr Id kNone = -1;

  struct Value {
    TensorType type;  ///< Of unknown form if only its element type is known.
    std::shared_ptr<Constant> constant;
    std::string name;
    PortNote note;
    bool is_used = false;
    bool stays_quantized = false;  ///< For .ms, where only some of a node's constants can.
  };

  struct Node {
    std::string_view type;
    std::vector<Id> inputs;
    std::vector<Id> outputs;
    Options options;
    OriginId origin = kNoOrigin;
    std::string name;
    Recipe recipe;  ///< Of a primitive that is kept.
    std::shared_ptr<const Foreign> foreign;
  };

  /// It may read the values of an earlier one.
  struct Body {
    std::vector<Id> inputs;
    std::vector<Id> outputs;
    std::vector<Node> nodes;
  };

  std::string_view format;
  bool keeps_primitives = false;  ///< Instead of refusing them, and control flow too. It then cannot be encoded.
  std::vector<Value> values;
  std::deque<Body> bodies;  ///< The first is the model.
  std::unordered_map<const Constant*, Id> constants;
  std::set<std::string> refusals;

  Id add_value(const TensorType& type);
  /// `source`, if given, is the weight that it is named after.
  Id add_constant(const std::shared_ptr<Constant>& constant, const Constant* source = nullptr);
  Id add_constant(const Tensor& tensor, const Constant* source = nullptr);

  /// Fails if anything was refused. Otherwise drops the nodes that nothing needs, and gives everything a name of its
  /// own, after its origin where it can. The model's inputs and outputs keep theirs.
  void finish(const std::vector<Origin>& origins);
  /// Whether a constant is large enough to be worth storing as float16, and within that type's range.
  static bool suits_halving(const Tensor& constant);
  /// The constants' bytes, and a generous allowance for the rest. Fails past the 2 GB that either format can hold.
  size_t size_bound(bool halves_weights) const;
};

}  // namespace sporeling
