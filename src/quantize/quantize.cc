#include "quantize/quantize.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "formats/read_model.h"
#include "formats/writing/prepare.h"
#include "ir/lineage.h"
#include "ir/ops/spatial.h"
#include "ir/quantized_constant.h"
#include "quantize/rebuild.h"
#include "quantize/runner.h"

namespace sporeling::quantize {

namespace {

/// Given so many samples, one in so many is held out.
constexpr size_t kHeldOutShare = 4;
/// Each layer's harm is measured on at most so many.
constexpr size_t kRankingSamples = 4;
/// The weights that share a scale when they alone are quantized, in ONNX. The other format has no blocks.
constexpr int64_t kNibbleBlock = 64;
constexpr int64_t kByteBlock = 128;

using Outputs = std::vector<std::vector<Tensor>>;

void check(const Settings& settings, bool has_samples) {
  const auto refuse_if = [](bool is_wrong, std::string_view cause) {
    if (is_wrong) fail(Fault::kInvalidArgument, cause);
  };
  const bool is_full = settings.mode == Mode::kFull;
  refuse_if(settings.bits < 1 || settings.bits > 16, "weights take from 1 to 16 bits");
  refuse_if(settings.bits > 8 && settings.mode != Mode::kWeight,
            "weights of more than 8 bits cannot be multiplied by bytes; quantize the weights alone");
  refuse_if(is_full && !has_samples, "full quantization needs samples to calibrate on");
  refuse_if(settings.max_error && !(*settings.max_error > 0), "the largest error must be above 0");
  refuse_if(settings.max_error && !has_samples,
            "an error can only be held within a limit if there are samples to measure it on");
  refuse_if(!(settings.weight_error >= 0), "the weights' error cannot be negative");
  refuse_if(!is_full && (settings.input_type || settings.output_type),
            "only full quantization can make inputs or outputs bytes");
}

/// In the order of the inputs that `graph` has left.
Sample inputs_for(const Graph& graph, const Graph& source, const Sample& sample) {
  if (sample.size() != source.inputs.size())
    fail(Fault::kInvalidInput, "a sample has ", sample.size(), " tensors, but the model ", source.inputs.size(),
         " inputs");
  Sample inputs;
  for (const Port& input : graph.inputs) {
    const Tensor& given =
        inputs.emplace_back(sample[std::ranges::find(source.inputs, input.name, &Port::name) - source.inputs.begin()]);
    const TensorType& type = graph[input.value].type;
    if (given.dtype() != type.dtype)
      fail(Fault::kInvalidInput, "input '", input.name, "' is ", type, ", but a sample of it is ", given.type());
    if (given.dtype() == DType::kF32 &&
        std::ranges::any_of(given.elements<float>(), [](float x) { return std::isnan(x); }))
      fail(Fault::kInvalidInput, "a sample of input '", input.name, "' holds NaN");
  }
  return inputs;
}

/// The bias, with what the weights' rounding would add to the mean of each channel taken off.
std::vector<float> bias_of(const Graph& graph, const Layer& layer, const Constant& rounded, std::vector<double> means) {
  const Tensor rows = layer.rows->tensor();
  const Shape& shape = rows.shape();
  std::vector<float> bias(layer.bias != nullptr || !means.empty() ? shape[0] : 0);
  if (layer.bias != nullptr) std::copy_n(layer.bias->tensor().elements<float>().begin(), shape[0], bias.begin());
  if (means.empty()) return bias;
  if (layer.column_scales)
    std::ranges::transform(means, layer.column_scales->tensor().elements<float>(), means.begin(), std::multiplies());
  const Tensor after = rounded.tensor();
  const float* was = rows.elements<float>().data();
  const float* is = after.elements<float>().data();
  const int64_t taps = rows.count() / shape[0] / shape[1];
  const auto* conv = graph[layer.value].op.as<Conv>();
  const int64_t rows_per_group = shape[0] / (conv != nullptr ? conv->groups : 1);
  for (int64_t row = 0; row < shape[0]; ++row) {
    double shift = 0;
    for (const double mean : std::span(means).subspan(row / rows_per_group * shape[1], shape[1])) {
      for (int64_t tap = 0; tap < taps; ++tap) shift += (*is++ - *was++) * mean;
    }
    bias[row] -= static_cast<float>(shift);
  }
  return bias;
}

class Quantizer {
 public:
  Quantizer(const Graph& graph, const WriteOptions& options, const Settings& settings, const SessionOptions& session)
      : graph_(graph),
        options_(options),
        settings_(settings),
        session_(session),
        layers_(find_layers(graph, settings)) {}

