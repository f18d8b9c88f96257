// The primitives that operators become: the forms that rewrites match, with no extent of an input baked in.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "formats/onnx_writer.h"
#include "ir/builder.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/products.h"
#include "support/tensors.h"

namespace sporeling::onnx_writer {
namespace {

using testing::ElementsAre;

/// Spells a value as nested primitives, with an input as x, a constant as its shape and shape arithmetic as "shape".
std::string spell(const Graph& graph, ValueId value) {
  const Node& node = graph[value];
  if (node.is_constant()) return concat(node.type.shape);
  if (node.stage == Stage::kShape) return "shape";
  if (!node.op) return "x";
  std::string text(node.op.name());
  if (const auto* binary = node.op.as<Binary>()) {
    if (binary->kind == BinaryKind::kAdd) text = "Add";
    if (binary->kind == BinaryKind::kMul) text = "Mul";
    if (binary->kind == BinaryKind::kSub) text = "Sub";
  }
  if (const auto* unary = node.op.as<Unary>(); unary != nullptr && unary->function.kind == UnaryKind::kClamp) {
    text = concat("Clamp<", unary->function.alpha, ", ", unary->function.beta, ">");
  }
  if (const auto* product = node.op.as<MatMul>(); product != nullptr && product->transpose_b) text += "<T>";
  for (size_t i = 0; i < node.operands.size(); ++i) text += concat(i == 0 ? "(" : ", ", spell(graph, node.operands[i]));
  return text + ")";
}

Graph from_x_to_y(const Integers& shape, const std::string& pieces, int64_t opset = 17) {
  return read(model(input("x", shape) + pieces + output("y"), opset));
}

std::string form(const Integers& shape, const std::string& pieces, int64_t opset = 17) {
  const Graph graph = from_x_to_y(shape, pieces, opset);
  return spell(graph, graph.outputs[0].value);
}

/// Evaluates a graph of one input, by building it again with that input as a constant.
Tensor evaluate(const Graph& graph, const Tensor& x) {
  Builder builder(Builder::Sizes::kFinal);
  std::vector<ValueId> values;
  for (const Node& node : graph.nodes) {
    std::vector<ValueId> operands = node.operands;
    for (ValueId& operand : operands) operand = values[operand];
    values.push_back(node.op ? builder.add(node.op, operands)
                             : builder.constant(node.value ? node.value->tensor() : x));
  }
  return builder[values[graph.outputs[0].value]].value->tensor();
}

TEST(OnnxForms, ConvAddsItsBias) {
  const std::string conv = floats("b", {2}, {1, 2}) + node("Conv", {"x", "w", "b"}, {"y"});
  EXPECT_EQ(form({1, 1, 4}, floats("w", {2, 1, 1}, {1, 2}) + conv), "Add(Conv(x, [2, 1, 1]), [2, 1])");
  EXPECT_EQ(form({1, 1, 4, 4}, floats("w", {2, 1, 1, 1}, {1, 2}) + conv), "Add(Conv(x, [2, 1, 1, 1]), [2, 1, 1])");
}

TEST(OnnxForms, GemmLeavesItsWeightsAsTheyAre) {
  const std::string weights = floats("w", {1, 2}, {1, 2}) + floats("b", {1}, {3});
  const std::string transposed = integer_attribute("transB", 1);
  EXPECT_EQ(form({4, 2}, weights + node("Gemm", {"x", "w", "b"}, {"y"}, transposed)), "Add(MatMul<T>(x, [1, 2]), [1])");
  EXPECT_EQ(form({4, 1}, weights + node("Gemm", {"x", "w", "b"}, {"y"},
                                        float_attribute("alpha", 2) + float_attribute("beta", 2))),
            "Add(Mul(MatMul(x, [1, 2]), []), [1])");
}

TEST(OnnxForms, BatchNormalizationIsAScaleAndAShift) {
  const std::string pieces =
      floats("g", {2}, {4, 6}) + floats("b", {2}, {1, 2}) + floats("m", {2}, {3, -1}) + floats("v", {2}, {3, 8}) +
      node("BatchNormalization", {"x", "g", "b", "m", "v"}, {"y"}, float_attribute("epsilon", 1));
  EXPECT_EQ(form({1, 2, 1, 1}, pieces), "Add(Mul(x, [2, 1, 1]), [2, 1, 1])");
  EXPECT_THAT(values_of(evaluate(from_x_to_y({1, 2}, pieces), make_tensor(DType::kF32, {1, 2}, {5, 5}))),
              ElementsAre(5, 14));
}

TEST(OnnxForms, ClampsTakeConstantBounds) {
  EXPECT_EQ(form({2}, node("Relu", {"x"}, {"y"})), "Clamp<0, inf>(x)");
  EXPECT_EQ(form({2}, floats("h", {}, {6}) + node("Clip", {"x", "", "h"}, {"y"})), "Clamp<-inf, 6>(x)");
  EXPECT_EQ(form({2}, node("Clip", {"x"}, {"y"}, float_attribute("min", 0) + float_attribute("max", 6)), 10),
            "Clamp<0, 6>(x)");
}

TEST(OnnxForms, ConstantsGoOnTheRightWhereTheyMay) {
  const std::string c = floats("c", {1}, {2});
  EXPECT_EQ(form({2}, c + node("Mul", {"c", "x"}, {"y"})), "Mul(x, [1])");
  EXPECT_EQ(form({2}, c + node("Sub", {"c", "x"}, {"y"})), "Sub([1], x)");
}

TEST(OnnxForms, OthersAreOneOrTwoPrimitives) {
  EXPECT_EQ(form({3, 2}, floats("g", {2}, {1, 2}) + node("LayerNormalization", {"x", "g", "g"}, {"y"})),
            "Add(Mul(Normalize(x), [2]), [2])");
  EXPECT_EQ(form({1, 2, 3, 3}, node("GlobalAveragePool", {"x"}, {"y"})), "Reduce(x)");
  EXPECT_EQ(form({1, 2, 3, 3}, node("Flatten", {"x"}, {"y"})), "Reshape(x, shape)");
  EXPECT_EQ(form({3}, integers("n", {1, 2}) + node("Split", {"x", "n"}, {"a", "y"})), "Slice(x, [1], [1], [1])");
  EXPECT_EQ(form({3, 2}, node("Softmax", {"x"}, {"y"}), 11), "Softmax(x)");
  for (const char* type : {"HardSwish", "HardSigmoid", "Gelu"})
    EXPECT_EQ(form({2}, node(type, {"x"}, {"y"}), 20), "Unary(x)");
}

TEST(OnnxResizing, DeclaredSizesLeaveNoTrace) {
  const std::string block = integer_attribute("blocksize", 2);
  const std::vector<std::pair<std::string, int>> cases{
      {node("Flatten", {"x"}, {"y"}, integer_attribute("axis", 2)), 17},
      {node("Shape", {"x"}, {"y"}, integer_attribute("start", 1)), 17},
      {node("Size", {"x"}, {"y"}), 17},
      {node("Softmax", {"x"}, {"y"}), 11},
      {node("Split", {"x"}, {"a", "y"}, integer_attribute("axis", 3)), 17},
      {node("DepthToSpace", {"x"}, {"y"}, block), 17},
      {node("SpaceToDepth", {"x"}, {"y"}, block), 17},
      {node("Trilu", {"x"}, {"y"}), 17},
      {node("Dropout", {"x"}, {"a", "y"}), 17},
      {node("GlobalAveragePool", {"x"}, {"y"}), 17},
      {integers("n", {2, 1, 1, 3}) + node("Tile", {"x", "n"}, {"y"}), 17},
      {integers("n", {3}) + node("Resize", {"x", "", "", "n"}, {"y"}, integers_attribute("axes", {2})), 18},
      {floats("g", {2}, {1, 2}) +
           node("GroupNormalization", {"x", "g", "g"}, {"y"}, integer_attribute("num_groups", 2)),
       18},
  };
  std::mt19937 random(1);
  const Tensor x = random_tensor({DType::kF32, {3, 8, 4, 6}}, random);
  for (const auto& [pieces, opset] : cases) {
    const Graph resized = from_x_to_y({1, 4, 2, 2}, pieces, opset);
    const Tensor expected = evaluate(from_x_to_y({3, 8, 4, 6}, pieces, opset), x);
    EXPECT_EQ(relative_error(evaluate(resized, x), expected), 0) << resized.origins->back().type;
  }
}

TEST(OnnxResizing, SplitPartsMustStillAddUp) {
  const Tensor five = make_tensor(DType::kF32, {5}, {1, 2, 3, 4, 5});
  const Graph listed = from_x_to_y({3}, integers("n", {1, 2}) + node("Split", {"x", "n"}, {"a", "y"}));
  EXPECT_THROW(evaluate(listed, five), Error);
  EXPECT_THROW(evaluate(from_x_to_y({4}, node("Split", {"x"}, {"a", "y"})), five), Error);
  const Graph uneven = from_x_to_y({4}, node("Split", {"x"}, {"a", "y"}, integer_attribute("num_outputs", 2)), 18);
  EXPECT_THAT(values_of(evaluate(uneven, five)), ElementsAre(4, 5));
}

}  // namespace
}  // namespace sporeling::onnx_writer
