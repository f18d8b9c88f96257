#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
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
  /// A constant that has been folded into others, and has given up its elements.
  bool is_spent() const { return is_constant() && !value; }
};

/// A value under the name that the file gives it.
struct Port {
  std::string name;
  ValueId value = kNoValue;
};

/// What the file says of an input or an output, for its user alone.
struct PortNote {
  /// An element stands for `scale * (element - zero point)`. There is one for all, one for each channel, or none.
  std::vector<float> scales;
  std::vector<int64_t> zero_points;
  std::optional<bool> has_channels_last;  ///< If it differs from the format's convention.
  Shape usual_shape;                      ///< What an input has until it is resized.
};

/// A value that a model keeps from one run to the next.
struct Variable {
  ValueId present = kNoValue;
  ValueId next = kNoValue;
  Tensor initial;
  std::string name;  ///< Of a weight that is kept for training.
  struct {
    DType dtype = DType::kF32;
    const std::byte* place = nullptr;
  } stored;  ///< How the file has it, and where, if it has it plainly.
};

/// A node as the file has it, kept for messages, profiles and callbacks. One inside another has no ports.
struct Origin {
  std::string name;
  std::string type;
  std::vector<Port> inputs;  ///< The ports' values are those of the graph as it was read, and of no derived one.
  std::vector<Port> outputs;
  bool is_superseded = false;  ///< The table has it again, as a delegate has left it.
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
  // Only a graph as it was read has these. Passes see a variable as an input and an output.
  std::vector<Variable> variables;
  std::vector<PortNote> notes;                     ///< For the inputs and then the outputs, or none.
  std::vector<std::string> signatures;             ///< The ways into the file that could have been chosen.
  std::shared_ptr<const FileBytes> training_file;  ///< A copy of a file that has optimisers in it.
  bool has_channels_last = false;                  ///< The convention of the file's format.

  const Node& operator[](ValueId value) const { return nodes[value]; }
};

/// Throws `error` again, with the name of the file's node before its message.
[[noreturn]] void fail_at(const Graph& graph, OriginId origin, const Error& error);

std::vector<TensorType> types_of(const Graph& graph, std::span<const Port> ports);

/// Whether all that a node of the file gives is constant. `graph` must be as it was read.
bool is_folded(const Graph& graph, const Origin& origin);

/// The position of the variable that has this value at the start of a run, if any.
std::optional<size_t> variable_at(const Graph& graph, ValueId value);

/// With its variables as its last inputs and outputs.
Graph expose_variables(Graph graph);

/// Without the nodes that no output or effect needs.
Graph prune(Graph graph);

/// How often each value is an operand or an output.
std::vector<int> count_uses(const Graph& graph);

/// What the shape rule of a node with these operands sees.
std::vector<Operand> describe_operands(const Graph& graph, std::span<const ValueId> operands);

/// The multiplies and adds of the convolutions and matrix products of a graph with static shapes.
double count_flops(const Graph& graph);

/// Roughly, the steps of arithmetic that a planned node with static shapes takes at most.
double work_of(const Graph& graph, const Node& node);

}  // namespace sporeling
