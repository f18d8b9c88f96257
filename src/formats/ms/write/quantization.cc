#include "ir/ops/quantization.h"

#include <algorithm>

#include "formats/ms/write/emitter.h"
#include "formats/ms/write/encode.h"
#include "ir/lineage.h"
#include "ir/quantized_constant.h"

namespace sporeling::ms {

using Id = Sketch::Id;

bool MsEmitter::quantization(ValueId value) {
  const Node& each = node(value);
  if (const auto* rounding = each.op.as<RoundToBytes>()) {
    const Options by_row = {
        {"symmetric", {1}}, {"activation_channel", {1}}, {"prefer_axes", listed(Dims::iota(rank(value) - 1))}};
    define(value, emit("DynamicQuant", {plain(each.operands[0])}, rounding->by_row ? by_row : Options(), DType::kI8));
    return true;
  }
  const auto* quantize = each.op.as<Quantize>();
  const auto* dequantize = each.op.as<Dequantize>();
  if (quantize != nullptr ? !quantize->rounds_away : dequantize == nullptr || dequantize->block > 1) return false;
  const std::optional<Patterns::PlainScale> plain = Patterns::plain_scale(graph_, each);
  const auto convert = [&](Id id, DType to) {
    return emit("QuantDTypeCast", {id}, {{"src_t", one(type_id(dtype_of(id)))}, {"dst_t", one(type_id(to))}}, to);
  };
  const auto [in, is_last] = alike(value, 0, plain ? 1 : 3);
  if (quantize != nullptr) {
    if (!plain) return false;
    const Id bytes = convert(in[0], each.type.dtype);
    sketch_.values[bytes].note = {{plain->scale}, {plain->zero_point}};
    define(value, bytes, is_last);
    if (std::ranges::count(graph_.outputs, value, &Port::value) > 0) return true;
    const Id bare = copy(bytes);
    scaled_[bare] = bytes;
    define(value, bare, is_last);
    return true;
  }
  const Id bytes = scaled_.contains(in[0]) ? scaled_[in[0]] : in[0];
  if (const PortNote& note = sketch_.values[bytes].note;
      plain && note.scales == std::vector{plain->scale} && note.zero_points == std::vector{plain->zero_point}) {
    define(value, convert(bytes, DType::kF32), is_last);
    return true;
  }
  const std::vector<Id> all = alike(value, 0, 3).ids;
  const DType dtype = each.type.dtype;
  define(value, emit("MulFusion", {emit("SubFusion", {cast(all[0], dtype), cast(all[2], dtype)}), all[1]}), is_last);
  return true;
}

Id MsEmitter::weights(const std::shared_ptr<Constant>& constant, int axis, const Constant* source) {
  const QuantizedForm* form = constant->quantized();
  const bool suits = form != nullptr && form->bits <= 16 && constant->type().dtype == DType::kF32 &&
                     (form->scales.count() == 1 ||
                      (scaled_axes(*form) == Dims{axis} && form->scales.count() == constant->type().shape[axis]));
  if (!suits) return sketch_.add_constant(constant, source);
  const auto [entry, is_new] = weights_.try_emplace({constant.get(), axis}, std::ssize(sketch_.values));
  if (is_new) {
    sketch_.values.push_back({.type = constant->type(),
                              .constant = constant,
                              .name = std::string(weight_name(source != nullptr ? *source : *constant)),
                              .stays_quantized = true});
  }
  return entry->second;
}

Id MsEmitter::weights(ValueId value, int axis) {
  return node(value).is_constant() && node(value).type.dtype == DType::kF32 ? weights(node(value).value, axis)
                                                                            : exact(value);
}

}  // namespace sporeling::ms
