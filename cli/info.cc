#include "info.h"

#include "json.h"
#include "table.h"
#include "text.h"

namespace sporeling::cli {
namespace {

std::string to_text(const ModelInfo& info) {
  const ModelSummary& summary = info.summary;
  std::vector<Row> operators;
  operators.reserve(summary.operators.size());
  for (const OperatorCount& entry : summary.operators) operators.push_back({entry.type, with_commas(entry.count)});
  std::vector<Row> totals = {
      {"Parameters", text("{} ({})", with_commas(summary.parameters), byte_size(summary.parameter_bytes))},
      {"FLOPs", summary.flops ? with_prefix(*summary.flops) : "depend on sizes that are still open (see --shape)"},
  };
  if (!summary.signatures.empty()) totals.push_back({"Signatures", join(summary.signatures, ", ")});
  return text("Inputs\n{}\nOutputs\n{}\nOperators\n{}\n{}", port_table(info.inputs), port_table(info.outputs),
              table(std::move(operators), "<>", "  "), table(totals, "<<"));
}

std::string to_text(const std::vector<GpuDevice>& devices) {
  if (devices.empty()) return "There is no OpenCL device.\n";
  std::vector<Row> rows = {{"ID", "Name", "GPU", "Units", "Memory", "fp16", "Platform", "Driver"}};
  for (const GpuDevice& device : devices) {
    rows.push_back({text("{}", rows.size() - 1), device.name, device.is_gpu ? "yes" : "no",
                    text("{}", device.compute_units), byte_size(device.memory_bytes),
                    device.has_half_arithmetic ? "arithmetic" : "storage", device.platform, device.driver});
  }
  return table(std::move(rows), "><<>><<<");
}

}  // namespace

void info(const InfoOptions& options) {
  LoadedModel model(options.model, options.engine);
  if (!options.shapes.empty()) size_inputs(model, options.shapes);
  ModelInfo result{options.shapes.empty() ? model.declared_inputs() : ports_of(model.api().GetInputs()),
                   ports_of(model.api().GetOutputs())};
  check(Summarize(model.api(), &result.summary));
  print(options.json ? to_json(result) : to_text(result));
}

void list_devices(bool as_json) {
  std::vector<GpuDevice> devices;
  check(ListGpuDevices(&devices));
  print(as_json ? to_json(devices) : to_text(devices));
}

}  // namespace sporeling::cli
