#pragma once

#include <initializer_list>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "formats/onnx/model_file.h"
#include "ir/composer.h"

namespace sporeling {
class Nest;
class Storage;
}  // namespace sporeling

namespace sporeling::onnx {

class Scope;

/// One node, as its operator's function sees it.
class Call : public Composer {
 public:
  struct Setting {
    Storage& storage;
    Scope* scope;  ///< Null once the node has been deferred.
    int64_t opset;
  };
  /// `inputs` has `kNoValue` for those that are left out, and may have one more than the node: the nonce.
  Call(Builder& builder, const Setting& setting, const FileNode& node, std::vector<ValueId> inputs)
      : Composer(builder),
        setting_(setting),
        node_(node),
        inputs_(std::move(inputs)),
        outputs_(node.outputs.size(), kNoValue) {}

  /// Of the node's own domain.
  int64_t opset() const { return setting_.opset; }
  const FileNode& node() const { return node_; }
  const Attributes& attributes() const { return node_.attributes; }

  bool has_input(size_t index) const { return index < node_.inputs.size() && inputs_[index] != kNoValue; }
  /// Fails if it is left out.
  ValueId input(size_t index) const;
  ValueId optional_input(size_t index) const { return has_input(index) ? inputs_[index] : kNoValue; }
  /// Fails unless it has that many axes.
  ValueId input(size_t index, int rank) const;
  /// From input `first` on. Without that argument there must be at least one.
  std::vector<ValueId> all_inputs() const;
  std::vector<ValueId> inputs_from(size_t first) const;
  /// Of a random operator: a list of integers that differs for every node, iteration and run.
  ValueId nonce() const { return inputs_.back(); }

  /// The attribute `name`, as a constant.
  ValueId tensor_attribute(std::string_view name) const;
  ValueId sparse_attribute(std::string_view name) const;
  /// A list of strings, likewise.
  ValueId strings_attribute(std::string_view name) const;
  ValueId strings(std::span<const std::string_view> texts) const;
  /// The attribute "axis", counted from zero for `rank` axes.
  int axis(int64_t fallback, int rank) const;

  /// Many lists of integers began as the attribute `name`, and became input `index` in a later operator set.
  bool has_list(std::string_view name, size_t index) const { return attributes().has(name) || has_input(index); }
  /// In either form, as int64.
  ValueId integer_list(std::string_view name, size_t index) const;
  /// The `known` list "axes" in either form, and none if it is left out. Negative ones stay so.
  Dims given_axes(size_t index) const;

  /// Reads the graph `attribute` into `nest`, and returns its outputs. `iteration` is that of the loop whose body it
  /// is.
  std::vector<ValueId> read_graph(std::string_view attribute, Nest& nest, std::span<const ValueId> inputs = {},
                                  ValueId iteration = kNoValue) const;

  /// Does nothing if the node has no such output.
  void set_output(size_t index, ValueId value);
  /// Returns the first.
  ValueId set_outputs(std::span<const ValueId> values);
  ValueId output(size_t index) const { return outputs_[index]; }

  /// Runs `read` with the inputs that are 16-bit floats widened, and narrows its float32 results to match.
  ValueId read_in_float32(ValueId (*read)(Call&));

 private:
  Setting setting_;
  const FileNode& node_;
  std::vector<ValueId> inputs_;
  std::vector<ValueId> outputs_;
};

/// For a composition whose constants or sums would suffer in 16 bits.
template <ValueId (*kRead)(Call&)>
ValueId in_float32(Call& call) {
  return call.read_in_float32(kRead);
}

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
