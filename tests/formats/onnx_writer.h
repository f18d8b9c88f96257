#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "ir/graph.h"

// Writes ONNX files, and reads them back. Each piece is an encoded field, and pieces are joined with `+`.

namespace sporeling::onnx_writer {

using Names = std::vector<std::string>;
using Integers = std::vector<int64_t>;

enum ElementType { kFloat = 1, kInt8 = 3, kInt64 = 7, kString = 8, kFloat16 = 10, kDouble = 11, kUint64 = 13 };

std::string bytes_field(uint32_t number, std::string_view bytes);
std::string integer_field(uint32_t number, int64_t value);
std::string integers_field(uint32_t number, const Integers& values, bool packed);
std::string floats_field(uint32_t number, const std::vector<float>& values, bool packed);
std::string doubles_field(uint32_t number, const std::vector<double>& values, bool packed);

// Pieces of a node.
std::string integer_attribute(std::string_view name, int64_t value);
std::string float_attribute(std::string_view name, float value);
std::string text_attribute(std::string_view name, std::string_view value);
std::string integers_attribute(std::string_view name, const Integers& values, bool packed = false);
std::string domain(std::string_view name);

// Pieces of a graph. A node is named after its first output, with "_node" added. A negative extent is a symbol.
std::string node(std::string_view type, const Names& inputs, const Names& outputs, const std::string& pieces = "");
std::string initializer(std::string_view name, int type, const Integers& shape, const std::string& data);
std::string floats(std::string_view name, const Integers& shape, const std::vector<float>& values);
std::string integers(std::string_view name, const Integers& values);
std::string input(std::string_view name, const Integers& shape, int type = kFloat);
std::string output(std::string_view name);

std::string model(const std::string& graph, int64_t opset = 17);

/// The result has no loans, so it outlives `file`.
Graph read(std::string_view file);

/// The message of the error that reading gives. Fails the test if there is none, or one of another kind.
std::string error_of(std::string_view file, Fault fault);

}  // namespace sporeling::onnx_writer
