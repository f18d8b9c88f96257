#include "include/sporeling/inspect.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <utility>

#include "api/data_types.h"
#include "api/failure.h"
#include "api/model_access.h"
#include "base/cpus.h"
#include "formats/catalogue.h"
#include "kernels/kernels.h"
#include "runtime/program.h"

namespace sporeling {
namespace {

std::vector<OperatorCount> count_operators(const Graph& graph) {
  std::map<std::string_view, size_t> counts;
  for (const Origin& node : *graph.origins) {
    if (!node.is_superseded) ++counts[node.type];
  }
  std::vector<OperatorCount> operators;
  operators.reserve(counts.size());
  for (const auto& [type, count] : counts) operators.push_back({std::string(type), count});
  std::ranges::sort(operators, [](const OperatorCount& a, const OperatorCount& b) {
    return a.count != b.count ? a.count > b.count : a.type < b.type;
  });
  return operators;
}

void count_parameters(const Graph& graph, ModelSummary& summary) {
  std::vector<bool> is_accounted_for(graph.nodes.size());
  const auto account_for = [&](ValueId value) {
    if (value == kNoValue || is_accounted_for[value]) return false;
    is_accounted_for[value] = true;
    return true;
  };
  for (const Origin& node : *graph.origins) {
    for (const Port& input : node.inputs) {
      if (!account_for(input.value)) continue;
      const Node& read = graph[input.value];
      if (!read.is_constant() || !is_float(read.type.dtype)) continue;
      summary.parameters += element_count(read.type.shape);
      summary.parameter_bytes += byte_size(read.type);
    }
    // A transposed weight, say, is a constant too, but no further parameter.
    if (node.inputs.empty()) continue;
    for (const Port& output : node.outputs) account_for(output.value);
  }
}

CheckReport report_of(const Graph& graph, const Verdict& verdict) {
  CheckReport report{.agrees = verdict.agrees};
  for (size_t i = 0; i < graph.outputs.size(); ++i)
    report.outputs.push_back({graph.outputs[i].name, verdict.errors[i]});
  if (const std::optional<Parting>& parting = verdict.parting) {
    const Origin& node = (*graph.origins)[parting->origin];
    report.parting = {node.name, node.type, node.outputs.empty() ? "" : node.outputs[0].name, parting->error,
                      parting->only_when_fused};
  }
  return report;
}

}  // namespace

mindspore::Status Summarize(const mindspore::Model& model, ModelSummary* summary) {
  return api::status_of([&] {
    ModelSummary& destination = api::non_null(summary, "the summary");
    const api::ModelAccess access(model);
    const Session& session = access.to_read().session();
    ModelSummary result{.operators = count_operators(session.graph())};
    count_parameters(session.graph(), result);
    result.signatures = session.graph().signatures;
    for (const TensorType& type : types_of(session.graph(), session.graph().inputs)) {
      result.declared_shapes.emplace_back(type.shape.begin(), type.shape.end());
      if (type.form != Form::kTensor) result.declared_shapes.back() = {api::kUnknownRank};
    }
    if (session.is_sized()) result.flops = session.flops();
    const kernels::Kernels& table = access.to_read().program().kernel_table();
    result.instruction_set = table.name;
    result.precision = &table == &kernels::best() ? "fp32" : "bf16";
    if (const auto& accelerator = access.to_read().program().accelerator()) {
      result.instruction_set = "OpenCL: " + accelerator->name();
      result.precision = accelerator->stores_halves() ? "fp16" : "fp32";
    }
    destination = std::move(result);
  });
}

mindspore::Status Profile(mindspore::Model& model, std::vector<StepProfile>* steps) {
  return api::status_of([&] {
    std::vector<StepProfile>& destination = api::non_null(steps, "the vector for the steps");
    std::vector<StepTime> times = api::ModelAccess(model).to_run().profile();
    std::vector<StepProfile> result;
    result.reserve(times.size());
    for (StepTime& time : times) {
      result.push_back({std::move(time.kernel), std::move(time.node), time.flops, time.seconds});
    }
    destination = std::move(result);
  });
}

mindspore::Status Check(mindspore::Model& model, double tolerance, CheckReport* report) {
  return api::status_of([&] {
    CheckReport& destination = api::non_null(report, "the report");
    if (!std::isfinite(tolerance) || tolerance < 0) {
      api::refuse(mindspore::kLiteParamInvalid, "the tolerance must be finite and not negative");
    }
    const api::ModelAccess access(model);
    api::BuiltModel& built = access.to_run();
    const auto comparison = built.check(tolerance);  // It may replace the graph, if the model has been trained.
    destination = report_of(built.session().graph(), comparison);
  });
}

mindspore::Status ChooseSignature(mindspore::Model& model, const std::string& key) {
  return api::status_of([&] { api::ModelAccess(model).choose_signature(key); });
}

std::vector<SupportedOperator> SupportedOperators() {
  std::vector<SupportedOperator> operators;
  for (const auto& [format, name, attributes, remark] : catalogue())
    operators.push_back({format, name, attributes, remark});
  return operators;
}

int DefaultThreads() { return default_thread_count(); }

std::string InstructionSet() { return kernels::best().name; }

}  // namespace sporeling
