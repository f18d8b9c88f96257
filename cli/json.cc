#include "json.h"

#include <nlohmann/json.hpp>

namespace sporeling::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& document) {
  return document.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
}

Json or_null(const std::optional<double>& number) { return number ? Json(*number) : Json(); }

Json describe(const Port& port) {
  return {{"name", port.name}, {"type", element_type(port.type).name}, {"shape", port.shape}};
}

Json describe(const OperatorCount& entry) { return {{"type", entry.type}, {"count", entry.count}}; }

Json describe(const GpuDevice& device) {
  return {{"name", device.name},
          {"platform", device.platform},
          {"driver", device.driver},
          {"is_gpu", device.is_gpu},
          {"has_half_arithmetic", device.has_half_arithmetic},
          {"compute_units", device.compute_units},
          {"memory_bytes", device.memory_bytes},
          {"largest_buffer_bytes", device.largest_buffer_bytes}};
}

Json describe(const StepTiming& step) {
  return {{"kernel", step.kernel},
          {"node", step.node},
          {"device", step.kernel.starts_with("gpu ") ? "gpu" : "cpu"},
          {"flops", step.flops},
          {"median_ms", step.latency.p50},
          {"best_ms", step.latency.min},
          {"gflops_per_second", gflops_per_second(step.flops, step.latency)}};
}

/// JSON has no infinity, so an infinite error becomes null.
Json describe(const OutputError& output) { return {{"name", output.name}, {"error", output.error}}; }

Json describe(const PartingNode& node) {
  return {{"name", node.name},
          {"type", node.type},
          {"output", node.output},
          {"error", node.error},
          {"only_when_fused", node.only_when_fused}};
}

template <typename Item>
Json describe(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(describe(item));
  return list;
}

}  // namespace

std::string to_json(const ModelInfo& info) {
  return dump({{"inputs", describe(info.inputs)},
               {"outputs", describe(info.outputs)},
               {"operators", describe(info.summary.operators)},
               {"parameters", info.summary.parameters},
               {"parameter_bytes", info.summary.parameter_bytes},
               {"flops", or_null(info.summary.flops)},
               {"signatures", info.summary.signatures}});
}

std::string to_json(const std::vector<GpuDevice>& devices) { return dump({{"devices", describe(devices)}}); }

std::string to_json(const BenchResult& result) {
  const Latency& latency = result.latency;
  const Json latency_ms = {{"min", latency.min}, {"p50", latency.p50}, {"p90", latency.p90},
                           {"p99", latency.p99}, {"max", latency.max}, {"mean", latency.mean}};
  Json document = {{"inputs", describe(result.inputs)},
                   {"instruction_set", result.engine.instruction_set},
                   {"precision", result.engine.precision},
                   {"threads", result.engine.threads},
                   {"load_ms", result.load_ms},
                   {"first_run_ms", result.first_run_ms},
                   {"runs", latency.runs},
                   {"latency_ms", latency_ms},
                   {"peak_memory_bytes", result.peak_memory_bytes},
                   {"flops", or_null(result.flops)}};
  if (result.steps) document["steps"] = describe(*result.steps);
  return dump(document);
}

std::string to_json(const CheckResult& result) {
  const CheckReport& report = result.report;
  return dump({{"inputs", describe(result.inputs)},
               {"instruction_set", result.engine.instruction_set},
               {"precision", result.engine.precision},
               {"threads", result.engine.threads},
               {"tolerance", result.tolerance},
               {"outputs", describe(report.outputs)},
               {"agrees", report.agrees},
               {"node", report.parting ? describe(*report.parting) : Json()}});
}

}  // namespace sporeling::cli
