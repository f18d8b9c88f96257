#pragma once

#include <map>
#include <unordered_set>

#include "formats/writing/emitter.h"
#include "ir/ops/control.h"

namespace sporeling::ms {

/// Turns primitives into the operators of .ms, as upstream's runtime can run them.
///
/// Its images have their channels last, so a value of four axes may exist in that order too, and is transposed only
/// when a node needs the other. It counts in int32, so an int64 value that is sure to fit, as an extent is, is written
/// so.
class MsEmitter : public Emitter {
 public:
  MsEmitter(const Graph& graph, Sketch& sketch)
      : Emitter(graph, sketch), images_(graph.nodes.size(), Sketch::kNone), is_image_(graph.nodes.size()) {}

 private:
  // In forms.cc.
  void emit_node(ValueId value) override;
  Id exact(ValueId value) override { return cast(plain(value), node(value).type.dtype); }
  Id copy(Id id) override;
  /// In the graph's order of axes, and perhaps narrowed.
  Id plain(ValueId value);
  /// With four axes and its channels last. One of fewer axes gets leading ones first, and a single element stays as it
  /// is.
  Id last(ValueId value);
  /// As int32, saturated.
  Id narrow(ValueId value);
  /// The operands from `first` on, short of `end`, in one type and in the order of axes that suits them.
  struct Alike {
    std::vector<Id> ids;
    bool is_last = false;
  };
  Alike alike(ValueId value, size_t first, size_t end, bool may_narrow = true);
  void define(ValueId value, Id id, bool is_last = false);
  /// For layers, whose inputs may have one spatial axis or two.
  Id image(ValueId value);
  /// Upstream hands a label of the layout from node to node, turns it at some transposes, and has its layers insist on
  /// it.
  bool is_labelled_last(Id id);
  void define_image(ValueId value, Id id);
  Id cast(Id id, DType to);
  Id transpose(Id id, const Dims& order) {
    return order == Dims::iota(order.rank()) ? id : emit("Transpose", {id, integers(order)});
  }
  Id integers(std::span<const int64_t> values) { return list(DType::kI32, values); }
  static int last_axis(int64_t axis) { return axis == 0 ? 0 : axis == 1 ? 3 : static_cast<int>(axis) - 1; }

  // Each of these says whether the node is of its kind.
  bool elementwise(ValueId value);
  bool quantization(ValueId value);
  bool movement(ValueId value);
  bool indexing(ValueId value);
  bool reduction(ValueId value);
  bool layer(ValueId value);
  bool control(ValueId value);

  // In elementwise.cc.
  Id unary(Id x, const UnaryFunction& function);
  Id clamp(Id x, float low, float high);
  void binary(ValueId value, BinaryKind kind);
  void selection(ValueId value);
  /// Takes in a ReLU that follows, and moves `value` on.
  void take_activation(ValueId& value, Options& options) const;

  // In quantization.cc.
  /// A constant that stays quantized if it is so, and its scales lie along `axis`, which the node's type decides.
  Id weights(const std::shared_ptr<Constant>& constant, int axis, const Constant* source = nullptr);
  /// The same for any value.
  Id weights(ValueId value, int axis);

  // In movement.cc.
  void transposition(ValueId value, const Dims& order);
  void slice(ValueId value);
  void pad(ValueId value);

  // In layers.cc.
  Options window_options(ValueId x, Window window, std::string_view strides, std::string_view pads) const;
  void convolution(ValueId value);
  void transposed_convolution(ValueId value);
  void pool(ValueId value);
  void product(ValueId value);
  void normalization(ValueId value);
  void resize(ValueId value);
  void recurrence(ValueId value);

  // In control.cc.
  Id closure(size_t body, std::span<const Id> arguments);
  std::vector<Id> call(Id callee, std::span<const TensorType> types, bool is_tail);
  std::vector<Id> add_parameters(std::span<const Id> like);
  void branch(ValueId value, const If& choice);
  void loop(ValueId value, const Loop& loop);

  /// Bytes under their scale. Any other node would take them for real numbers, and so reads a copy that has none.
  std::unordered_map<Id, Id> scaled_;
  std::map<std::pair<const Constant*, int>, Id> weights_;
  std::unordered_set<Id> labelled_last_;
  size_t nodes_labelled_ = 0;
  std::vector<Id> images_;
  std::vector<bool> is_image_;  ///< Whether it was computed with its channels last.
};

}  // namespace sporeling::ms
