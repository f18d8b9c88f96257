#include "check.h"

#include "json.h"
#include "made_up_inputs.h"
#include "table.h"
#include "text.h"

namespace sporeling::cli {
namespace {

std::string to_text(const CheckResult& result) {
  std::vector<Row> rows;
  rows.reserve(result.report.outputs.size());
  for (const OutputError& output : result.report.outputs) {
    rows.push_back(
        {output.name, text("{:.1e}", output.error), output.error <= result.tolerance ? "agrees" : "differs"});
  }
  return text("Inputs\n{}\nOutputs, with their relative L2 errors\n{}\nEngine     {}\nTolerance  {}\n",
              port_table(result.inputs), table(std::move(rows), "<><", "  "), engine_text(result.engine),
              result.tolerance);
}

std::string place_text(const std::optional<PartingNode>& node) {
  if (!node) return "at an output that no node computes";
  return text("at node {} ({}), which gives {} with an error of {:.1e}{}", quote(node->name), printable(node->type),
              quote(node->output), node->error, node->only_when_fused ? ", but only when nodes are fused" : "");
}

}  // namespace

void check_model(const CheckOptions& options) {
  LoadedModel model(options.model, options.engine);
  load_or_make_up_inputs(model, options.inputs, options.shapes);
  CheckResult result{ports_of(model.api().GetInputs()), model.engine(), options.tolerance};
  check(Check(model.api(), options.tolerance, &result.report));
  print(options.json ? to_json(result) : to_text(result));
  if (!result.report.agrees) fail("the fast path parts from the reference path {}", place_text(result.report.parting));
}

}  // namespace sporeling::cli
