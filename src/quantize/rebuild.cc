#include "quantize/rebuild.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "formats/writing/patterns.h"
#include "ir/composer.h"
#include "ir/lineage.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/quantization.h"
#include "quantize/placement.h"

namespace sporeling::quantize {

namespace {

struct Steps {
  explicit Steps(Interval interval) {
    const float range = interval.high - interval.low;
    if (!(range > 1e-12F)) return;
    scale = range / 255;
    zero_point = std::rint(-interval.low / scale);
  }

  float scale = 1;
  double zero_point = 0;  ///< Among unsigned bytes.
};

/// The part of its input's interval outside which a function stays within half a step of its value at the ends.
Interval where_it_varies(const Op& function, Interval input, float step) {
  constexpr int kPoints = 1024;
  const Tensor points({DType::kF32, {kPoints}});
  const std::span<float> x = points.elements<float>();
  for (int i = 0; i < kPoints; ++i) x[i] = std::lerp(input.low, input.high, static_cast<float>(i) / (kPoints - 1));
  const Tensor results = result_of(function, {&points, 1});
  const std::span<const float> y = results.elements<const float>();
  int first = 0;
  int last = kPoints - 1;
  while (first < last && std::abs(y[first + 1] - y.front()) < step / 2) ++first;
  while (first < last && std::abs(y[last - 1] - y.back()) < step / 2) --last;
  return {std::min(x[first], 0.0F), std::max(x[last], 0.0F)};
}

class Rebuilder {
 public:
  Rebuilder(const Rebuilding& job, std::span<const Replacement* const> replacements)
      : job_(job),
        graph_(job.graph),
        builder_(Builder::Sizes::kDeclared, graph_.origins),
        c_(builder_),
        placement_(graph_, layers_of(job, replacements)),
        exact_(graph_.nodes.size(), kNoValue),
        rounded_(graph_.nodes.size(), kNoValue) {
    for (const Replacement* each : replacements) replacements_[each->layer->value] = each;
    find_intervals();
  }

  Graph run(bool changes_ports) && {
    std::vector<PortNote> notes = graph_.notes;
    auto note = notes.begin();
    for (const Port& input : graph_.inputs) add_input(input, changes_ports, *note++);
    for (ValueId value = 0; value < std::ssize(graph_.nodes); ++value) {
      if (exact_[value] == kNoValue) copy(value);
    }
    builder_.set_origin(kNoOrigin);
    for (const Port& output : graph_.outputs) add_output(output, changes_ports, *note++);
    Graph graph = prune(std::move(builder_).finish());
    graph.notes = std::move(notes);
    return graph;
  }

 private:
  static std::vector<const Layer*> layers_of(const Rebuilding& job, std::span<const Replacement* const> replacements) {
    std::vector<const Layer*> layers(job.settings.mode == Mode::kFull ? replacements.size() : 0);
    for (size_t i = 0; i < layers.size(); ++i) layers[i] = replacements[i]->layer;
    return layers;
  }

  void find_intervals() {
    const Patterns patterns(graph_);
    const std::map<ValueId, Interval>& seen = job_.statistics.intervals;
    for (auto [value, interval] : seen) {
      const ValueId user = patterns.sole_user(value);
      if (placement_.is_stored[value] && user != kNoValue && graph_[user].op.as<Unary>() != nullptr &&
          seen.contains(user))
        interval = where_it_varies(graph_[user].op, interval, Steps(seen.at(user)).scale);
      Interval& shared = intervals_[placement_.leader[value]];
      shared.include(interval.low);
      shared.include(interval.high);
    }
  }

  Steps steps_of(ValueId value) const { return Steps(intervals_.at(placement_.leader[value])); }
  DType own_bytes() const { return job_.is_for_ms ? DType::kI8 : DType::kU8; }
  static double zero_point_as(const Steps& steps, DType dtype) {
    return steps.zero_point - (dtype == DType::kI8 ? 128 : 0);
  }

  ValueId convert(const Op& op, ValueId x, const Steps& steps, DType dtype) {
    return c_.emit(op,
                   {x, builder_.scalar(DType::kF32, steps.scale), builder_.scalar(dtype, zero_point_as(steps, dtype))});
  }
  ValueId to_bytes(ValueId x, const Steps& steps, DType dtype) {
    return convert(Quantize{job_.is_for_ms}, x, steps, dtype);
  }
  ValueId to_reals(ValueId x, const Steps& steps) { return convert(Dequantize{}, x, steps, c_.dtype(x)); }

  ValueId rounded(ValueId value) {
    if (rounded_[value] != kNoValue) return rounded_[value];
    if (job_.settings.mode == Mode::kDynamic)
      return rounded_[value] = c_.emit(RoundToBytes{job_.settings.by_row}, {exact_[value]});
    return rounded_[value] = to_reals(to_bytes(exact_[value], steps_of(value), own_bytes()), steps_of(value));
  }

  bool is_real(const Port& port) const {
    return graph_[port.value].type.dtype == DType::kF32 && intervals_.contains(placement_.leader[port.value]);
  }
  static void describe(PortNote& note, const Steps& steps, DType dtype) {
    note.scales = {steps.scale};
    note.zero_points = {static_cast<int64_t>(zero_point_as(steps, dtype))};
  }

