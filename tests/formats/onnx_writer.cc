#include "formats/onnx_writer.h"

#include <gtest/gtest.h>
#include <protozero/pbf_writer.hpp>

#include "formats/read_model.h"

namespace sporeling::onnx_writer {
namespace {

template <typename Body>
std::string encode(const Body& body) {
  std::string message;
  protozero::pbf_writer writer(message);
  body(writer);
  return message;
}

std::string attribute(std::string_view name, int type, const std::string& value) {
  return bytes_field(5, bytes_field(1, name) + value + integer_field(20, type));
}

}  // namespace

std::string bytes_field(uint32_t number, std::string_view bytes) {
  return encode([&](protozero::pbf_writer& writer) { writer.add_bytes(number, bytes.data(), bytes.size()); });
}

std::string integer_field(uint32_t number, int64_t value) {
  return encode([&](protozero::pbf_writer& writer) { writer.add_int64(number, value); });
}

std::string integers_field(uint32_t number, const Integers& values, bool packed) {
  return encode([&](protozero::pbf_writer& writer) {
    if (packed) return writer.add_packed_int64(number, values.begin(), values.end());
    for (int64_t value : values) writer.add_int64(number, value);
  });
}

std::string floats_field(uint32_t number, const std::vector<float>& values, bool packed) {
  return encode([&](protozero::pbf_writer& writer) {
    if (packed) return writer.add_packed_float(number, values.begin(), values.end());
    for (float value : values) writer.add_float(number, value);
  });
}

std::string doubles_field(uint32_t number, const std::vector<double>& values, bool packed) {
  return encode([&](protozero::pbf_writer& writer) {
    if (packed) return writer.add_packed_double(number, values.begin(), values.end());
    for (double value : values) writer.add_double(number, value);
  });
}

std::string integer_attribute(std::string_view name, int64_t value) {
  return attribute(name, 2, integer_field(3, value));
}

std::string float_attribute(std::string_view name, float value) {
  return attribute(name, 1, floats_field(2, {value}, false));
}

std::string text_attribute(std::string_view name, std::string_view value) {
  return attribute(name, 3, bytes_field(4, value));
}

std::string integers_attribute(std::string_view name, const Integers& values, bool packed) {
  return attribute(name, 7, integers_field(8, values, packed));
}

std::string domain(std::string_view name) { return bytes_field(7, name); }

std::string node(std::string_view type, const Names& inputs, const Names& outputs, const std::string& pieces) {
  std::string message;
  for (const std::string& name : inputs) message += bytes_field(1, name);
  for (const std::string& name : outputs) message += bytes_field(2, name);
  return bytes_field(1, message + bytes_field(3, outputs.at(0) + "_node") + bytes_field(4, type) + pieces);
}

std::string initializer(std::string_view name, int type, const Integers& shape, const std::string& data) {
  return bytes_field(5, integers_field(1, shape, false) + integer_field(2, type) + bytes_field(8, name) + data);
}

std::string floats(std::string_view name, const Integers& shape, const std::vector<float>& values) {
  const std::string_view raw(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
  return initializer(name, kFloat, shape, bytes_field(9, raw));
}

std::string integers(std::string_view name, const Integers& values) {
  return initializer(name, kInt64, {std::ssize(values)}, integers_field(7, values, true));
}

std::string input(std::string_view name, const Integers& shape, int type) {
  std::string extents;
  for (int64_t extent : shape) extents += bytes_field(1, extent < 0 ? bytes_field(2, "n") : integer_field(1, extent));
  const std::string tensor_type = integer_field(1, type) + bytes_field(2, extents);
  return bytes_field(11, bytes_field(1, name) + bytes_field(2, bytes_field(1, tensor_type)));
}

std::string output(std::string_view name) { return bytes_field(12, bytes_field(1, name)); }

std::string model(const std::string& graph, int64_t opset) {
  return integer_field(1, 8) + bytes_field(7, graph) + bytes_field(8, integer_field(2, opset));
}

Graph read(std::string_view file) {
  const std::vector<char> exact(file.begin(), file.end());  // With no slack, a sanitizer sees any read past the end.
  Graph graph = read_model(std::make_shared<const FileBytes>(std::as_bytes(std::span(exact))));
  for (const Node& node : graph.nodes) {
    if (node.value) node.value->end_loan();
  }
  return graph;
}

std::string error_of(std::string_view file, Fault fault) {
  try {
    read(file);
  } catch (const Error& error) {
    EXPECT_EQ(error.fault(), fault) << error.what();
    return error.what();
  }
  ADD_FAILURE() << "the file was read";
  return "";
}

}  // namespace sporeling::onnx_writer
