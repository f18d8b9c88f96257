#include "api/graph/fixture.h"

namespace sporeling::test {
namespace {

TEST_F(GraphApi, AGraphMayBeCalledTwiceAndSeesItsCaller) {
  NodeHandle x = input({2});
  GraphHandle plus_x = graph_of([&](GraphHandle in) {
    return Handles{op_in(in, "Add", {op_in(in, "Square", {input({2}, in)}), x})};
  });
  NodeHandle once = MSNewFuncCallNode(m, g, plus_x, &x, 1);
  EXPECT_THAT(values(result(MSNewFuncCallNode(m, g, plus_x, &once, 1), {tensor({2}, {1, 2})})), ElementsAre(5, 38));
  EXPECT_EQ(MSNewFuncCallNode(m, g, plus_x, nullptr, 0), nullptr);
}

TEST_F(GraphApi, SwitchesNestAndTakeANodeOrAGraph) {
  NodeHandle x = input({});
  const auto constant_graph = [&](float value) {
    return graph_of([&](GraphHandle in) { return Handles{op_in(in, "Add", {x, number(value)})}; });
  };
  GraphHandle is_large = graph_of([&](GraphHandle in) { return Handles{op_in(in, "Greater", {x, number(5)})}; });
  GraphHandle positive = graph_of(
      [&](GraphHandle in) { return Handles{MSNewSwitch(m, in, is_large, constant_graph(100), constant_graph(10))}; });
  GraphHandle itself = graph_of([&](GraphHandle) { return Handles{x}; });
  NodeHandle y = op("Neg", {MSNewSwitch(m, g, op("Greater", {x, number(0)}), positive, itself)});
  EXPECT_THAT(values(result(y, {tensor({}, {-1})})), ElementsAre(1));
  EXPECT_THAT(values(run(g, {tensor({}, {1})})[0]), ElementsAre(-11));
  EXPECT_THAT(values(run(g, {tensor({}, {6})})[0]), ElementsAre(-106));
}

TEST_F(GraphApi, ALoopCarriesWhatItsBodyUses) {
  NodeHandle x = input({2});
  NodeHandle step = input({});
  NodeHandle limit = input({});
  NodeHandle i = MSNewVariableScalarFloat32(m, g, 0);
  GraphHandle body = graph_of([&](GraphHandle in) {
    return Handles{op_in(in, "Add", {x, step}), step, op_in(in, "Add", {i, number(1)})};
  });
  GraphHandle after = graph_of([&](GraphHandle in) { return Handles{op_in(in, "Neg", {x}), i}; });
  GraphHandle as_graph = graph_of([&](GraphHandle in) { return Handles{op_in(in, "Less", {i, limit})}; });
  for (Handle condition : {as_graph, op("Less", {op("Mul", {i, number(2)}), op("Add", {limit, limit})})}) {
    ASSERT_NE(MSNewWhile(m, g, condition, body, after), nullptr) << SporelingLastError();
    for (const float rounds : {4.0F, 0.0F}) {
      const Handles outputs = run(g, {tensor({2}, {1, 2}), tensor({}, {10}), tensor({}, {rounds})}, 2);
      ASSERT_EQ(status, RET_OK) << SporelingLastError();
      EXPECT_THAT(values(outputs[0]), ElementsAre(-1 - 10 * rounds, -2 - 10 * rounds));
      EXPECT_THAT(values(outputs[1]), ElementsAre(rounds));
    }
  }
}

TEST_F(GraphApi, LoopsHoldSwitchesAndLoops) {
  // Counts the steps of the Collatz sequence, and then doubles their number until it passes 100.
  NodeHandle n = input({});
  NodeHandle steps = op("ZerosLike", {n});
  GraphHandle body = graph_of([&](GraphHandle in) {
    NodeHandle is_even = op_in(in, "Equal", {op_in(in, "FloorMod", {n, number(2)}), number(0)});
    GraphHandle halve = graph_of([&](GraphHandle side) { return Handles{op_in(side, "Div", {n, number(2)})}; });
    GraphHandle grow = graph_of([&](GraphHandle side) {
      return Handles{op_in(side, "Add", {op_in(side, "Mul", {n, number(3)}), number(1)})};
    });
    return Handles{MSNewSwitch(m, in, is_even, halve, grow), op_in(in, "Add", {steps, number(1)})};
  });
  GraphHandle after = graph_of([&](GraphHandle in) {
    GraphHandle twice = graph_of([&](GraphHandle inner) { return Handles{op_in(inner, "Add", {steps, steps})}; });
    return Handles{MSNewWhile(m, in, op_in(in, "Less", {steps, number(100)}), twice,
                              graph_of([&](GraphHandle) { return Handles{steps}; }))};
  });
  NodeHandle loop = MSNewWhile(m, g, op("Greater", {n, number(1)}), body, after);
  EXPECT_THAT(values(result(op("Add", {loop, n}), {tensor({}, {6})})), ElementsAre(128 + 6));
  EXPECT_THAT(values(run(g, {tensor({}, {27})})[0]), ElementsAre(111 + 27));
}

TEST_F(GraphApi, ALoopsBodyMayHoldALoop) {
  // Three times, it raises x to the next multiple of 10.
  NodeHandle x = input({});
  NodeHandle i = MSNewVariableScalarFloat32(m, g, 0);
  GraphHandle body = graph_of([&](GraphHandle in) {
    NodeHandle y = op_in(in, "Add", {x, number(1)});
    GraphHandle count = graph_of([&](GraphHandle inner) { return Handles{op_in(inner, "Add", {y, number(1)})}; });
    NodeHandle goes_on = op_in(in, "NotEqual", {op_in(in, "FloorMod", {y, number(10)}), number(0)});
    return Handles{MSNewWhile(m, in, goes_on, count, graph_of([&](GraphHandle) { return Handles{y}; })),
                   op_in(in, "Add", {i, number(1)})};
  });
  NodeHandle loop =
      MSNewWhile(m, g, op("Less", {i, number(3)}), body, graph_of([&](GraphHandle) { return Handles{x}; }));
  EXPECT_THAT(values(result(loop, {tensor({}, {4})})), ElementsAre(30));
}

TEST_F(GraphApi, GraphsThatMakeNoSenseAreRefused) {
  NodeHandle x = input({});
  NodeHandle inside = nullptr;
  const auto failure = [&](NodeHandle node) {
    return MSFuncGraphSetOutput(m, g, node, false) != RET_OK || MSFuncGraphCompile(m, g, nullptr, 0) != RET_OK
               ? SporelingLastError()
               : "";
  };
  NodeHandle goes_on = op("Less", {x, number(3)});
  GraphHandle body = graph_of([&](GraphHandle in) { return Handles{inside = op_in(in, "Add", {x, number(1)})}; });
  GraphHandle pair = graph_of([&](GraphHandle) { return Handles{x, x}; });
  EXPECT_THAT(failure(MSNewWhile(m, g, goes_on, pair, body)), HasSubstr("must have an output for each"));
  EXPECT_THAT(failure(MSNewWhile(m, g, goes_on, body, graph_of([&](GraphHandle) { return Handles{inside}; }))),
              HasSubstr("does not lead to its use"));
  EXPECT_THAT(failure(op("Neg", {input({}, body)})), HasSubstr("does not lead to its use"));
  EXPECT_THAT(failure(MSNewFuncCallNode(m, g, g, &x, 1)), HasSubstr("recursive"));
  EXPECT_EQ(MSNewSwitch(m, g, goes_on, pair, graph_of([&](GraphHandle) { return Handles{x}; })), nullptr);
  EXPECT_THAT(SporelingLastError(), HasSubstr("branches"));
}

}  // namespace
}  // namespace sporeling::test
