#include <algorithm>
#include <array>

#include "formats/ms/write/emitter.h"
#include "formats/ms/write/encode.h"
#include "ir/elements.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/movement.h"

namespace sporeling::ms {
namespace {

using Id = Sketch::Id;

Dims to_last() { return {0, 2, 3, 1}; }
Dims to_first() { return {0, 3, 1, 2}; }

bool fits_int32(const Tensor& tensor) {
  return tensor.dtype() == DType::kI64 &&
         std::ranges::all_of(tensor.elements<int64_t>(), [](int64_t x) { return x >= INT32_MIN && x <= INT32_MAX; });
}

}  // namespace

void MsEmitter::emit_node(ValueId value) {
  require_support(elementwise(value) || quantization(value) || movement(value) || indexing(value) || reduction(value) ||
                      layer(value) || control(value),
                  "no operator is written for its ", node(value).op.name(), " step");
}

Id MsEmitter::copy(Id id) { return emit("Cast", {id, integers(Dims{type_id(dtype_of(id))})}); }

Id MsEmitter::cast(Id id, DType to) {
  if (dtype_of(id) == to) return id;
  if (const std::shared_ptr<Constant> constant = sketch_.values[id].constant) {
    return sketch_.add_constant(result_of(Cast{to}, std::array{constant->tensor()}));
  }
  return emit("Cast", {id, integers(Dims{type_id(to)})}, {}, to);
}

Id MsEmitter::plain(ValueId value) {
  if (ids_[value] != Sketch::kNone) return ids_[value];
  if (!node(value).is_constant()) return ids_[value] = transpose(images_[value], to_first());
  const Id id = sketch_.add_constant(node(value).value);
  return ids_[value] =
             dtype_of(id) == DType::kI64 && fits_int32(node(value).value->tensor()) ? cast(id, DType::kI32) : id;
}

Id MsEmitter::last(ValueId value) {
  if (images_[value] != Sketch::kNone) return images_[value];
  const Id id = plain(value);
  if (rank(value) == 0) return id;
  Shape shape = node(value).type.shape;
  while (shape.rank() < 4) shape.insert(0, 1);
  if (const std::shared_ptr<Constant> constant = sketch_.values[id].constant) {
    return images_[value] = sketch_.add_constant(
               result_of(Transpose{to_last()}, std::array{constant->tensor().reshaped(shape)}), constant.get());
  }
  const Id whole = rank(value) == 4 ? id : emit("Unsqueeze", {id}, {{"axis", listed(Dims::iota(4 - rank(value)))}});
  return images_[value] = transpose(whole, to_last());
}

Id MsEmitter::narrow(ValueId value) {
  const Id id = plain(value);
  if (dtype_of(id) != DType::kI64) return cast(id, DType::kI32);
  if (node(value).is_constant()) {
    const Id all = integers(load_all<int64_t>(node(value).value->tensor()));
    return sketch_.add_constant(sketch_.values[all].constant->tensor().reshaped(node(value).type.shape));
  }
  if (node(value).stage == Stage::kData) return cast(id, DType::kI32);
  // A slice's bound may stand for no bound.
  return cast(emit("Maximum", {emit("Minimum", {id, scalar(DType::kI64, INT32_MAX)}), scalar(DType::kI64, INT32_MIN)}),
              DType::kI32);
}

MsEmitter::Alike MsEmitter::alike(ValueId value, size_t first, size_t end, bool may_narrow) {
  const std::vector<ValueId>& all = node(value).operands;
  const std::span<const ValueId> operands = std::span(all).subspan(first, end - first);
  Alike result{.is_last =
                   rank(value) == 4 && std::ranges::any_of(all, [&](ValueId each) { return bool{is_image_[each]}; })};
  for (const ValueId operand : operands) result.ids.push_back(result.is_last ? last(operand) : plain(operand));
  if (may_narrow && std::ranges::all_of(result.ids, [&](Id id) { return dtype_of(id) == DType::kI32; })) return result;
  for (size_t i = 0; i < operands.size(); ++i) result.ids[i] = cast(result.ids[i], node(operands[i]).type.dtype);
  return result;
}

void MsEmitter::define(ValueId value, Id id, bool is_last) {
  (is_last ? images_ : ids_)[value] = id;
  is_image_[value] = is_last;
  TensorType& type = sketch_.values[id].type;
  if (type.form != Form::kUnknown || node(value).type.form != Form::kTensor) return;
  type = {type.dtype, is_last ? node(value).type.shape.permuted(to_last()) : node(value).type.shape};
}

Id MsEmitter::image(ValueId value) {
  require_support(rank(value) == 3 || rank(value) == 4, "only one or two spatial axes can be written, not ",
                  rank(value) - 2);
  const Id id =
      rank(value) == 4 ? last(value) : transpose(emit("Unsqueeze", {plain(value)}, {{"axis", {2}}}), to_last());
  return is_labelled_last(id) ? id : transpose(transpose(id, to_first()), to_last());
}

bool MsEmitter::is_labelled_last(Id id) {
  const auto is_sure = [&](Id each) {
    const Sketch::Value& value = sketch_.values[each];
    return !is_float(value.type.dtype) || value.constant ||
           (!value.name.empty() && value.note.has_channels_last == true) || labelled_last_.contains(each);
  };
  for (const std::vector<Sketch::Node>& nodes = sketch_.bodies[body_].nodes; nodes_labelled_ < nodes.size();) {
    const Sketch::Node& each = nodes[nodes_labelled_++];
    const Dims order =
        each.type == "Transpose" ? Dims(load_all<int64_t>(sketch_.values[each.inputs[1]].constant->tensor())) : Dims();
    const bool relabels = order == to_first() || order == Dims{0, 2, 1} || each.type == "Call";
    if (order == to_last() || (!relabels && std::ranges::all_of(each.inputs, is_sure)))
      labelled_last_.insert(each.outputs.begin(), each.outputs.end());
  }
  return is_sure(id);
}

void MsEmitter::define_image(ValueId value, Id id) {
  rank(value) == 4 ? define(value, id, true)
                   : define(value, emit("Squeeze", {transpose(id, to_first())}, {{"axis", {2}}}));
}

}  // namespace sporeling::ms
