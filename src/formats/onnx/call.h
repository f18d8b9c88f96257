#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "formats/composer.h"
#include "formats/onnx/model_file.h"

namespace sporeling::onnx {

/// One node, as its operator's function sees it.
class Call : public Composer {
 public:
  /// `inputs` has `kNoValue` for those that are left out.
  Call(Builder& builder, const std::shared_ptr<const FileBytes>& file, int64_t opset, const FileNode& node,
       std::span<const ValueId> inputs)
      : Composer(builder),
        file_(file),
        opset_(opset),
        node_(node),
        inputs_(inputs),
        outputs_(node.outputs.size(), kNoValue) {}

  int64_t opset() const { return opset_; }
  const FileNode& node() const { return node_; }
  const Attributes& attributes() const { return node_.attributes; }

  bool has_input(size_t index) const { return index < inputs_.size() && inputs_[index] != kNoValue; }
  /// Fails if it is left out.
  ValueId input(size_t index) const;
  /// Of an operator that takes one or more.
  std::vector<ValueId> all_inputs() const;

  /// The attribute `name`, as a constant.
  ValueId tensor_attribute(std::string_view name) const;

  /// Many lists of integers began as the attribute `name`, and became input `index` in a later operator set.
  bool has_list(std::string_view name, size_t index) const { return attributes().has(name) || has_input(index); }
  /// In either form, as int64.
  ValueId integer_list(std::string_view name, size_t index) const;
  /// The list "axes" in either form, which must be constant, and none if it is left out. Negative ones stay so.
  Dims given_axes(size_t index) const;

  /// Does nothing if the node has no such output.
  void set_output(size_t index, ValueId value);
  ValueId output(size_t index) const { return outputs_[index]; }

 private:
  const std::shared_ptr<const FileBytes>& file_;
  int64_t opset_;
  const FileNode& node_;
  std::span<const ValueId> inputs_;
  std::vector<ValueId> outputs_;
};

/// Counts a negative axis from the end. Fails if it is out of range.
int checked_axis(int64_t axis, int rank);
/// The same for each. Fails if one is repeated.
Dims checked_axes(const Dims& axes, int rank);

/// What the string attribute `name` stands for. The first choice is the default.
template <typename T>
T choose(const Attributes& attributes, std::string_view name,
         std::initializer_list<std::pair<std::string_view, T>> choices) {
  const std::string_view text = attributes.text(name, choices.begin()->first);
  for (const auto& [spelling, value] : choices) {
    if (spelling == text) return value;
  }
  fail(Fault::kUnsupported, "the ", name, " '", text, "' is not supported");
}

}  // namespace sporeling::onnx