  void add_input(const Port& input, bool changes_ports, PortNote& note) {
    const TensorType& type = graph_[input.value].type;
    const std::optional<DType>& dtype = job_.settings.input_type;
    if (!dtype || !is_real(input)) return void(exact_[input.value] = builder_.input(input.name, type));
    const ValueId given = builder_.input(input.name, changes_ports ? TensorType{*dtype, type.shape} : type);
    const Steps steps = steps_of(input.value);
    exact_[input.value] = rounded_[input.value] =
        to_reals(changes_ports ? given : to_bytes(given, steps, *dtype), steps);
    if (changes_ports) describe(note, steps, *dtype);
  }

  void add_output(const Port& output, bool changes_ports, PortNote& note) {
    const std::optional<DType>& dtype = job_.settings.output_type;
    if (!dtype || !is_real(output)) return builder_.output(output.name, exact_[output.value]);
    const Steps steps = steps_of(output.value);
    const ValueId bytes = to_bytes(exact_[output.value], steps, *dtype);
    builder_.output(output.name, changes_ports ? bytes : to_reals(bytes, steps));
    if (changes_ports) describe(note, steps, *dtype);
  }

  void copy(ValueId value) {
    const Node& node = graph_[value];
    builder_.set_origin(node.origin);
    if (node.is_constant()) return void(exact_[value] = builder_.constant(node.value));
    if (const auto found = replacements_.find(value); found != replacements_.end()) return replace(*found->second);
    std::vector<ValueId> operands = node.operands;
    if (std::ranges::any_of(operands, [&](ValueId each) { return inner_values_.contains(each); })) return;
    for (ValueId& operand : operands) operand = placement_.is_stored[operand] ? rounded_[operand] : exact_[operand];
    define(value, builder_.add(node.op, std::move(operands)));
  }

  void define(ValueId value, ValueId copy) {
    exact_[value] = copy;
    if (placement_.is_stored[value]) rounded(value);
  }

  void replace(const Replacement& replacement) {
    const Layer& layer = *replacement.layer;
    const Node& node = graph_[layer.value];
    const ValueId weights = builder_.constant(replacement.weights.constant);
    const ValueId mean_row = layer.mean_row ? builder_.constant(layer.mean_row) : kNoValue;
    const auto scaled = [&](ValueId x) {
      return layer.column_scales ? c_.mul(x, builder_.constant(layer.column_scales)) : x;
    };
    if (layer.kind == Layer::Kind::kTable) {
      const ValueId found = builder_.add(node.op, {weights, exact_[node.operands[1]]});
      return define(layer.value, c_.add_optional(scaled(found), mean_row));
    }
    const Mode mode = job_.settings.mode;
    const bool is_convolution = layer.kind == Layer::Kind::kConvolution;
    const bool rounds = mode == Mode::kFull || (mode == Mode::kDynamic && !is_convolution);
    ValueId result =
        builder_.add(node.op, {rounds ? rounded(node.operands[0]) : scaled(exact_[node.operands[0]]), weights});
    if (!replacement.bias.empty()) {
      const int rank = c_.rank(result);
      const ValueId bias = builder_.constant(bias_of(replacement, mode == Mode::kFull && !job_.is_for_ms));
      result = c_.add(result, is_convolution ? c_.along(bias, 1, rank) : bias);
    }
    if (layer.mean_row) result = c_.add(result, c_.matmul(exact_[node.operands[0]], c_.unsqueeze(mean_row, {1})));
    for (ValueId inner = layer.last; inner != layer.value;) inner_values_.insert(inner = graph_[inner].operands[0]);
    define(layer.last, result);
  }

  /// Other runtimes want the bias of an integer layer in the steps of its sums.
  std::shared_ptr<Constant> bias_of(const Replacement& replacement, bool is_in_steps) const {
    const Shape shape = {std::ssize(replacement.bias)};
    auto bias = std::make_shared<Constant>(Tensor::copy_of({DType::kF32, shape}, replacement.bias.data()));
    const std::span<const float> own = replacement.weights.constant->quantized()->scales.elements<const float>();
    const Tensor steps({DType::kI32, shape});
    const Tensor scales({DType::kF32, {std::ssize(own)}});
    for (size_t i = 0; i < replacement.bias.size() && is_in_steps; ++i) {
      const float scale = own[i % own.size()] * steps_of(graph_[replacement.layer->value].operands[0]).scale;
      const float count = std::rint(replacement.bias[i] / scale);
      is_in_steps = std::abs(count) < 0x1p30F;
      scales.elements<float>()[i % own.size()] = scale;
      steps.elements<int32_t>()[i] = is_in_steps ? static_cast<int32_t>(count) : 0;
    }
    if (is_in_steps) {
      bias = std::make_shared<Constant>(
          shape, QuantizedForm{
                     std::make_shared<Constant>(steps), {1}, scales, Tensor::zeros({DType::kI32, scales.shape()}), 32});
    }
    if (replacement.layer->bias != nullptr) bias->lineage().name = weight_name(*replacement.layer->bias);
    return bias;
  }

  const Rebuilding& job_;
  const Graph& graph_;
  Builder builder_;
  Composer c_;
  Placement placement_;
  std::map<ValueId, const Replacement*> replacements_;
  std::map<ValueId, Interval> intervals_;  ///< By leader.
  std::vector<ValueId> exact_;
  std::vector<ValueId> rounded_;
  std::set<ValueId> inner_values_;  ///< The values inside the layers that have been copied whole.
};

}  // namespace

Graph Rebuilding::with(std::span<const Replacement* const> replacements, bool changes_ports) const {
  return Rebuilder(*this, replacements).run(changes_ports);
}

}  // namespace sporeling::quantize
