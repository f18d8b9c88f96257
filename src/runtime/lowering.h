#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/text.h"
#include "ir/graph.h"
#include "kernels/kernels.h"
#include "runtime/plan.h"
#include "runtime/weights.h"

namespace sporeling {

/// A step's name, and what it needs.
struct StepNeeds {
  std::string kernel;
  std::vector<Address> touched;  ///< Every buffer that it reads or writes. Empty addresses are ignored.
  double flops = 0;
  int64_t scratch_floats = 0;
  bool calls_observer = false;
  /// An operand with the strides of `result`, each element of which the step reads just before it writes the same one
  /// of that. If nothing needs it afterwards, the two share their memory.
  Address consumed;
  Address result;
  Place place = Place::kCpu;
};

struct PackedWeights {
  Address address;
  Packing packing;
};

/// A plan under construction, for a graph with static shapes. The functions in lower/ turn nodes into steps with it.
class Lowering {
 public:
  Lowering(const Graph& graph, const Weights& weights, const kernels::Kernels& kernels);
  Lowering(const Lowering&) = delete;
  Lowering& operator=(const Lowering&) = delete;
  virtual ~Lowering() = default;

  const Graph& graph() const { return graph_; }
  const Node& operator[](ValueId value) const { return graph_[value]; }
  const Shape& shape(ValueId value) const { return graph_[value].type.shape; }
  const kernels::Kernels& kernels() const { return kernels_; }
  double flops(ValueId value) const;
  /// The elements of every operand but the first, which must be constants.
  std::vector<Tensor> later_operands(const Node& node) const;

  /// Makes `value` the node that steps are attributed to. Returns false if it needs no lowering.
  bool begin(ValueId value);
  /// Returns the node of the file that they were attributed to before.
  OriginId attribute_to(OriginId origin) { return std::exchange(origin_, origin); }

  /// Whether `value` is a constant, or the steps so far compute it.
  bool is_ready(ValueId value) const {
    return views_[value] || postponed_[value] != nullptr || graph_[value].is_constant();
  }
  /// The node that is `value`'s only use, or `kNoValue`.
  ValueId sole_user(ValueId value) const { return uses_[value] == 1 ? last_user_[value] : kNoValue; }
  bool is_output(ValueId value) const { return output_index_[value] >= 0; }
  /// Says that a step computes `value` on the way to another, and keeps it nowhere.
  void absorb(ValueId value) { is_absorbed_[value] = true; }

  /// Counts `value` as ready, but has `lower` compute it only if something asks where it lies.
  void postpone(ValueId value, void (*lower)(Lowering&, ValueId)) { postponed_[value] = lower; }

  /// Where a ready value lies.
  View view(ValueId value);
  /// Says where `value` lies.
  void define(ValueId value, const View& view) { views_[value] = view; }

  /// The collapsed view, of a copy if need be.
  View read(const View& view, const Layout& layout);
  View read(ValueId value, const Layout& layout) { return read(view(value), layout); }
  /// Defines `value` in memory of that layout, and gives the collapsed view. Where it can, that memory is the caller's
  /// output or a part of a later concatenation, which saves a copy.
  View write(ValueId value, const Layout& layout);
  /// Whether some operand of this concatenation has been offered a place in it.
  bool has_place(ValueId concat) const { return places_[concat].has_value(); }
  /// The memory for `value`, not collapsed. The first call for a value decides.
  View place(ValueId value, const Layout& layout, int depth = 0);

  virtual View allocate(const TensorType& type, const Dims& order);
  /// A constant that the plan keeps.
  virtual View hold(const Tensor& tensor);
  /// The packed form of `weights`: made ahead for a constant, and otherwise by a step.
  PackedWeights packed(ValueId weights, const Packing& packing);

  void emit(StepNeeds needs, std::function<void(const Frame&)> run);
  virtual void copy(const View& from, const View& to);

  /// Delivers the outputs, and plans the arena.
  Plan finish() &&;

 protected:
  /// For memory that is not the caller's: no input is ready, and no output has a place.
  struct WithoutPorts {};
  Lowering(const Graph& graph, const Weights& weights, const kernels::Kernels& kernels, WithoutPorts);

  Address add_buffer(const Buffer& buffer);
  std::span<Buffer> buffers() { return plan_.buffers; }

 private:
  View output_view(size_t index) const;
  std::optional<View> suggest_place(ValueId value, const Layout& layout, int depth);

  /// A value's part in the last concatenation that it joins.
  struct Slot {
    ValueId concat = kNoValue;
    int64_t first = 0;
  };

  const Graph& graph_;
  const Weights& weights_;
  const kernels::Kernels& kernels_;
  Plan plan_;
  OriginId origin_ = kNoOrigin;
  std::vector<int> uses_;
  std::vector<ValueId> last_user_;
  std::vector<int> output_index_;
  std::vector<Slot> slots_;
  std::vector<bool> is_absorbed_;
  std::vector<void (*)(Lowering&, ValueId)> postponed_;
  std::vector<std::optional<View>> views_;
  std::vector<std::optional<View>> places_;
  std::unordered_map<ValueId, PackedWeights> packed_;  ///< The latest form that a step has made.
};

}  // namespace sporeling
