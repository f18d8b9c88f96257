#include <algorithm>
#include <array>

#include "formats/onnx/write/emitter.h"
#include "ir/ops/movement.h"
#include "ir/ops/overlap.h"
#include "ir/ops/products.h"
#include "ir/ops/recur.h"
#include "ir/ops/reductions.h"
#include "ir/ops/resize.h"
#include "ir/ops/spatial.h"
#include "ir/quantized_constant.h"

namespace sporeling::onnx {
namespace {

using Id = Sketch::Id;

Options window_options(const Window& window) {
  std::array<std::vector<double>, 5> lists;
  for (const WindowAxis& axis : window.axes) {
    const std::array members = {axis.size, axis.stride, axis.dilation, axis.pad_begin, axis.pad_end};
    for (size_t i = 0; i < lists.size(); ++i) lists[i].push_back(static_cast<double>(members[i]));
  }
  lists[3].insert(lists[3].end(), lists[4].begin(), lists[4].end());
  Options options = {{"kernel_shape", lists[0]}, {"strides", lists[1]}, {"dilations", lists[2]}};
  if (window.padding == Window::Padding::kExplicit) options.set("pads", lists[3]);
  if (window.padding == Window::Padding::kSameUpper) options.set_text("auto_pad", "SAME_UPPER");
  if (window.padding == Window::Padding::kSameLower) options.set_text("auto_pad", "SAME_LOWER");
  if (window.round_up) options.set("ceil_mode", {1});
  return options;
}

/// ONNX Runtime takes no dilation with automatic padding, which a stride of one does not need.
Window with_plain_padding(Window window) {
  if (std::ranges::any_of(window.axes, [](const WindowAxis& axis) { return axis.stride != 1; })) return window;
  for (int i = 0; i < std::ssize(window.axes); ++i) window.axes[i] = window.resolve(i, 1);
  window.padding = Window::Padding::kExplicit;
  return window;
}

}  // namespace

Id OnnxEmitter::layer(ValueId& value) {
  const Op& op = node(value).op;
  if (op.as<Conv>() != nullptr) return convolution(value);
  if (op.as<Overlap>() != nullptr) return transposed_convolution(value);
  if (op.as<MatMul>() != nullptr) return product(value);
  if (op.as<Normalize>() != nullptr) return normalization(value);
  if (op.as<Resize>() != nullptr) return resize(value);
  if (op.as<Recur>() != nullptr) return recurrence(value);
  const auto* pool = op.as<Pool>();
  if (pool == nullptr) return Sketch::kNone;
  Options options = window_options(pool->window);
  if (pool->kind == Pool::Kind::kMeanWithPadding) options.set("count_include_pad", {1});
  return emit(pool->kind == Pool::Kind::kMax ? "MaxPool" : "AveragePool", operands_of(value), options);
}

Id OnnxEmitter::convolution(ValueId& value) {
  const Node& conv = node(value);
  require_support(is_float(conv.type.dtype), "a convolution of integers is not written");
  Options options = window_options(with_plain_padding(conv.op.as<Conv>()->window));
  options.set("group", one(conv.op.as<Conv>()->groups));
  if (!node(conv.operands[1]).is_constant()) return emit("Conv", operands_of(value), options);
  const Patterns::Filters filters = patterns_.take_filters(value);
  return emit("Conv",
              {exact(conv.operands[0]), sketch_.add_constant(filters.weights, filters.source), flat(filters.bias)},
              options);
}

Id OnnxEmitter::transposed_convolution(ValueId& value) {
  const auto [x, filters, groups, window, extra] = patterns_.take_transposed_convolution(value);
  Options options = window_options(window);
  options.set("group", one(groups));
  options.set("output_padding", listed(extra));
  return emit("ConvTranspose", {exact(x), sketch_.add_constant(filters.weights, filters.source), flat(filters.bias)},
              options);
}

Id OnnxEmitter::product(ValueId& value) {
  const Node& matmul = node(value);
  const Node& right = node(matmul.operands[1]);
  std::vector<Id> in = operands_of(value);
  if (!matmul.op.as<MatMul>()->transpose_b) return emit("MatMul", in);
  if (rank(value) == 2 && is_float(matmul.type.dtype)) {
    return emit("Gemm", {in[0], in[1], flat(patterns_.take_constant(value, BinaryKind::kAdd, 1, 2))},
                {{"transB", {1}}});
  }
  Dims order = Dims::iota(right.type.shape.rank());
  std::swap(order.back(), order[order.rank() - 2]);
  in[1] = right.is_constant() ? sketch_.add_constant(transposed(*right.value, order), right.value.get())
                              : emit("Transpose", {in[1]}, {{"perm", listed(order)}});
  return emit("MatMul", in);
}

Id OnnxEmitter::normalization(ValueId& value) {
  const int first = node(value).op.as<Normalize>()->first_axis;
  const float epsilon = node(value).op.as<Normalize>()->epsilon;
  const Id x = operands_of(value)[0];
  const int last = rank(value);
  const auto whole = [&](const Constant* constant) {
    if (constant == nullptr) return Sketch::kNone;
    const Shape& shape = constant->type().shape;
    return sketch_.add_constant(constant->tensor().reshaped(shape.slice(shape.rank() - (last - first), shape.rank())),
                                constant);
  };
  const Constant* scale = patterns_.take_constant(value, BinaryKind::kMul, first, last);
  const Constant* shift = scale != nullptr ? patterns_.take_constant(value, BinaryKind::kAdd, first, last) : nullptr;
  const Id extents = emit("Slice", {emit("Shape", {x}, {}, DType::kI64), integers(Dims{first}), integers(Dims{last})});
  const Id ones = emit("Expand", {scalar(dtype_of(x), 1), extents});
  return emit("LayerNormalization", {x, scale != nullptr ? whole(scale) : ones, whole(shift)},
              {{"axis", one(first)}, {"epsilon", {epsilon}}});
}

Id OnnxEmitter::resize(ValueId value) {
  constexpr std::array kFilters = {"nearest", "linear", "cubic"};
  constexpr std::array kCoordinates = {
      "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "", "asymmetric", ""};
  constexpr std::array kRoundings = {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"};
  const Resize& resize = *node(value).op.as<Resize>();
  Options options = {{"cubic_coeff_a", {resize.cubic_coefficient}},
                     {"exclude_outside", one(resize.exclude_outside)},
                     {"antialias", one(resize.antialias)}};
  options.set_text("mode", kFilters[static_cast<size_t>(resize.filter)]);
  options.set_text("nearest_mode", kRoundings[static_cast<size_t>(resize.rounding)]);
  options.set_text("coordinate_transformation_mode", kCoordinates[static_cast<size_t>(resize.coordinates)]);
  require_support(!options.text("coordinate_transformation_mode").empty() && resize.fit == Resize::Fit::kStretch,
                  "this kind of resizing is not written");
  const std::vector<Id> in = operands_of(value);
  if (node(value).type.shape.rank() == 0) return emit("Identity", {in[0]});  // An empty list of sizes means none.
  return emit("Resize",
              is_float(dtype_of(in[1])) ? std::vector{in[0], Sketch::kNone, in[1]}
                                        : std::vector{in[0], Sketch::kNone, Sketch::kNone, in[1]},
              options);
}

Id OnnxEmitter::recurrence(ValueId value) {
  const bool is_lstm = node(value).op.as<Recur>()->cell == Recur::Cell::kLstm;
  const std::vector<Id> in = operands_of(value);
  const Patterns::GateInput gates = patterns_.gate_input(value);
  const DType dtype = dtype_of(in[0]);
  const int64_t size = node(node(value).operands[1]).type.shape[1];
  const auto lifted = [&](Id id) { return emit("Unsqueeze", {id, integers(Dims{0})}); };
  Id x = exact(gates.x);
  if (gates.is_reversed)
    x = emit("Slice", {x, integers(Dims{-1}), integers(Dims{INT64_MIN}), integers(Dims{0}), integers(Dims{-1})});
  Id biases = sketch_.add_constant(gates.biases);
  if (!is_lstm) biases = emit("Add", {biases, emit("Pad", {in[3], integers(Dims{5 * size, 0})})});
  Options options = {{"hidden_size", one(size)}};
  if (!is_lstm) options.set("linear_before_reset", {1});
  const Id hidden = lifted(in[2]);
  const std::vector<Id> results = emit_many(is_lstm ? "LSTM" : "GRU",
                                            {x, sketch_.add_constant(gates.weights), lifted(in[1]), biases,
                                             Sketch::kNone, hidden, is_lstm ? lifted(in[3]) : Sketch::kNone},
                                            options, std::vector(is_lstm ? 3 : 2, dtype));
  return emit("Concat", {hidden, emit("Squeeze", {results[0], integers(Dims{1})}), results.back()}, {{"axis", {0}}});
}

}  // namespace sporeling::onnx
