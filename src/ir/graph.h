#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "ir/constant.h"
#include "ir/op.h"

namespace sporeling {

/// A node and its one result, by position in `Graph::nodes`.
using ValueId = int32_t;
inline constexpr ValueId kNoValue = -1;

/// A node of the model's file, by position in `Graph::origins`.
using OriginId = int32_t;
inline constexpr OriginId kNoOrigin = -1;

/// When a value's elements become known.
enum class Stage : uint8_t {
  kConstant,
  kShape,  ///< Once the inputs have sizes.
  kData,   ///< Only in a run.
};

struct Node {
  Op op;  ///< None for an input or a constant.
  std::vector<ValueId> operands;
  TensorType type;
  Stage stage = Stage::kData;
  /// A constant's elements. A small `kShape` value has them too, as they are for the inputs' declared sizes: they
  /// sharpen inferred shapes, but a resize may change them.
  std::shared_ptr<Constant> value;
  OriginId origin = kNoOrigin;

  bool is_constant() const { return stage == Stage::kConstant; }
};

/// A value under the name that the file gives it.
struct Port {
  std::string name;
  ValueId value = kNoValue;
};

/// A node as the file has it, kept for messages, profiles and callbacks.
struct Origin {
  std::string name;
  std::string type;
  std::vector<Port> inputs;  ///< The ports' values are those of the graph as it was read, and of no derived one.
  std::vector<Port> outputs;
};

/// Spells "node 'stem' (Conv)".
void append(std::string& text, const Origin& origin);

/// A model as primitives. Operands come before their users.
///
/// Shapes are inferred from the inputs' declared sizes, but a caller may resize any extent. So readers and rewrites
/// may rely on ranks and constants, and on no extent of a value that is not constant.
struct Graph {
  std::vector<Node> nodes;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<ValueId> effects;  ///< Nodes that run though no output needs them.
  std::shared_ptr<const std::vector<Origin>> origins;

  const Node& operator[](ValueId value) const { return nodes[value]; }
};

/// How often each value is an operand or an output.
std::vector<int> count_uses(const Graph& graph);

/// What the shape rule of a node with these operands sees.
std::vector<Operand> describe_operands(const Graph& graph, std::span<const ValueId> operands);

/// The multiplies and adds of the convolutions and matrix products of a graph with static shapes.
double count_flops(const Graph& graph);

}  // namespace sporeling
