#pragma once

#include <cstdint>
#include <string>
#include <vector>

// Small ONNX files. An extent of -1 is dynamic.

namespace sporeling::test {

using Extents = std::vector<int64_t>;
using Floats = std::vector<float>;

/// Writes an ONNX model whose tensors are all float32.
class OnnxWriter {
 public:
  OnnxWriter& input(const std::string& name, const Extents& shape);
  OnnxWriter& output(const std::string& name, const Extents& shape);
  OnnxWriter& weight(const std::string& name, const Extents& shape, const Floats& values);
  /// Its elements are the whole of another file.
  OnnxWriter& external_weight(const std::string& name, const Extents& shape, const std::string& location);
  OnnxWriter& node(const std::string& name, const std::string& type, const std::vector<std::string>& inputs,
                   const std::string& output);

  /// In the domain "test", with the attributes factor = 2.5, axes = (1, -2) and note = "é".
  OnnxWriter& custom_node(const std::string& name, const std::string& type, const std::vector<std::string>& inputs,
                          const std::vector<std::string>& outputs);
  /// Adds the value to itself for as many iterations as `count` says, or with "" for ever.
  OnnxWriter& doubling_loop(const std::string& count, const std::string& input, const std::string& output);
  OnnxWriter& integer(const std::string& name, int64_t value);

  std::string bytes() const;

 private:
  std::string graph_;
};

/// y = relu(x w + b) for x of [rows, 3], through the nodes "project", "shift" and "rectify":
///
///         | 1  -1 |
///     w = | 2   0 |    b = (0.5, -1)
///         | 0   3 |
std::string dense_model(int64_t rows = 1);

/// sum = a + b and difference = a - b, each of [length], from the nodes "add" and "subtract".
std::string sum_and_difference_model(int64_t length = 4);

/// y = x w for square matrices, where w moves each column one to the right. It is enough work for several threads.
inline constexpr int64_t kRotationSize = 192;
std::string rotation_model();
Floats rotation_input(float first);
Floats rotation_output(float first);

/// y = x w w for x of [rows, kRotationSize], where w is `factor` times the identity. It keeps x w in its workspace.
std::string chain_model(int64_t rows, float factor = 2);
/// Whole numbers, times `factor`.
Floats chain_values(int64_t rows, float factor = 1);

}  // namespace sporeling::test
