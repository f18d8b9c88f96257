// Files that are foreign, cut off or damaged.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "formats/onnx_writer.h"
#include "formats/write_model.h"

namespace sporeling::onnx_writer {
namespace {

using testing::HasSubstr;
using namespace std::string_literals;

std::string invalid(std::string_view file) { return error_of(file, Fault::kInvalidModel); }

std::string small_model() {
  return model(
      input("x", {1, 2, 4, 4}) + floats("w", {2, 2, 1, 1}, {1, 2, 3, 4}) +
      initializer("b", kFloat, {2}, floats_field(4, {5, 6}, false)) + integers("amounts", {0, 0, 1, 1, 0, 0, 1, 1}) +
      integers("sizes", {1, 2, 6, 6}) + integers("parts", {1, 1}) + integers("axes", {-1}) + integers("times", {1, 2}) +
      node("Conv", {"x", "w", "b"}, {"c"}, integers_attribute("strides", {1, 1}, true)) +
      node("BatchNormalization", {"c", "b", "b", "b", "b"}, {"n"}, float_attribute("epsilon", 0.5F)) +
      node("Pad", {"n", "amounts"}, {"d"}, text_attribute("mode", "edge")) +
      node("MaxPool", {"d"}, {"p"}, integers_attribute("kernel_shape", {2, 2})) +
      node("Resize", {"p", "", "", "sizes"}, {"r"}) +
      node("Split", {"r", "parts"}, {"s", "t"}, integer_attribute("axis", 1)) +
      node("SpaceToDepth", {"s"}, {"e"}, integer_attribute("blocksize", 2)) + node("ReduceSum", {"e", "axes"}, {"u"}) +
      node("Flatten", {"u"}, {"f"}, integer_attribute("axis", 2)) + node("Tile", {"f", "times"}, {"i"}) +
      node("Gemm", {"i", "i"}, {"y"}, integer_attribute("transB", 1)) + output("y") + output("t"));
}

TEST(BadFiles, EmptyFile) { EXPECT_EQ(invalid(""), "the file is empty"); }

TEST(BadFiles, ForeignFilesAreNamed) {
  EXPECT_THAT(invalid("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n"), HasSubstr("Git LFS"));
  EXPECT_THAT(invalid("\x1c\0\0\0TFL3\0\0\0\0"s), HasSubstr("cut off"));
  EXPECT_THAT(invalid("\x20\0\0\0MSL2\0\0\0\0"s), HasSubstr("cut off"));
  EXPECT_THAT(invalid(bytes_field(1, "0.1.1") + bytes_field(2, "MindSpore")), HasSubstr("MindIR"));
  EXPECT_THAT(invalid("PK\x03\x04\0\0\x08\x08"s), HasSubstr("zip"));
  EXPECT_THAT(invalid("\x1f\x8b\x08\0"s), HasSubstr("gzip"));
  EXPECT_THAT(invalid("\x89HDF\r\n\x1a\n"), HasSubstr("HDF5"));
  EXPECT_THAT(invalid("<!DOCTYPE html><html></html>"), HasSubstr("not a model"));
  EXPECT_THAT(invalid(std::string(100, '\0')), HasSubstr("not a model"));
}

TEST(BadFiles, AProducerMayBeNamedLikeASignature) {
  const std::string file = integer_field(1, 8) + bytes_field(2, "TFL3") + small_model();
  ASSERT_EQ(file.substr(4, 4), "TFL3");
  EXPECT_EQ(read(file).outputs.size(), 2);
}

TEST(BadFiles, EveryTruncationIsInvalid) {
  const std::string file = small_model();
  ASSERT_EQ(read(file).outputs.size(), 2);
  for (size_t size = 1; size < file.size(); ++size) {
    EXPECT_THAT(invalid(file.substr(0, size)), HasSubstr("cut off")) << size << " bytes";
  }
}

void expect_errors_or_sound_graphs(const std::string& file) {
  ASSERT_NO_THROW(read(file));
  std::mt19937 random(1);
  int graphs = 0;
  int errors = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    std::string mutant = file;
    // Small values keep more of the structure, and so reach further.
    for (int n = 0; n <= trial % 3; ++n) {
      mutant[random() % mutant.size()] = static_cast<char>(random() % (trial % 2 == 0 ? 256 : 16));
    }
    try {
      const Graph graph = read(mutant);
      ++graphs;
      const auto is_below = [](size_t end) { return testing::AllOf(testing::Ge(0), testing::Lt<ValueId>(end)); };
      for (size_t i = 0; i < graph.nodes.size(); ++i) {
        for (ValueId operand : graph.nodes[i].operands) ASSERT_TRUE(operand >= 0 && operand < static_cast<ValueId>(i));
      }
      for (const Port& port : graph.outputs) ASSERT_THAT(port.value, is_below(graph.nodes.size()));
    } catch (const Error& error) {
      ++errors;
      ASSERT_THAT(error.fault(), testing::AnyOf(Fault::kInvalidModel, Fault::kUnsupported, Fault::kPastLimit))
          << error.what();
    }
  }
  EXPECT_GT(graphs, 0);
  EXPECT_GT(errors, 0);
}

TEST(BadFiles, MutationsOfOnnx) { expect_errors_or_sound_graphs(small_model()); }

TEST(BadFiles, MutationsOfMs) { expect_errors_or_sound_graphs(write_model(read(small_model()), {}).bytes); }

TEST(BadFiles, MutationsOfMindir) {
  const auto type = [](const Integers& shape) { return integers_field(1, shape, false) + integer_field(2, kFloat); };
  const auto call = [](std::string_view op, const Names& inputs, std::string_view result,
                       const std::string& more = "") {
    std::string fields = bytes_field(2, result) + bytes_field(4, op) + more;
    for (const std::string& name : inputs) fields += bytes_field(1, name);
    return bytes_field(1, fields);
  };
  const auto tuple = [](std::string_view name, const Integers& values) {
    return bytes_field(
        5, bytes_field(1, name) + integers_field(10, values, false) + bytes_field(15, "scalar:Tuple[value1,]"));
  };
  const auto port = [&](uint32_t field, std::string_view name) {
    return bytes_field(field, bytes_field(1, name) + bytes_field(2, type({1, 1, 2, 2})));
  };
  const std::string main = bytes_field(2, "m") + port(5, "x") +
                           bytes_field(3, type({1, 1, 1, 1}) + bytes_field(7, "w") + bytes_field(9, "1234")) +
                           call("Conv2D", {"x", "w"}, "c", tuple("stride", {1, 1})) + call("REF::f", {"c"}, "d") +
                           call("MakeTuple", {"c", "d"}, "t") + call("Concat", {"t"}, "y", tuple("axis", {1})) +
                           port(6, "y");
  const std::string function = bytes_field(2, "f") + port(5, "a") +
                               call("Constant", {}, "p", tuple("value", {0, 1, 3, 2})) +
                               call("Transpose", {"a", "p"}, "b") + port(6, "b");
  expect_errors_or_sound_graphs(bytes_field(1, "0.1.1") + bytes_field(7, main) + bytes_field(8, function));
}

TEST(BadFiles, SizesAreCheckedBeforeMemoryIsTaken) {
  const auto with = [](int type, const Integers& shape, const std::string& data) {
    return invalid(model(initializer("w", type, shape, data) + output("w")));
  };
  constexpr int64_t kHuge = int64_t{1} << 40;
  EXPECT_THAT(with(kFloat, {kHuge}, bytes_field(9, "1234")), HasSubstr("holds 4 bytes"));
  EXPECT_THAT(with(kFloat, {kHuge}, floats_field(4, {1, 2}, false)), HasSubstr("holds 2 elements"));
  EXPECT_THAT(with(kInt64, {kHuge}, ""), HasSubstr("holds 0 elements"));
  EXPECT_THAT(with(kFloat, {kHuge, kHuge}, ""), HasSubstr("overflows"));
  EXPECT_THAT(with(kFloat, {1}, floats_field(4, {1, 2}, false)), HasSubstr("holds 2 elements"));
  EXPECT_EQ(with(kFloat, {-1}, ""), "initializer 'w': a tensor has the extent -1");
}

}  // namespace
}  // namespace sporeling::onnx_writer
