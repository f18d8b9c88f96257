#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/error.h"
#include "formats/image_composer.h"
#include "formats/ms/model.h"

namespace sporeling::ms {

/// A node and its tensors, with nothing left in the file.
struct DescribedNode {
  const Operator* op = nullptr;
  Options options;
  Dialect dialect;
  std::vector<std::optional<TensorInfo>> inputs;  ///< None for one that is left out.
  std::vector<TensorInfo> outputs;
};

/// One node, as its operator's function sees it: quantized tensors and 16-bit floats are float32, unless its trait says
/// otherwise.
class Call : public ImageComposer {
 public:
  /// `inputs` has a value for each of the node's that is not left out.
  static std::vector<ValueId> results_of(Builder& builder, const DescribedNode& node, std::span<const ValueId> inputs);

  const DescribedNode& node() const { return node_; }
  const Options& options() const { return node_.options; }
  const Dialect& dialect() const { return node_.dialect; }

  size_t input_count() const { return inputs_.size(); }
  bool has_input(size_t index) const { return index < inputs_.size() && inputs_[index] != kNoValue; }
  /// All of these fail if it is left out.
  const TensorInfo& input_info(size_t index) const;
  ValueId input(size_t index) const;
  ValueId input(size_t index, int rank) const;
  /// As int64.
  ValueId indices(size_t index) const { return cast(input(index), DType::kI64); }
  ValueId index_list(size_t index) const { return flat(indices(index)); }
  /// The input, or else the option, as an int64 list.
  ValueId index_list(size_t index, std::string_view option) const;
  std::vector<ValueId> inputs_from(size_t first) const;
  /// An option that is an axis of so many.
  int axis(int rank, std::string_view name = "axis") const { return checked_axis(options().integer(name), rank); }

  size_t output_count() const { return outputs_.size(); }
  const TensorInfo& output_info(size_t index = 0) const;
  /// Does nothing if the node has no such output.
  void set_output(size_t index, ValueId value);
  /// Returns the first.
  ValueId set_outputs(std::span<const ValueId> values);
  /// Positions or extents, in the type that the format gives them.
  ValueId as_indices(ValueId x) const { return dialect().has_exact_types ? x : cast(x, DType::kI32); }

  /// Between the node's own order of axes and the primitives'.
  ValueId image(ValueId x) const { return dialect().has_channels_last ? channels_first(x) : x; }
  ValueId from_image(ValueId x) const { return dialect().has_channels_last ? channels_last(x) : x; }
  /// A list with an entry for each channel, or one, shaped to broadcast against x.
  ValueId by_channel(ValueId list, ValueId x) const;
  /// `function(operands)`, which is elementwise, with the channels first if that is how an operand was computed.
  template <typename Function>
  ValueId in_any_order(std::vector<ValueId> operands, const Function& function) const {
    return put_channels_first(operands) ? channels_last(function(operands)) : function(operands);
  }

  /// With the option "activation_type".
  ValueId activated(ValueId x) const;

 private:
  Call(Builder& builder, const DescribedNode& node, std::span<const ValueId> inputs);
  bool keeps_elements() const;

  const DescribedNode& node_;
  std::vector<ValueId> inputs_;
  std::vector<ValueId> outputs_;
};

}  // namespace sporeling::ms
