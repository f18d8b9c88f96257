// Tensors, the graph's structure, and the messages about them.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "formats/onnx_writer.h"
#include "formats/read_model.h"
#include "support/tensors.h"

namespace sporeling::onnx_writer {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string invalid(const std::string& graph) { return error_of(model(graph), Fault::kInvalidModel); }
std::string refusal(const std::string& graph) { return error_of(model(graph), Fault::kUnsupported); }

std::vector<double> stored(int type, const std::string& data) {
  const Graph graph = read(model(initializer("w", type, {2}, data) + output("w")));
  return values_of(graph[graph.outputs[0].value].value->tensor());
}

std::string names(const std::vector<Port>& ports) {
  std::string text;
  for (const Port& port : ports) text += port.name;
  return text;
}

TEST(OnnxTensors, EveryEncodingGivesTheSameElements) {
  for (const bool packed : {true, false}) {
    EXPECT_THAT(stored(kFloat, floats_field(4, {1.5, -2}, packed)), ElementsAre(1.5, -2));
    EXPECT_THAT(stored(kFloat, floats_field(4, {1.5}, packed) + floats_field(4, {-2}, true)), ElementsAre(1.5, -2));
    EXPECT_THAT(stored(kDouble, doubles_field(10, {0.1, -2}, packed)), ElementsAre(0.1, -2));
    EXPECT_THAT(stored(kInt8, integers_field(5, {-128, 7}, packed)), ElementsAre(-128, 7));
    EXPECT_THAT(stored(kInt64, integers_field(7, {-(int64_t{1} << 40), 7}, packed)), ElementsAre(-0x1p40, 7));
    EXPECT_THAT(stored(kUint64, integers_field(11, {INT64_MIN, 7}, packed)), ElementsAre(0x1p63, 7));
    EXPECT_THAT(stored(kFloat16, integers_field(5, {0x3E00, 0xC000}, packed)), ElementsAre(1.5, -2));
  }
  EXPECT_THAT(stored(kInt8, bytes_field(9, "\x80\x07")), ElementsAre(-128, 7));
}

TEST(OnnxTensors, DenseElementsStayInTheFile) {
  const std::string bytes =
      model(floats("raw", {2}, {1, 2}) + initializer("packed", kFloat, {2}, floats_field(4, {1, 2}, true)) +
            node("Identity", {"raw"}, {"same"}) + output("raw") + output("packed") + output("same"));
  const auto file = std::make_shared<const FileBytes>(std::as_bytes(std::span(bytes)));
  const Graph graph = read_model(file);
  for (const Port& port : graph.outputs) {
    const std::byte* address = nullptr;
    graph[port.value].value->read([&](const std::byte* elements) { address = elements; });
    EXPECT_TRUE(address >= file->bytes().data() && address < file->bytes().data() + bytes.size()) << port.name;
  }
  EXPECT_EQ(graph.outputs[0].value, graph.outputs[2].value);
}

TEST(OnnxGraph, InitializersListedAsInputsAreConstants) {
  const Graph graph = read(model(input("w", {1}) + input("x", {-1, 3}) + floats("w", {1}, {2}) +
                                 node("Mul", {"x", "w"}, {"y"}) + output("y")));
  ASSERT_EQ(names(graph.inputs), "x");
  EXPECT_EQ(concat(graph[graph.inputs[0].value].type), "float32[?, 3]");
}

TEST(OnnxGraph, OriginsDescribeTheFilesNodes) {
  const Graph graph = read(model(input("x", {2}) + floats("h", {}, {6}) + node("Clip", {"x", "", "h"}, {"c"}) +
                                 node("Split", {"c"}, {"a", "b"}) + output("b") + output("a")));
  ASSERT_EQ(graph.origins->size(), 2);
  const Origin& clip = graph.origins->at(0);
  const Origin& split = graph.origins->at(1);
  EXPECT_EQ(concat(clip), "node 'c_node' (Clip)");
  EXPECT_EQ(names(clip.inputs), "xh");
  ASSERT_EQ(names(split.outputs), "ab");
  EXPECT_EQ(split.inputs[0].value, clip.outputs[0].value);
  EXPECT_EQ(split.outputs[1].value, graph.outputs[0].value);
  EXPECT_EQ(graph[clip.outputs[0].value].origin, 0);
  EXPECT_EQ(graph[split.outputs[0].value].origin, 1);
}

TEST(OnnxGraph, NodesMayComeInAnyOrder) {
  constexpr int kLength = 50000;
  std::string nodes;
  for (int i = kLength; i > 0; --i) nodes += node("Neg", {concat(i - 1)}, {concat(i)});
  const Graph graph = read(model(input("0", {2}) + nodes + output(concat(kLength))));
  EXPECT_EQ(graph.origins->front().name, "1_node");
  EXPECT_EQ(graph.outputs[0].value, kLength);
}

TEST(OnnxGraph, BothSpellingsOfTheDomainAndOfListsAreRead) {
  for (const bool packed : {true, false}) {
    const Graph graph =
        read(model(input("x", {2, 3, 4}) +
                   node("Transpose", {"x"}, {"y"}, integers_attribute("perm", {1, 2, 0}, packed) + domain("ai.onnx")) +
                   output("y")));
    EXPECT_EQ(concat(graph[graph.outputs[0].value].type), "float32[3, 4, 2]");
  }
}

TEST(OnnxRefusals, NameEveryNodeEvenDownstreamOfAnother) {
  EXPECT_EQ(refusal(input("x", {1, 1, 4, 4}) + node("Unheard", {"x"}, {"a"}) + node("Relu", {"a"}, {"b"}) +
                    node("Relu", {"b"}, {"c"}, domain("com.example")) +
                    node("MaxPool", {"c"}, {"d", "where"}, integers_attribute("kernel_shape", {2, 2})) +
                    node("Cast", {"d"}, {"e"}, integer_attribute("to", 14)) +
                    node("Resize", {"e"}, {"f"}, text_attribute("mode", "area")) +
                    node("Add", {"f", "f"}, {"g"}, integer_attribute("broadcast", 1)) + input("n", {1}, kInt64) +
                    node("Reshape", {"x", "n"}, {"h"}) + output("g")),
            "the model needs what is not supported:\n"
            "  node 'a_node' (Unheard, opset 17): the operator is not supported\n"
            "  node 'c_node' (com.example.Relu, opset 0): the operator is not supported\n"
            "  node 'e_node' (Cast, opset 17): the element type complex64 is not supported\n"
            "  node 'f_node' (Resize, opset 17): the mode 'area' is not supported\n"
            "  node 'g_node' (Add, opset 17): the attribute 'broadcast' is not supported");
}

TEST(OnnxRefusals, NameInitializersAndInputs) {
  const auto typed_input = [](std::string_view name, const std::string& type) {
    return bytes_field(11, bytes_field(1, name) + bytes_field(2, type));
  };
  EXPECT_EQ(
      refusal(
          initializer("far", kFloat, {2},
                      integer_field(14, 1) + bytes_field(13, bytes_field(1, "location") + bytes_field(2, "weights"))) +
          initializer("waves", 15, {1}, "") + typed_input("list", bytes_field(4, "")) +
          typed_input("table", bytes_field(5, "")) + node("SequenceConstruct", {"far"}, {"y"}) + output("y")),
      "the model needs what is not supported:\n"
      "  initializer 'far': its elements are in the file 'weights', so the model must be built from its path and not "
      "from memory\n"
      "  initializer 'waves': the element type complex128 is not supported\n"
      "  input 'list': a sequence is not supported here, only inside a model\n"
      "  input 'table': maps are not supported\n"
      "  output 'y': it is a sequence, and a model's outputs must be tensors");
}

TEST(OnnxRefusals, OperatorSetsOutsideTheKnownOnes) {
  const std::string graph = input("x", {1}) + output("x");
  EXPECT_THAT(error_of(model(graph, 6), Fault::kUnsupported), HasSubstr("operator set 6"));
  EXPECT_THAT(error_of(model(graph, 99), Fault::kUnsupported), HasSubstr("operator set 99"));
}

TEST(OnnxErrors, NameTheNode) {
  const auto of_node = [](const std::string& piece) { return invalid(input("x", {2, 3}) + piece + output("y")); };
  EXPECT_EQ(of_node(node("Add", {"x"}, {"y"})), "node 'y_node' (Add, opset 17): its input number 2 is missing");
  EXPECT_EQ(of_node(node("Relu", {"x", "x"}, {"y"})),
            "node 'y_node' (Relu, opset 17): it has 2 inputs, and takes at most 1");
  EXPECT_EQ(of_node(node("Relu", {"x"}, {"y", "z"})),
            "node 'y_node' (Relu, opset 17): the operator has no output number 2");
  EXPECT_EQ(of_node(node("Relu", {"q"}, {"y"})),
            "node 'y_node' (Relu, opset 17): no node, input or initializer gives the value 'q'");
  EXPECT_EQ(of_node(node("Concat", {"x"}, {"y"})), "node 'y_node' (Concat, opset 17): the attribute 'axis' is missing");
  EXPECT_EQ(of_node(node("Softmax", {"x"}, {"y"}, float_attribute("axis", 1))),
            "node 'y_node' (Softmax, opset 17): the attribute 'axis' must be an integer");
  EXPECT_EQ(of_node(node("Softmax", {"x"}, {"y"}, integer_attribute("axis", 0) + integer_attribute("axis", 1))),
            "node 'y_node' (Softmax, opset 17): the attribute 'axis' is given twice");
  EXPECT_EQ(of_node(node("Softmax", {"x"}, {"y"}, integer_attribute("axis", int64_t{1} << 32))),
            "node 'y_node' (Softmax, opset 17): the axis 4294967296 is out of range for 2 axes");
  EXPECT_THAT(of_node(node("MatMul", {"x", "x"}, {"y"})), HasSubstr("node 'y_node' (MatMul, opset 17): "));
  EXPECT_THAT(of_node(integers("i", {5}) + node("Gather", {"i", "i"}, {"y"})),
              HasSubstr("node 'y_node' (Gather, opset 17): "));
  EXPECT_THAT(of_node(integers("n", {1, 2}) + node("Split", {"x", "n"}, {"y", "z"})), HasSubstr("(Split, opset 17): "));
}

TEST(OnnxErrors, TheGraphMustHangTogether) {
  const std::string x = input("x", {1});
  EXPECT_EQ(invalid(x), "the model has no outputs");
  EXPECT_EQ(invalid(x + output("y")), "no node, input or initializer gives the value 'y'");
  EXPECT_EQ(invalid(x + x + output("x")), "two inputs are named 'x'");
  EXPECT_EQ(invalid(x + node("Neg", {"x"}, {"y"}) + node("Abs", {"x"}, {"y"}) + output("y")),
            "two values are named 'y'");
  EXPECT_EQ(invalid(node("Neg", {"b"}, {"a"}) + node("Abs", {"a"}, {"b"}) + output("b")),
            "node 'b_node' (Abs) depends on its own output");
  EXPECT_EQ(invalid(node("Neg", {"a"}, {"a"}) + output("a")), "node 'a_node' (Neg) depends on its own output");
}

}  // namespace
}  // namespace sporeling::onnx_writer