  void run(std::span<const Sample> calibration, std::span<const Sample> measured, QuantizedModel& model) {
    const bool needs_statistics = settings_.mode == Mode::kFull || settings_.corrects_bias;
    if (needs_statistics) statistics_ = calibrate(graph_, layers_, calibration, settings_, session_);
    for (const Layer& layer : layers_) replacements_.push_back(replacement_of(layer));
    std::vector<const Replacement*> chosen;
    for (const Replacement& each : replacements_) chosen.push_back(&each);

    const Outputs expected = outputs_of(graph_, measured);
    const auto measure = [&](std::span<const Replacement* const> some) {
      return measured.empty() ? std::vector<OutputDistance>()
                              : compare(outputs_of(read_back(rebuilding().with(some)), measured), expected);
    };
    model.distances = measure(chosen);
    if (settings_.max_error && largest(model.distances) > *settings_.max_error) {
      sort_by_harm(chosen, calibration.first(std::min(calibration.size(), kRankingSamples)));
      chosen.resize(most_within_budget(chosen, measure, model.distances));
    }

    const Graph quantized = rebuilding().with(chosen, true);
    WriteOptions rest = options_;
    rest.outputs.clear();
    const std::vector<std::string> notes = std::move(model.written.notes);
    model.written = write_model(quantized, rest);
    model.written.notes.insert(model.written.notes.end(), notes.begin(), notes.end());
    if (layers_.empty()) model.written.notes.emplace_back("the model has no float weights that are worth quantizing");
    describe(quantized, chosen, model);
  }

 private:
  bool is_for_ms() const { return options_.format == WriteOptions::Format::kMs; }
  Rebuilding rebuilding() const { return {graph_, statistics_, settings_, is_for_ms()}; }

  QuantizedWeights rounded_rows(const Layer& layer) const {
    WeightFormat format = {settings_.weight_error > 0 ? 1 : settings_.bits, settings_.is_signed, settings_.by_channel};
    if (settings_.mode == Mode::kFull && layer.bias != nullptr) {
      // A channel whose weights are next to nothing must still be able to count its bias in an int32.
      const Interval input = statistics_.intervals.at(graph_[layer.value].operands[0]);
      const Tensor bias = layer.bias->tensor();
      const float most_per_scale = std::max(input.high - input.low, 1e-12F) * 0x1p21F;
      for (const float each : bias.elements<float>())
        format.least_scales.push_back(std::isfinite(each) ? std::abs(each) / most_per_scale : 0);
    }
    for (;; ++format.bits) {
      if (settings_.mode == Mode::kWeight && !is_for_ms())
        format.block = format.bits <= 4                                          ? kNibbleBlock
                       : format.bits <= 8 && layer.kind == Layer::Kind::kProduct ? kByteBlock
                                                                                 : 0;
      QuantizedWeights weights = quantize_weights(layer.rows->tensor(), format);
      if (format.bits == settings_.bits || weights.error <= settings_.weight_error) return weights;
    }
  }

  Replacement replacement_of(const Layer& layer) {
    // Products that share their weights go on doing so.
    const bool is_own = layer.kind == Layer::Kind::kConvolution;
    auto& [rows, turned] = made_[{is_own ? static_cast<const void*>(&layer) : layer.source.get(), layer.is_transposed}];
    if (!rows.constant) {
      rows = rounded_rows(layer);
      turned = layer.is_transposed ? transposed(*rows.constant, {1, 0}) : rows.constant;
      turned->lineage().name = weight_name(*layer.source);
    }
    const auto means = statistics_.means.find(layer.value);
    const bool corrects = settings_.corrects_bias && means != statistics_.means.end();
    return {&layer,
            {turned, rows.error},
            bias_of(graph_, layer, *rows.constant, corrects ? means->second : std::vector<double>())};
  }

  Outputs outputs_of(const Graph& graph, std::span<const Sample> samples) const {
    Outputs outputs;
    if (samples.empty()) return outputs;
    Runner runner(graph, session_);
    for (const Sample& sample : samples) outputs.push_back(runner.run(sample));
    return outputs;
  }

