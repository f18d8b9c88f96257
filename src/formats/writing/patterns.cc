#include "formats/writing/patterns.h"

#include <algorithm>

#include "ir/elements.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/movement.h"
#include "ir/ops/overlap.h"
#include "ir/ops/products.h"
#include "ir/ops/quantization.h"
#include "ir/ops/shapes.h"
#include "ir/ops/spatial.h"
#include "passes/term.h"

namespace sporeling {
namespace {

constexpr ValueId kSeveral = -2;

Tensor transposed(const Tensor& x, const Dims& order) { return result_of(Transpose{order}, {&x, 1}); }

template <Primitive P>
Term before(Term term) {
  return term.as<P>() != nullptr ? term.operand(0) : Term();
}

}  // namespace

Patterns::Patterns(const Graph& graph) : graph_(graph), users_(graph.nodes.size(), kNoValue) {
  for (ValueId user = 0; user < std::ssize(graph.nodes); ++user) {
    for (const ValueId operand : graph[user].operands) users_[operand] = users_[operand] == kNoValue ? user : kSeveral;
  }
  for (const Port& output : graph.outputs) users_[output.value] = kSeveral;
}

const Constant* Patterns::take_constant(ValueId& value, BinaryKind kind, int first, int last) const {
  const Term other = Term(graph_, sole_user(value)).right(kind);
  if (!other || !other.node().is_constant()) return nullptr;
  Shape wanted = graph_[value].type.shape;
  for (int axis = 0; axis < wanted.rank(); ++axis) wanted[axis] = axis >= first && axis < last ? wanted[axis] : 1;
  const int missing = wanted.rank() - other.rank();
  if (missing < 0 || missing > first || other.node().type.shape != wanted.slice(missing, wanted.rank())) return nullptr;
  value = sole_user(value);
  return other.node().value.get();
}

Patterns::Filters Patterns::take_filters(ValueId& value) const {
  const std::shared_ptr<Constant>& source = graph_[graph_[value].operands[1]].value;
  Filters filters{source, source.get()};
  if (const Constant* scale = source->quantized() == nullptr ? take_constant(value, BinaryKind::kMul, 1, 2) : nullptr) {
    Shape shape = Dims::filled(source->type().shape.rank(), 1);
    shape[0] = source->type().shape[0];
    filters.weights = std::make_shared<Constant>(
        result_of(Binary{BinaryKind::kMul}, std::array{source->tensor(), scale->tensor().reshaped(shape)}));
  }
  filters.bias = take_constant(value, BinaryKind::kAdd, 1, 2);
  return filters;
}

Patterns::TransposedConvolution Patterns::take_transposed_convolution(ValueId& value) const {
  const Term root(graph_, value);
  const Overlap& overlap = *root.as<Overlap>();
  const Term product = before<Reshape>(before<Transpose>(before<Reshape>(root.operand(0))));
  require_support(product.as<Conv>() != nullptr && product.operand(1).node().is_constant(),
                  "only a transposed convolution with constant weights can be written");
  const Shape& x = product.operand(0).node().type.shape;
  const std::optional<std::vector<int64_t>> extents = integers(root.operand(1).value());
  const std::optional<std::vector<int64_t>> crops = integers(root.operand(2).value());
  if (!crops || !(overlap.end_crops || (extents && is_static(x.slice(2, x.rank()))))) {
    fail(Fault::kUnsupported, "its padding depends on the input's size, which must then be fixed");
  }
  TransposedConvolution found{
      .x = product.operand(0).value(), .groups = product.as<Conv>()->groups, .window = {overlap.window.axes}};
  const Constant& source = *product.operand(1).node().value;
  Shape shape = {found.groups * source.type().shape[1], source.type().shape[0] / found.groups};
  for (int i = 0; i < std::ssize(found.window.axes); ++i) {
    WindowAxis& axis = found.window.axes[i];
    axis.pad_begin = (*crops)[i];
    const int64_t end = overlap.end_crops ? (*overlap.end_crops)[i]
                                          : (x[2 + i] - 1) * axis.stride + axis.span() - axis.pad_begin - (*extents)[i];
    axis.pad_end = std::max<int64_t>(end, 0);
    found.extra.push_back(axis.pad_end - end);
    shape[1] /= axis.size;
    shape.push_back(axis.size);
  }
  const int64_t taps = element_count(shape.slice(2, shape.rank()));
  const Tensor by_tap = source.tensor().reshaped({found.groups, taps, shape[1], source.type().shape[1]});
  found.filters = {std::make_shared<Constant>(transposed(by_tap, {0, 3, 2, 1}).reshaped(shape)), &source,
                   take_constant(value, BinaryKind::kAdd, 1, 2)};
  return found;
}

Patterns::GateInput Patterns::gate_input(ValueId recur) const {
  const Term gates(graph_, graph_[recur].operands[0]);
  const DType dtype = gates.node().type.dtype;
  const int64_t width = graph_[graph_[recur].operands[1]].type.shape[0];
  require_support(width != kDynamic, "its weights must have a fixed shape");
  GateInput found{.x = gates.value(), .biases = Tensor::zeros({dtype, {1, 2 * width}})};
  const bool is_reversed = is_reversal(gates.value()) && gates.as<Slice>()->axes[0] == 0;
  Term product = is_reversed ? gates.operand(0) : gates;
  const Term bias = product.right(BinaryKind::kAdd);
  const bool has_bias = bias && bias.node().is_constant() && bias.node().type.shape == Shape{width};
  if (has_bias) product = product.operand(0);
  if (product.as<MatMul>() == nullptr || !product.operand(1).node().is_constant() || product.operand(1).rank() != 2) {
    found.weights = Tensor::zeros({dtype, {1, width, width}});
    for (int64_t i = 0; i < width; ++i) store(found.weights, i * width + i, 1.0);
    return found;
  }
  const Tensor given = product.operand(1).node().value->tensor();
  const Tensor weights = product.as<MatMul>()->transpose_b ? given : transposed(given, {1, 0});
  if (has_bias) std::copy_n(bias.node().value->tensor().bytes(), byte_size(bias.node().type), found.biases.bytes());
  return {product.operand(0).value(), is_reversed, weights.reshaped({1, width, weights.shape()[1]}), found.biases};
}

std::optional<Patterns::PlainScale> Patterns::plain_scale(const Graph& graph, const Node& node) {
  const DType given = graph[node.operands[0]].type.dtype;
  const auto [real, stored] =
      node.op.as<Quantize>() != nullptr ? std::pair(given, node.type.dtype) : std::pair(node.type.dtype, given);
  const std::optional<double> scale = Term(graph, node.operands[1]).number();
  const std::optional<double> zero_point = Term(graph, node.operands[2]).number();
  if (real != DType::kF32 || !is_byte(stored) || graph[node.operands[2]].type.dtype != stored || !scale ||
      !zero_point || !has_one_scale(graph, node)) {
    return std::nullopt;
  }
  return PlainScale{static_cast<float>(*scale), static_cast<int64_t>(*zero_point)};
}

bool Patterns::is_reversal(ValueId value) const {
  const Node& node = graph_[value];
  const auto is = [&](size_t operand, int64_t wanted) {
    return graph_[node.operands[operand]].is_constant() && integers(node.operands[operand]) == std::vector{wanted};
  };
  return node.op.as<Slice>() != nullptr && is(1, -1) && is(2, INT64_MIN) && is(3, -1);
}

std::optional<std::vector<int64_t>> Patterns::integers(ValueId value) const {
  if (!graph_[value].value) return std::nullopt;
  return load_all<int64_t>(graph_[value].value->tensor());
}

}  // namespace sporeling
