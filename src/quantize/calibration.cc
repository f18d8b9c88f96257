#include "quantize/calibration.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "ir/ops/walk.h"
#include "quantize/placement.h"
#include "quantize/runner.h"

namespace sporeling::quantize {

namespace {

/// The mean of fewer would move a bias towards those very samples.
constexpr double kLeastForMean = 16;

std::set<ValueId> values_to_watch(const Graph& graph, std::span<const Layer> layers, const Settings& settings) {
  std::set<ValueId> values;
  std::vector<const Layer*> all;
  for (const Layer& layer : layers) {
    all.push_back(&layer);
    if (layer.kind != Layer::Kind::kTable) values.insert(graph[layer.value].operands[0]);
  }
  if (settings.mode != Mode::kFull) return values;
  const Placement placement(graph, all);
  for (ValueId value = 0; value < std::ssize(graph.nodes); ++value) {
    if (placement.is_stored[value]) values.insert(value);
  }
  for (const auto* ports : {&graph.inputs, &graph.outputs}) {
    for (const Port& port : *ports) {
      if (graph[port.value].type.dtype == DType::kF32 && graph[port.value].type.form == Form::kTensor)
        values.insert(port.value);
    }
  }
  return values;
}

/// `places` says which of the results each value is.
void widen_intervals(const std::map<ValueId, size_t>& places, std::span<const Tensor> results, Statistics& statistics) {
  for (const auto& [value, place] : places) {
    Interval interval = statistics.intervals[value];
    for (const float x : results[place].elements<float>()) interval.include(x);
    statistics.intervals[value] = interval;
  }
}

struct ChannelSums {
  void add(const Tensor& tensor, int axis) {
    const AroundAxis around(tensor.shape(), axis);
    sums.resize(around.extent);
    const float* x = tensor.elements<float>().data();
    for (int64_t outer = 0; outer < around.outer; ++outer) {
      for (double& sum : sums) {
        sum = std::accumulate(x, x + around.inner, sum);
        x += around.inner;
      }
    }
    count += static_cast<double>(around.lines());
  }

  std::vector<double> sums;
  double count = 0;
};

}  // namespace

Statistics calibrate(const Graph& graph, std::span<const Layer> layers, std::span<const Sample> samples,
                     const Settings& settings, const SessionOptions& options) {
  Graph exposed = graph;
  exposed.outputs.clear();
  exposed.notes.clear();
  std::map<ValueId, size_t> places;
  for (const ValueId value : values_to_watch(graph, layers, settings)) {
    places[value] = exposed.outputs.size();
    exposed.outputs.push_back({"", value});
  }
  Statistics statistics;
  if (places.empty() || samples.empty()) return statistics;
  Runner runner(exposed, options);

  std::map<ValueId, ChannelSums> sums;
  for (const Sample& sample : samples) {
    const std::vector<Tensor> results = runner.run(sample);
    if (settings.mode == Mode::kFull) widen_intervals(places, results, statistics);
    for (const Layer& layer : layers) {
      if (layer.kind == Layer::Kind::kTable) continue;
      const Tensor& input = results[places[graph[layer.value].operands[0]]];
      sums[layer.value].add(input, layer.kind == Layer::Kind::kConvolution ? 1 : input.shape().rank() - 1);
    }
  }
  for (auto& [value, each] : sums) {
    for (double& sum : each.sums) sum /= each.count;
    if (each.count >= kLeastForMean && std::ranges::all_of(each.sums, [](double x) { return std::isfinite(x); }))
      statistics.means[value] = std::move(each.sums);
  }
  if (settings.calibration == Calibration::kMinMax || settings.mode != Mode::kFull) return statistics;

  std::map<ValueId, Histogram> histograms;
  for (const auto& [value, interval] : statistics.intervals) histograms.emplace(value, interval);
  for (const Sample& sample : samples) {
    const std::vector<Tensor> results = runner.run(sample);
    for (auto& [value, histogram] : histograms) histogram.add(results[places[value]].elements<float>());
  }
  for (const auto& [value, histogram] : histograms)
    statistics.intervals[value] = histogram.choose(settings.calibration);
  return statistics;
}

}  // namespace sporeling::quantize