  /// So that what is measured is what a user gets.
  Graph read_back(const Graph& graph) const {
    const std::string bytes =
        write_model(graph, {.format = options_.format, .halves_weights = options_.halves_weights}).bytes;
    const std::span<const std::byte> content = std::as_bytes(std::span(bytes));
    return read_model(std::make_shared<const FileBytes>(std::vector(content.begin(), content.end()), ""));
  }

  /// By the error that each causes alone, the least first.
  void sort_by_harm(std::vector<const Replacement*>& replacements, std::span<const Sample> samples) const {
    const Outputs expected = outputs_of(graph_, samples);
    std::multimap<double, const Replacement*> ranked;
    for (const Replacement* each : replacements)
      ranked.emplace(largest(compare(outputs_of(rebuilding().with({&each, 1}), samples), expected)), each);
    std::ranges::transform(ranked, replacements.begin(), [](const auto& entry) { return entry.second; });
  }

  /// How many of the first can be quantized, by bisection. `distances` are those with all, and become those with so
  /// many.
  template <typename Measure>
  size_t most_within_budget(std::span<const Replacement* const> ranked, const Measure& measure,
                            std::vector<OutputDistance>& distances) const {
    size_t within = 0;
    double least = largest(distances);
    for (size_t beyond = ranked.size(); beyond - within > 1;) {
      const size_t count = (within + beyond) / 2;
      const std::vector<OutputDistance> trial = measure(ranked.first(count));
      least = std::min(least, largest(trial));
      if (largest(trial) <= settings_.max_error) distances = trial;
      (largest(trial) <= settings_.max_error ? within : beyond) = count;
    }
    if (within == 0) {
      fail(Fault::kUnsupported, "the error cannot be held within ", settings_.max_error.value_or(0), ": it is ", least,
           " with all but the least harmful node in float");
    }
    return within;
  }

  void describe(const Graph& quantized, std::span<const Replacement* const> chosen, QuantizedModel& model) const {
    for (const Replacement& each : replacements_) {
      const bool is_chosen = std::ranges::count(chosen, &each) > 0;
      model.layers.push_back(
          {each.layer->name, is_chosen ? each.weights.constant->quantized()->bits : 0, each.weights.error});
    }
    auto note = quantized.notes.begin();
    for (const auto* ports : {&quantized.inputs, &quantized.outputs}) {
      for (const Port& port : *ports) {
        if (!note->scales.empty()) model.byte_ports.emplace_back(port.name, *note);
        ++note;
      }
    }
    for (const Port& output : quantized.outputs) model.output_names.push_back(output.name);
  }

  const Graph& graph_;
  const WriteOptions& options_;
  const Settings& settings_;
  const SessionOptions& session_;
  std::vector<Layer> layers_;
  Statistics statistics_;
  std::vector<Replacement> replacements_;
  std::map<std::pair<const void*, bool>, std::pair<QuantizedWeights, std::shared_ptr<Constant>>> made_;
};

}  // namespace

QuantizedModel quantize_model(const Graph& source, const WriteOptions& options, const Settings& settings,
                              std::span<const Sample> samples, const SessionOptions& session) {
  check(settings, !samples.empty());
  QuantizedModel model;
  // The inputs and outputs change only when it is written, so that the samples suit them.
  const WriteOptions cut = {.format = options.format, .outputs = options.outputs, .shapes = options.shapes};
  const Graph graph = with_weights(prepare_to_write(source, cut, model.written.notes));

  std::vector<Sample> calibration;
  std::vector<Sample> held_out;
  const bool learns = settings.mode == Mode::kFull || settings.corrects_bias;
  for (size_t i = 0; i < samples.size(); ++i)
    (learns && i % kHeldOutShare == kHeldOutShare - 1 ? held_out : calibration)
        .push_back(inputs_for(graph, source, samples[i]));
  const std::vector<Sample>& measured = held_out.empty() ? calibration : held_out;
  model.were_held_out = !learns || !held_out.empty();
  model.measured_samples = measured.size();
  Quantizer(graph, options, settings, session).run(calibration, measured, model);
  return model;
}

}  // namespace sporeling::quantize
