#include "passes/pipeline.h"

#include <gmock/gmock.h>

#include "base/failures.h"
#include "ir/ops/probe.h"
#include "passes/harness.h"
#include "support/graph_text.h"

namespace sporeling {
namespace {

using X = const Symbol&;
using Shapes = std::vector<Shape>;

constexpr size_t kMegabyte = 1 << 20;

std::string output_type(const Graph& graph) { return concat(graph[graph.outputs.at(0).value].type); }

/// [first extent, the rest], by arithmetic on the shape.
Symbol flattened(X x) {
  const Symbol extents = joined(0, {sliced(apply(ShapeOf{}, x), 0, 0, 1), x.sketch->integers({-1})});
  return x.sketch->add(Reshape{}, {x, extents});
}

TEST(Optimize, DropsWhatNoOutputOrEffectNeedsButKeepsEveryPort) {
  Sketch sketch;
  sketch.weights({3});
  sketch.input({2});
  const Symbol x = sketch.input({3});
  unary(UnaryKind::kExp, x + 1);
  sketch.effect(unary(UnaryKind::kSqrt, unary(UnaryKind::kAbs, x)));
  const Symbol y = unary(UnaryKind::kTanh, x);
  const Graph graph = rewrite(sketch.finish({y, x, sketch.number(7), y}));

  EXPECT_EQ(operations_of(graph), "Abs Sqrt Tanh");
  EXPECT_EQ(graph.nodes.size(), 6U);
  ASSERT_EQ(graph.inputs.size(), 2U);
  EXPECT_EQ(graph.inputs[1].name, "x1");
  EXPECT_EQ(graph.outputs.at(3).name, "y3");
  ASSERT_EQ(graph.effects.size(), 1U);
  EXPECT_EQ(name_of(graph[graph.effects[0]].op), "Sqrt");
}

TEST(Optimize, TakesAnEmptyGraph) { EXPECT_TRUE(optimize(Sketch().finish({})).nodes.empty()); }

TEST(Optimize, SharesConstantsAndGivesAFusedNodeTheOriginOfItsLastPart) {
  const Graph source = graph_of({2, 4}, [](X x) {
    const Symbol y = matmul(x, x.sketch->weights({4, 4}));
    return y * unary(UnaryKind::kSigmoid, y);
  });
  const Graph graph = optimize(source);
  EXPECT_EQ(graph[1].value, source[1].value);
  EXPECT_EQ(graph.origins, source.origins);
  EXPECT_EQ(graph.nodes.back().origin, source.nodes.back().origin);
}

TEST(Optimize, RewritesGraphsOfUnknownSize) {
  const Graph graph = optimize(graph_of({kDynamic, kDynamic}, [](X x) { return x * unary(UnaryKind::kSigmoid, x); }));
  EXPECT_EQ(operations_of(graph), "Silu");
  EXPECT_EQ(output_type(graph), "float32[?, ?]");
}

TEST(Optimize, TakesNoDeclaredExtentForAConstant) {
  const Graph graph = optimize(graph_of({2}, [](X x) { return binary(BinaryKind::kPow, x, apply(ShapeOf{}, x)); }));
  EXPECT_EQ(operations_of(graph), "ShapeOf Pow");
}

TEST(Specialize, FoldsTheArithmeticOnShapesForAnySizes) {
  for (const Shape& declared : {Shape{kDynamic, 3, kDynamic}, Shape{2, 3, 4}}) {
    const Graph graph = specialize(optimize(graph_of(declared, flattened)), Shapes{{5, 6, 7}});
    EXPECT_EQ(operations_of(graph), "Reshape");
    EXPECT_EQ(output_type(graph), "float32[5, 42]");
  }
}

TEST(Specialize, AppliesNoRule) {
  const Graph graph = graph_of({4, 4}, [](X x) { return matmul(softmax(matmul(x, x)), x); });
  EXPECT_EQ(operations_of(specialize(graph, Shapes{{3, 3}})), "MatMul Softmax MatMul");
}

TEST(Specialize, NamesTheNodeThatCannotFollow) {
  const Graph graph = graph_of({2, 4}, [](X x) { return matmul(x, x.sketch->weights({4, 3})); });
  EXPECT_TRUE(fails([&] { specialize(graph, Shapes{{2, 5}}); }, Fault::kInvalidModel, "node 'v2' (MatMul): "));
}

TEST(Specialize, ChecksEffectsToo) {
  const Graph graph = optimize(graph_of({6}, [](X x) {
    x.sketch->effect(reshaped(x, {2, 3}));
    return x;
  }));
  EXPECT_TRUE(fails([&] { specialize(graph, Shapes{{7}}); }, Fault::kInvalidModel, "(Reshape)"));
}

TEST(InsertProbes, SurroundsEachNodeThatIsNotFoldedEvenIfNothingNeedsIt) {
  const Graph source = graph_of({3}, [](X x) {
    const Symbol y = x + unary(UnaryKind::kNeg, x.sketch->weights({3}));
    unary(UnaryKind::kExp, x);
    return unary(UnaryKind::kTanh, y);
  });
  const Graph graph = insert_probes(source);
  EXPECT_EQ(operations_of(graph), "Probe Add Probe Probe Exp Probe Probe Tanh Probe");

  std::vector<std::string> probes;
  for (ValueId effect : graph.effects) {
    const Node& node = graph[effect];
    probes.push_back(concat(node.op.as<Probe>()->has_run ? "after " : "before ", graph.origins->at(node.origin).name,
                            " shows ", node.operands.size()));
  }
  EXPECT_THAT(probes, testing::ElementsAre("before v3 shows 2", "after v3 shows 3", "before v4 shows 1",
                                           "after v4 shows 2", "before v5 shows 1", "after v5 shows 2"));
}

TEST(InsertProbes, KeepsTheProbesOfShapeArithmeticWhenItIsFolded) {
  const Graph graph = insert_probes(graph_of({kDynamic}, [](X x) { return apply(ShapeOf{}, x); }));
  EXPECT_EQ(operations_of(specialize(graph, Shapes{{4}})), "Probe Probe");
}

/// The size of the constants that stand for a node of the file.
size_t folded_bytes(const Graph& graph) {
  size_t bytes = 0;
  for (const Node& node : graph.nodes) {
    if (node.is_constant() && node.origin != kNoOrigin) bytes += byte_size(node.type);
  }
  return bytes;
}

TEST(Folding, ManySmallExpansionsStayWithinOneBudget) {
  Sketch sketch;
  const Symbol row = sketch.constant(random_tensor({DType::kF64, {1024}}, sketch.random));
  std::vector<Symbol> outputs(50);
  for (Symbol& output : outputs) output = sketch.add(Broadcast{}, {row, sketch.integers({512, 1024})});
  const Graph graph = sketch.finish(outputs);
  EXPECT_THAT(folded_bytes(graph), testing::AllOf(testing::Gt(0U), testing::Le(129 * kMegabyte)));
  EXPECT_EQ(name_of(graph.nodes.back().op), "Broadcast");
}

TEST(Folding, AChainOfDoublingsStopsGrowing) {
  Sketch sketch;
  Symbol value = sketch.weights({256});
  for (int i = 0; i < 30; ++i) value = joined(0, {value, value});
  const Graph graph = sketch.finish({value});
  EXPECT_LE(folded_bytes(graph), 129 * kMegabyte);
  EXPECT_EQ(output_type(graph), concat("float32[", int64_t{256} << 30, "]"));
}

}  // namespace
}  // namespace sporeling
