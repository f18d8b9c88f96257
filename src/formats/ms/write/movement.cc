#include "ir/ops/movement.h"

#include <algorithm>
#include <array>

#include "formats/ms/operator_table.h"
#include "formats/ms/write/emitter.h"
#include "ir/ops/gather.h"
#include "ir/ops/ordering.h"
#include "ir/ops/reductions.h"
#include "ir/ops/shapes.h"
#include "passes/term.h"

namespace sporeling::ms {

using Id = Sketch::Id;

bool MsEmitter::movement(ValueId value) {
  const Op& op = node(value).op;
  const std::vector<ValueId>& in = node(value).operands;
  if (const auto* transpose = op.as<Transpose>()) {
    transposition(value, transpose->order);
  } else if (op.as<Slice>() != nullptr) {
    slice(value);
  } else if (op.as<Pad>() != nullptr) {
    pad(value);
  } else if (op.as<Broadcast>() != nullptr) {
    define(value, emit("BroadcastTo", {plain(in[0]), narrow(in[1])}));
  } else if (const auto* concat = op.as<Concat>()) {
    const auto [parts, is_last] = alike(value, 0, in.size());
    define(value,
           parts.size() == 1 ? parts[0]
                             : emit("Concat", parts, {{"axis", one(is_last ? last_axis(concat->axis) : concat->axis)}}),
           is_last);
  } else if (op.as<ShapeOf>() != nullptr) {
    const bool is_last = is_image_[in[0]];
    const Id shape = emit("Shape", {is_last ? last(in[0]) : plain(in[0])}, {}, DType::kI32);
    define(value, is_last ? emit("Gather", {shape, integers(Dims{0, 3, 1, 2}), integers(Dims{0})}) : shape);
  } else if (op.as<Reshape>() != nullptr) {
    define(value, emit("Reshape", {plain(in[0]), narrow(in[1])}));
  } else if (const auto* squeeze = op.as<Squeeze>()) {
    define(value, emit("Squeeze", {plain(in[0])}, {{"axis", listed(squeeze->axes)}}));
  } else if (const auto* unsqueeze = op.as<Unsqueeze>()) {
    define(value, emit("Unsqueeze", {plain(in[0])}, {{"axis", listed(unsqueeze->axes)}}));
  } else if (op.as<Range>() != nullptr) {
    define(value, emit("Range", alike(value, 0, 3).ids));
  } else {
    return false;
  }
  return true;
}

void MsEmitter::transposition(ValueId value, const Dims& order) {
  const ValueId x = node(value).operands[0];
  if (is_image_[x]) return define(value, transpose(last(x), Dims{0, 3, 1, 2}.permuted(order)));
  if (order != Dims{0, 3, 1, 2}) return define(value, transpose(plain(x), order));
  // Its input has its channels last, whatever its own format says.
  sketch_.values[plain(x)].note.has_channels_last = true;
  define(value, plain(x), true);
}

void MsEmitter::slice(ValueId value) {
  const std::vector<ValueId>& in = node(value).operands;
  const bool is_last = is_image_[in[0]];
  const Id x = is_last ? last(in[0]) : plain(in[0]);
  Dims axes = node(value).op.as<Slice>()->axes;
  for (int64_t& axis : axes) axis = is_last ? last_axis(axis) : axis;
  if (patterns_.is_reversal(value)) return define(value, emit("ReverseV2", {x}, {{"axis", listed(axes)}}), is_last);
  define(value, emit("StridedSlice", {x, narrow(in[1]), narrow(in[2]), integers(axes), narrow(in[3])}), is_last);
}

void MsEmitter::pad(ValueId value) {
  const std::vector<ValueId>& in = node(value).operands;
  const Pad::Mode mode = node(value).op.as<Pad>()->mode;
  const bool is_last = is_image_[in[0]];
  const int count = rank(value);
  std::vector<int64_t> places;
  for (const int64_t axis : is_last ? Dims{0, 2, 3, 1} : Dims::iota(count))
    places.insert(places.end(), {axis, count + axis});
  Id x = is_last ? last(in[0]) : plain(in[0]);
  Id amounts = emit("Gather", {narrow(in[1]), integers(places), integers(Dims{0})});
  if (node(in[1]).is_constant()) {
    const std::vector<int64_t> given = patterns_.integers(in[1]).value_or(places);
    std::array<Dims, 2> bounds;
    for (size_t i = 0; i < places.size(); ++i) {
      const int64_t amount = given[places[i]];
      bounds[i % 2].push_back(i % 2 == 0 ? std::max<int64_t>(-amount, 0) : amount < 0 ? amount : INT32_MAX);
      places[i] = std::max<int64_t>(amount, 0);
    }
    if (std::ranges::any_of(given, [](int64_t amount) { return amount < 0; })) {
      x = emit("StridedSlice", {x, integers(bounds[0]), integers(bounds[1]), integers(Dims::filled(count, 1))});
    }
    amounts = integers(places);
  }
  const std::optional<double> fill = Term(graph_, in[2]).number();
  const bool fits = fill && static_cast<float>(*fill) == *fill;
  define(value,
         emit("PadFusion", {x, amounts, fits ? Sketch::kNone : exact(in[2])},
              {{"padding_mode", one(mode == Pad::Mode::kReflect)}, {"constant_value", {fits ? *fill : 0}}}),
         is_last);
}

bool MsEmitter::indexing(ValueId value) {
  const Op& op = node(value).op;
  const std::vector<ValueId>& in = node(value).operands;
  const auto* parts = op.as<GatherParts>();
  const auto* scatter = op.as<Scatter>();
  const auto* sort = op.as<Sort>();
  if (const auto* gather = op.as<Gather>()) {
    define(value, emit("Gather", {is_float(node(value).type.dtype) ? weights(in[0], gather->axis) : plain(in[0]),
                                  narrow(in[1]), integers(Dims{gather->axis})}));
  } else if (const auto* elements = op.as<GatherElements>()) {
    define(value, emit("GatherD", {plain(in[0]), scalar(DType::kI32, elements->axis), narrow(in[1])}));
  } else if (parts != nullptr && parts->shared == 0) {
    define(value, emit("GatherNd", {plain(in[0]), narrow(in[1])}));
  } else if (scatter != nullptr && scatter->merge.value_or(ReduceKind::kSum) == ReduceKind::kSum) {
    define(value,
           emit(scatter->merge ? "TensorScatterAdd" : "ScatterNdUpdate", {exact(in[0]), narrow(in[1]), exact(in[2])}));
  } else if (sort != nullptr && node(in[0]).type.shape.back() == 1 &&
             (sort->descending || is_float(node(in[0]).type.dtype))) {
    const Id x = emit("Squeeze", {plain(in[0])}, {{"axis", one(rank(value))}});
    define(value, emit_many("TopKFusion", {sort->descending ? x : emit("Neg", {x}), narrow(in[1])},
                            {{"axis", {-1}}, {"largest", {1}}}, std::array{dtype_of(x), DType::kI32})[1]);
  } else {
    return false;
  }
  return true;
}

bool MsEmitter::reduction(ValueId value) {
  constexpr std::array kModes = {Reduction::kSum, Reduction::kMean, Reduction::kProduct, Reduction::kMin,
                                 Reduction::kMax};
  const Op& op = node(value).op;
  const auto* extreme = op.as<ArgExtreme>();
  const auto* sum = op.as<RunningSum>();
  if (const auto* reduce = op.as<Reduce>()) {
    const auto [in, is_last] = alike(value, 0, 1, node(value).stage != Stage::kData);
    Dims axes = reduce->axes;
    for (int64_t& axis : axes) axis = is_last ? last_axis(axis) : axis;
    std::ranges::sort(axes);
    const Id x = dtype_of(in[0]) == DType::kBool ? cast(in[0], DType::kI32) : in[0];
    const Id y = emit("ReduceFusion", {x, integers(axes)},
                      {{"keep_dims", {1}}, {"mode", one(kModes[static_cast<size_t>(reduce->kind)])}});
    define(value, cast(y, dtype_of(in[0])), is_last);
  } else if (extreme != nullptr && !extreme->last_of_ties) {
    const Options options = {{"axis", one(extreme->axis)}, {"top_k", {1}}, {"keep_dims", {1}}};
    define(value, emit(extreme->largest ? "ArgMaxFusion" : "ArgMinFusion", {plain(node(value).operands[0])}, options,
                       DType::kI32));
  } else if (sum != nullptr && !sum->multiplies) {
    define(value, emit("CumSum", {exact(node(value).operands[0]), integers(Dims{sum->axis})},
                       {{"exclusive", one(sum->exclusive)}, {"reverse", one(sum->reverse)}}));
  } else if (const auto* softmax = op.as<Softmax>()) {
    define(value, emit(softmax->logarithm ? "LogSoftmax" : "Softmax", {plain(node(value).operands[0])},
                       {{"axis", one(softmax->axis)}}));
  } else {
    return false;
  }
  return true;
}

}  // namespace sporeling::ms
