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

}  // namespace

void info(const InfoOptions& options) {
  LoadedModel model(options.model, options.engine);
  if (!options.shapes.empty()) size_inputs(model, options.shapes);
  ModelInfo result{options.shapes.empty() ? model.declared_inputs() : ports_of(model.api().GetInputs()),
                   ports_of(model.api().GetOutputs())};
  check(Summarize(model.api(), &result.summary));
  print(options.json ? to_json(result) : to_text(result));
}

}  // namespace sporeling::cli
