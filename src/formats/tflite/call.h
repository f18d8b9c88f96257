#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/error.h"
#include "formats/image_composer.h"
#include "formats/options.h"
#include "formats/tflite/tensors.h"

namespace sporeling::tflite {

class Scope;

/// A node, with nothing left in the file.
struct FileNode {
  Options options;
  std::vector<std::optional<TensorInfo>> inputs;  ///< None for one that is left out.
  /// The node's own, and then each input that is a variable, which it may set to the next value.
  std::vector<TensorInfo> outputs;
};

/// One node, as its operator's function sees it.
class Call : public ImageComposer {
 public:
  using Read = ValueId (*)(Call&);

  /// `inputs` has a value for each of the node's that is not left out. `scope` is null once the node has been deferred.
  Call(Builder& builder, Scope* scope, const FileNode& node, std::span<const ValueId> inputs);

  Scope& scope() const { return *scope_; }
  const Options& options() const { return node_.options; }

  size_t input_count() const { return inputs_.size(); }
  bool has_input(size_t index) const { return index < inputs_.size() && inputs_[index] != kNoValue; }
  /// All of these fail if it is left out.
  ValueId input(size_t index) const;
  ValueId input(size_t index, int rank) const;
  /// Of integers, as int64.
  ValueId indices(size_t index) const;
  /// As real numbers, if it has scales.
  ValueId real_input(size_t index) const;
  const TensorInfo& input_info(size_t index) const;
  std::vector<ValueId> inputs_from(size_t first) const;

  size_t output_count() const { return outputs_.size(); }
  const TensorInfo& output_info(size_t index = 0) const;
  void set_output(size_t index, ValueId value);
  /// Returns the first.
  ValueId set_outputs(std::span<const ValueId> values);
  /// Gives the variable that is input `index` its next value.
  void update(size_t index, ValueId value);

  /// Runs `read`, which returns the first output if there is one, and gives them all in their declared types.
  std::vector<ValueId> results_of(Read read);
  /// Runs `read` on real numbers, and quantizes the outputs that need it.
  ValueId read_as_reals(Read read);
  /// The same, unless all the quantized inputs and outputs have one scale and zero point.
  ValueId read_as_stored(Read read);
  /// Runs an elementwise `read` with the channels first, if that is how an input was computed.
  ValueId read_in_any_order(Read read);

  /// With the option "activation".
  ValueId activated(ValueId x) const;

 private:
  Scope* scope_;
  const FileNode& node_;
  std::vector<ValueId> inputs_;
  std::vector<ValueId> outputs_;
};

template <Call::Read kRead>
ValueId as_reals(Call& call) {
  return call.read_as_reals(kRead);
}

/// For an operator that only moves or chooses elements.
template <Call::Read kRead>
ValueId as_stored(Call& call) {
  return call.read_as_stored(kRead);
}

template <Call::Read kRead>
ValueId in_any_order(Call& call) {
  return call.read_in_any_order(kRead);
}

/// The function that a value of ActivationFunctionType names, or none.
std::optional<UnaryFunction> activation_of(int64_t code);

}  // namespace sporeling::tflite
