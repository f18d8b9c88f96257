#include <algorithm>
#include <array>
#include <cctype>
#include <limits>
#include <utility>

#include "formats/onnx/operator_table.h"
#include "formats/recurrence.h"

namespace sporeling::onnx {
namespace {

using Cell = RecurrentLayer::Cell;
using enum UnaryKind;

struct NamedActivation {
  std::string_view name;
  int parameters;
  std::array<float, 2> defaults;
  ValueId (*compose)(const Composer& c, ValueId x, float alpha, float beta);
};

template <UnaryKind kKind>
ValueId unary(const Composer& c, ValueId x, float alpha, float beta) {
  return c.unary(kKind, x, alpha, beta);
}

constexpr NamedActivation kActivations[] = {
    {"affine",
     2,
     {1, 0},
     [](const Composer& c, ValueId x, float alpha, float beta) { return c.shifted(c.scaled(x, alpha), beta); }},
    {"elu", 1, {1}, unary<kElu>},
    {"hardsigmoid", 2, {0.2F, 0.5F}, unary<kHardSigmoid>},
    {"leakyrelu", 1, {0.01F}, unary<kLeakyRelu>},
    {"relu", 0, {0, std::numeric_limits<float>::infinity()}, unary<kClamp>},
    {"scaledtanh",
     2,
     {1, 1},
     [](const Composer& c, ValueId x, float alpha, float beta) {
       return c.scaled(c.unary(kTanh, c.scaled(x, beta)), alpha);
     }},
    {"sigmoid", 0, {}, unary<kSigmoid>},
    {"softplus", 0, {}, unary<kSoftplus>},
    {"softsign",
     0,
     {},
     [](const Composer& c, ValueId x, float, float) { return c.div(x, c.shifted(c.unary(kAbs, x), 1)); }},
    {"tanh", 0, {}, unary<kTanh>},
    {"thresholdedrelu",
     1,
     {1},
     [](const Composer& c, ValueId x, float alpha, float) {
       return c.select(c.less(c.scalar_like(x, alpha), x), x, c.scalar_like(x, 0));
     }},
};

struct Activation {
  std::string_view name;
  RecurrentLayer::Activation compose;
};

/// Each takes the next alpha and the next beta if it has a use for them.
std::vector<Activation> activations_of(const FileNode& node) {
  const Attributes& attributes = node.attributes;
  if (!attributes.has("activations")) return {};
  std::array<std::vector<double>, 2> given;
  if (attributes.has("activation_alpha")) given[0] = attributes.reals("activation_alpha");
  if (attributes.has("activation_beta")) given[1] = attributes.reals("activation_beta");
  std::array<size_t, 2> taken{};
  std::vector<Activation> activations;
  for (const std::string_view name : attributes.texts("activations")) {
    const auto* found = std::ranges::find_if(kActivations, [&](const NamedActivation& each) {
      return std::ranges::equal(name, each.name, [](unsigned char a, char b) { return std::tolower(a) == b; });
    });
    require_support(found != std::end(kActivations), "the activation '", name, "' is not supported");
    std::array<float, 2> values = found->defaults;
    for (int i = 0; i < found->parameters && taken[i] < given[i].size(); ++i)
      values[i] = static_cast<float>(given[i][taken[i]++]);
    activations.push_back(
        {found->name, [=](const Composer& c, ValueId x) { return found->compose(c, x, values[0], values[1]); }});
  }
  return activations;
}

/// For each direction, whether it is reversed.
std::vector<bool> directions_of(const FileNode& node) {
  return choose<std::vector<bool>>(node.attributes, "direction",
                                   {{"forward", {false}}, {"reverse", {true}}, {"bidirectional", {false, true}}});
}

void screen(const FileNode& node) {
  activations_of(node);
  directions_of(node);
}

void choose_activations(const Call& call, int direction, RecurrentLayer& layer) {
  const std::vector<Activation> all = activations_of(call.node());
  if (all.empty()) return;
  const size_t count = layer.cell == Cell::kPlain ? 1 : layer.cell == Cell::kGru ? 2 : 3;
  require(all.size() >= (direction + 1) * count, "it has too few activations");
  for (size_t i = 0; i < count; ++i) {
    const size_t role = layer.cell == Cell::kPlain ? 1 : i;
    const Activation& given = all[direction * count + i];
    if (given.name != (role == 0 ? "sigmoid" : "tanh")) layer.activations[role] = given.compose;
  }
}

/// `x` is [steps, batch, features].
RecurrentLayer read_layer(const Call& call, Cell cell, ValueId x, int direction) {
  const Attributes& attributes = call.attributes();
  RecurrentLayer layer{.cell = cell, .weights = call.at(call.input(2, 3), 0, direction)};
  const ValueId size = call.extent(layer.weights, 1);
  const int64_t declared = call.declared_extent(layer.weights, 1);
  require(declared == kDynamic || attributes.integer("hidden_size", declared) == declared,
          "its hidden_size is not that of its weights, ", declared);
  const auto zeros = [&](ValueId shape) { return call.filled(shape, call.dtype(x), 0); };
  const auto state = [&](size_t index) {
    return call.has_input(index) ? call.at(call.input(index, 3), attributes.flag("layout") ? 1 : 0, direction)
                                 : zeros(call.join({call.extent(x, 1), size}));
  };
  layer.hidden = state(5);
  layer.other = cell == Cell::kLstm ? state(6) : zeros(size);
  layer.gates = call.matmul_transposed(x, call.at(call.input(1, 3), 0, direction));
  if (call.has_input(3)) {
    const ValueId biases = call.at(call.input(3, 2), 0, direction);
    ValueId recurrent = call.part(biases, 0, 1, 2);
    if (cell == Cell::kGru) {
      const ValueId candidate = call.part(recurrent, 0, 2, 3);
      recurrent = call.join(
          {call.part(recurrent, 0, 0, 3), call.part(recurrent, 0, 1, 3), std::exchange(layer.other, candidate)});
    }
    layer.gates = call.add(layer.gates, call.add(call.part(biases, 0, 0, 2), recurrent));
  }
  choose_activations(call, direction, layer);
  layer.gate_limit = attributes.real("clip", 0);
  layer.lengths = call.optional_input(4);
  layer.resets_first = cell == Cell::kGru && !attributes.flag("linear_before_reset");
  layer.couples_gates = attributes.flag("input_forget");
  if (call.has_input(7)) layer.peepholes = call.regroup(call.at(call.input(7, 2), 0, direction), {3, -1});
  return layer;
}

template <Cell kCell>
ValueId recur(Call& call) {
  const bool is_batch_first = call.attributes().flag("layout");
  const ValueId x = call.move_axis(call.input(0, 3), is_batch_first ? 1 : 0, 0);
  std::array<std::vector<ValueId>, 3> parts;
  for (const bool is_reversed : directions_of(call.node())) {
    RecurrentLayer layer = read_layer(call, kCell, x, static_cast<int>(parts[0].size()));
    layer.is_reversed = is_reversed;
    const auto [sequence, hidden, cell] = compose_recurrence(call, layer);
    parts[0].push_back(sequence);
    parts[1].push_back(hidden);
    parts[2].push_back(cell);
  }
  for (size_t i = 1; i <= (kCell == Cell::kLstm ? 2 : 1); ++i)
    call.set_output(i, call.stack(parts[i], is_batch_first ? 1 : 0));
  return call.move_axis(call.stack(parts[0], 1), 2, is_batch_first ? 0 : 2);
}

constexpr Operator kOperators[] = {
    {"GRU", 6, recur<Cell::kGru>,
     "activation_alpha activation_beta activations clip direction hidden_size layout linear_before_reset", screen},
    {"LSTM", 8, recur<Cell::kLstm>,
     "activation_alpha activation_beta activations clip direction hidden_size input_forget layout", screen},
    {"RNN", 6, recur<Cell::kPlain>, "activation_alpha activation_beta activations clip direction hidden_size layout",
     screen},
};

}  // namespace

std::span<const Operator> recurrent_operators() { return kOperators; }

}  // namespace sporeling::onnx
