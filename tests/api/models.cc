#include "api/models.h"

#include <protozero/pbf_writer.hpp>

#include <algorithm>
#include <numeric>

namespace sporeling::test {
namespace {

using protozero::pbf_writer;

// Field numbers from onnx.proto.
namespace model {
constexpr int kIrVersion = 1, kGraph = 7, kOpset = 8, kOpsetDomain = 1, kOpsetVersion = 2;
}
namespace graph {
constexpr int kNode = 1, kInitializer = 5, kInput = 11, kOutput = 12;
}
namespace node {
constexpr int kInput = 1, kOutput = 2, kName = 3, kType = 4, kAttribute = 5, kDomain = 7;
}
namespace attribute {
constexpr int kName = 1, kReal = 2, kText = 4, kGraph = 6, kIntegers = 8, kType = 20;
constexpr int kOfReal = 1, kOfText = 3, kOfGraph = 5, kOfIntegers = 7;
}  // namespace attribute
namespace tensor {
constexpr int kDims = 1, kDataType = 2, kName = 8, kRawData = 9, kExternal = 13, kLocation = 14, kKey = 1, kValue = 2;
}
namespace value {
constexpr int kName = 1, kType = 2, kTensorType = 1, kElementType = 1, kShape = 2, kDim = 1, kExtent = 1, kSymbol = 2;
}
constexpr int kFloat = 1, kInt64 = 7;

template <typename Write>
void write_attribute(pbf_writer& node, const std::string& name, int type, const Write& write) {
  pbf_writer writer(node, node::kAttribute);
  writer.add_string(attribute::kName, name);
  writer.add_int32(attribute::kType, type);
  write(writer);
}

void write_value(std::string& graph, int field, const std::string& name, const Extents& shape) {
  pbf_writer root(graph);
  pbf_writer info(root, field);
  info.add_string(value::kName, name);
  pbf_writer type(info, value::kType);
  pbf_writer tensor_type(type, value::kTensorType);
  tensor_type.add_int32(value::kElementType, kFloat);
  pbf_writer dims(tensor_type, value::kShape);
  for (const int64_t extent : shape) {
    pbf_writer dim(dims, value::kDim);
    if (extent < 0) {
      dim.add_string(value::kSymbol, "n");
    } else {
      dim.add_int64(value::kExtent, extent);
    }
  }
}

}  // namespace

OnnxWriter& OnnxWriter::input(const std::string& name, const Extents& shape) {
  write_value(graph_, graph::kInput, name, shape);
  return *this;
}

OnnxWriter& OnnxWriter::output(const std::string& name, const Extents& shape) {
  write_value(graph_, graph::kOutput, name, shape);
  return *this;
}

OnnxWriter& OnnxWriter::weight(const std::string& name, const Extents& shape, const Floats& values) {
  pbf_writer root(graph_);
  pbf_writer writer(root, graph::kInitializer);
  for (const int64_t extent : shape) writer.add_int64(tensor::kDims, extent);
  writer.add_int32(tensor::kDataType, kFloat);
  writer.add_string(tensor::kName, name);
  writer.add_bytes(tensor::kRawData, reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
  return *this;
}

OnnxWriter& OnnxWriter::external_weight(const std::string& name, const Extents& shape, const std::string& location) {
  pbf_writer root(graph_);
  pbf_writer writer(root, graph::kInitializer);
  for (const int64_t extent : shape) writer.add_int64(tensor::kDims, extent);
  writer.add_int32(tensor::kDataType, kFloat);
  writer.add_string(tensor::kName, name);
  writer.add_int32(tensor::kLocation, 1);
  pbf_writer entry(writer, tensor::kExternal);
  entry.add_string(tensor::kKey, "location");
  entry.add_string(tensor::kValue, location);
  return *this;
}

OnnxWriter& OnnxWriter::node(const std::string& name, const std::string& type, const std::vector<std::string>& inputs,
                             const std::string& output) {
  pbf_writer root(graph_);
  pbf_writer writer(root, graph::kNode);
  for (const std::string& input : inputs) writer.add_string(node::kInput, input);
  writer.add_string(node::kOutput, output);
  writer.add_string(node::kName, name);
  writer.add_string(node::kType, type);
  return *this;
}

OnnxWriter& OnnxWriter::custom_node(const std::string& name, const std::string& type,
                                    const std::vector<std::string>& inputs, const std::vector<std::string>& outputs) {
  pbf_writer root(graph_);
  pbf_writer writer(root, graph::kNode);
  for (const std::string& input : inputs) writer.add_string(node::kInput, input);
  for (const std::string& output : outputs) writer.add_string(node::kOutput, output);
  writer.add_string(node::kName, name);
  writer.add_string(node::kType, type);
  writer.add_string(node::kDomain, "test");
  write_attribute(writer, "factor", attribute::kOfReal, [](pbf_writer& to) { to.add_float(attribute::kReal, 2.5); });
  write_attribute(writer, "axes", attribute::kOfIntegers, [](pbf_writer& to) {
    for (const int axis : {1, -2}) to.add_int64(attribute::kIntegers, axis);
  });
  write_attribute(writer, "note", attribute::kOfText, [](pbf_writer& to) { to.add_string(attribute::kText, "é"); });
  return *this;
}

OnnxWriter& OnnxWriter::doubling_loop(const std::string& count, const std::string& input, const std::string& output) {
  OnnxWriter body;
  body.input("iteration", {})
      .input("goes_on", {})
      .input("carried", {})
      .node("double", "Add", {"carried", "carried"}, "doubled");
  body.output("goes_on", {}).output("doubled", {});
  pbf_writer root(graph_);
  pbf_writer writer(root, graph::kNode);
  for (const std::string& name : {count, std::string(), input}) writer.add_string(node::kInput, name);
  writer.add_string(node::kOutput, output);
  writer.add_string(node::kType, "Loop");
  write_attribute(writer, "body", attribute::kOfGraph,
                  [&](pbf_writer& to) { to.add_message(attribute::kGraph, body.graph_); });
  return *this;
}

OnnxWriter& OnnxWriter::integer(const std::string& name, int64_t value) {
  pbf_writer root(graph_);
  pbf_writer writer(root, graph::kInitializer);
  writer.add_int32(tensor::kDataType, kInt64);
  writer.add_string(tensor::kName, name);
  writer.add_bytes(tensor::kRawData, reinterpret_cast<const char*>(&value), sizeof(value));
  return *this;
}

std::string OnnxWriter::bytes() const {
  std::string file;
  pbf_writer root(file);
  root.add_int64(model::kIrVersion, 8);
  root.add_message(model::kGraph, graph_);
  pbf_writer(root, model::kOpset).add_int64(model::kOpsetVersion, 17);
  return file;
}

std::string dense_model(int64_t rows) {
  return OnnxWriter()
      .input("x", {rows, 3})
      .weight("w", {3, 2}, {1, -1, 2, 0, 0, 3})
      .weight("b", {2}, {0.5, -1})
      .node("project", "MatMul", {"x", "w"}, "product")
      .node("shift", "Add", {"product", "b"}, "shifted")
      .node("rectify", "Relu", {"shifted"}, "y")
      .output("y", {rows, 2})
      .bytes();
}

std::string sum_and_difference_model(int64_t length) {
  return OnnxWriter()
      .input("a", {length})
      .input("b", {length})
      .node("add", "Add", {"a", "b"}, "sum")
      .node("subtract", "Sub", {"a", "b"}, "difference")
      .output("sum", {length})
      .output("difference", {length})
      .bytes();
}

std::string rotation_model() {
  constexpr int64_t kSize = kRotationSize;
  Floats w(kSize * kSize);
  for (int64_t row = 0; row < kSize; ++row) w[row * kSize + (row + 1) % kSize] = 1;
  return OnnxWriter()
      .input("x", {kSize, kSize})
      .weight("w", {kSize, kSize}, w)
      .node("rotate", "MatMul", {"x", "w"}, "y")
      .output("y", {kSize, kSize})
      .bytes();
}

std::string chain_model(int64_t rows, float factor) {
  constexpr int64_t kSize = kRotationSize;
  Floats w(kSize * kSize);
  for (int64_t row = 0; row < kSize; ++row) w[row * kSize + row] = factor;
  return OnnxWriter()
      .input("x", {rows, kSize})
      .weight("w", {kSize, kSize}, w)
      .node("first", "MatMul", {"x", "w"}, "between")
      .node("second", "MatMul", {"between", "w"}, "y")
      .output("y", {rows, kSize})
      .bytes();
}

Floats chain_values(int64_t rows, float factor) {
  Floats values(rows * kRotationSize);
  for (size_t i = 0; i < values.size(); ++i) values[i] = factor * static_cast<float>(i % 1000);
  return values;
}

Floats rotation_input(float first) {
  Floats x(kRotationSize * kRotationSize);
  std::iota(x.begin(), x.end(), first);
  return x;
}

Floats rotation_output(float first) {
  Floats y = rotation_input(first);
  for (auto row = y.begin(); row != y.end(); row += kRotationSize) {
    std::rotate(row, row + kRotationSize - 1, row + kRotationSize);
  }
  return y;
}

}  // namespace sporeling::test
