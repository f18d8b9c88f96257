#include "runtime/check_phases.h"

#include <algorithm>
#include <map>

#include "runtime/distance.h"
#include "runtime/program.h"

namespace sporeling {
namespace {

/// The outputs of a fresh session, in which every variable has its first value.
std::vector<Tensor> run_afresh(Session session, std::span<const Tensor> inputs, Purpose purpose,
                               const Observer& observer) {
  std::vector<Shape> shapes;
  std::vector<const void*> from;
  for (const Tensor& input : inputs) {
    shapes.push_back(input.shape());
    from.push_back(input.bytes());
  }
  session.resize(shapes);
  std::vector<Tensor> outputs;
  std::vector<void*> to;
  for (const TensorType& type : session.output_types()) {
    if (!session.makes_outputs()) to.push_back(outputs.emplace_back(type).bytes());
  }
  switch (purpose) {
    case Purpose::kSpeed: session.run(from, to); break;
    case Purpose::kObservation: session.observe(from, to, observer); break;
    case Purpose::kReference: session.observe_reference(from, to, observer); break;
  }
  if (session.makes_outputs()) outputs.assign(session.results().begin(), session.results().end());
  return outputs;
}

}  // namespace

Verdict check_in_phases(const std::shared_ptr<const Program>& program, const SessionOptions& options,
                        std::span<const Tensor> inputs, double tolerance) {
  const auto run = [&](Purpose purpose, const Observer& observer) {
    return run_afresh(Session(program, options), inputs, purpose, observer);
  };
  std::map<const Port*, Tensor> expected;
  const std::vector<Tensor> reference = run(Purpose::kReference, [&](const Observation& seen) {
    for (size_t i = 0; seen.has_run && i < seen.outputs.size(); ++i) {
      const Tensor& output = seen.outputs[i];
      if (output.dtype() != DType::kString)
        expected[&seen.origin.outputs[i]] = Tensor::copy_of(output.type(), output.bytes());
    }
  });

  Verdict verdict;
  const std::vector<Tensor> outputs = run(Purpose::kSpeed, nullptr);
  for (size_t i = 0; i < outputs.size(); ++i) {
    verdict.errors.push_back(distance(outputs[i], reference[i]));
    if (verdict.errors.back() > tolerance) verdict.agrees = false;
  }
  if (verdict.agrees) return verdict;

  run(Purpose::kObservation, [&](const Observation& seen) {
    if (verdict.parting || !seen.has_run) return;
    Parting node = {static_cast<OriginId>(&seen.origin - program->source().origins->data())};
    for (size_t i = 0; i < seen.outputs.size(); ++i) {
      const auto found = expected.find(&seen.origin.outputs[i]);
      if (found != expected.end()) node.error = std::max(node.error, distance(seen.outputs[i], found->second));
    }
    if (node.error > tolerance) verdict.parting = node;
  });
  return verdict;
}

}  // namespace sporeling
