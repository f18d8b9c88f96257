#include "runtime/check.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "base/error.h"
#include "base/float_state.h"
#include "ir/lineage.h"
#include "passes/pipeline.h"
#include "runtime/check_phases.h"
#include "runtime/distance.h"
#include "runtime/program.h"
#include "runtime/reference_run.h"

namespace sporeling {
namespace {

/// Bisects for a trial that finds something where the one before does not.
std::optional<Parting> first_found(size_t trials, const std::function<std::optional<Parting>(size_t)>& trial) {
  std::optional<Parting> found;
  // The first is tried first, since it is the usual answer.
  for (size_t low = 0, high = trials, next = 0; low < high; next = low + (high - low) / 2) {
    if (const std::optional<Parting> parting = trial(next)) {
      found = parting;
      high = next;
    } else {
      low = next + 1;
    }
  }
  return found;
}

class Checker {
 public:
  Checker(const std::shared_ptr<const Program>& program, const SessionOptions& options, std::span<const Tensor> inputs,
          double tolerance)
      : program_(program), source_(program->source()), options_(options), inputs_(inputs), tolerance_(tolerance) {
    for (const Tensor& input : inputs) shapes_.push_back(input.shape());
    find_last_readers();
    make_reference();
  }

  Verdict verdict() const {
    Verdict verdict;
    const std::vector<Tensor> outputs = run(program_);
    for (size_t i = 0; i < outputs.size(); ++i) {
      verdict.errors.push_back(error_of({source_.outputs[i].value, outputs[i]}));
      if (verdict.errors.back() > tolerance_) verdict.agrees = false;
    }
    if (!verdict.agrees) verdict.parting = search_node_by_node();
    if (!verdict.agrees && !verdict.parting) verdict.parting = search_fused();
    return verdict;
  }

 private:
  /// Stands for the caller, who reads the outputs after every node.
  static constexpr OriginId kCaller = std::numeric_limits<OriginId>::max();

  /// What the fast path makes of a value of the source graph.
  struct Result {
    ValueId value;
    Tensor tensor;
  };

  ValueId value_count() const { return static_cast<ValueId>(source_.nodes.size()); }
  bool is_needed(ValueId value) const { return last_reader_[value] != kNoOrigin; }
  bool is_computed(ValueId value) const {
    return is_needed(value) && source_[value].op && source_[value].stage == Stage::kData;
  }
  double error_of(const Result& result) const { return distance(result.tensor, expected_[place_[result.value]]); }

  void find_last_readers() {
    last_reader_.assign(source_.nodes.size(), kNoOrigin);
    for (const Port& output : source_.outputs) last_reader_[output.value] = kCaller;
    for (ValueId value = value_count(); value-- > 0;) {
      if (!is_computed(value)) continue;
      const Node& node = source_[value];
      for (ValueId operand : node.operands) last_reader_[operand] = std::max(last_reader_[operand], node.origin);
    }
  }

  void make_reference() {
    // As outputs, the values can be found again once the graph is specialised.
    Graph exposed = source_;
    exposed.outputs.clear();
    for (ValueId value = 0; value < value_count(); ++value) {
      if (is_needed(value)) exposed.outputs.push_back({"", value});
    }
    reference_ = specialize(exposed, shapes_);
    place_.assign(source_.nodes.size(), kNoValue);
    for (size_t i = 0; i < exposed.outputs.size(); ++i) place_[exposed.outputs[i].value] = reference_.outputs[i].value;
    const ScopedFloatState float_state;
    expected_ = evaluate_graph(reference_, inputs_);
  }

  std::vector<Tensor> run(std::shared_ptr<const Program> program, const Observer& observer = nullptr) const {
    Session session(std::move(program), options_);
    session.resize(shapes_);
    std::vector<const void*> from;
    from.reserve(inputs_.size());
    for (const Tensor& input : inputs_) from.push_back(input.bytes());
    std::vector<Tensor> outputs;
    std::vector<void*> to;
    for (const TensorType& type : session.output_types()) to.push_back(outputs.emplace_back(type).bytes());
    if (observer) {
      session.observe(from, to, observer);
    } else {
      session.run(from, to);
    }
    return outputs;
  }

  /// Runs the nodes up to `last` as a model of their own, whose outputs are the values that the rest would read.
  std::vector<Result> run_fused_through(OriginId last) const {
    Graph cut = with_weights(source_);  // Packing changes a constant.
    cut.outputs.clear();
    cut.effects.clear();
    for (ValueId value = 0; value < value_count(); ++value) {
      const Node& node = cut[value];
      if (is_computed(value) && node.origin <= last && last < last_reader_[value]) cut.outputs.push_back({"", value});
    }
    const std::vector<Tensor> outputs =
        run(std::make_shared<Program>(cut, program_->kernel_table(), program_->accelerator()));
    std::vector<Result> results;
    results.reserve(outputs.size());
    for (size_t i = 0; i < outputs.size(); ++i) results.push_back({cut.outputs[i].value, outputs[i]});
    return results;
  }

  /// Whether the outputs are wrong if the reference path takes over the results of the nodes up to `last`.
  bool spoils_outputs(std::span<const Result> results, OriginId last) const {
    std::vector<Tensor> values = expected_;
    for (const Result& result : results) values[place_[result.value]] = result.tensor;
    Graph rest = reference_;
    rest.inputs.clear();
    std::vector<Tensor> given;
    for (size_t value = 0; value < rest.nodes.size(); ++value) {
      Node& node = rest.nodes[value];
      if (node.op && !node.is_constant() && node.origin > last) continue;
      node = {};
      rest.inputs.push_back({"", static_cast<ValueId>(value)});
      given.push_back(values[value]);
    }
    try {
      const ScopedFloatState float_state;
      values = evaluate_graph(rest, given);
    } catch (const Error& error) {
      if (error.fault() != Fault::kInvalidInput) throw;
      return true;  // The results have led to an index out of range, say.
    }
    return std::any_of(source_.outputs.begin(), source_.outputs.end(), [&](const Port& output) {
      return error_of({output.value, values[place_[output.value]]}) > tolerance_;
    });
  }

  std::optional<Parting> search_node_by_node() const {
    std::vector<Result> results;
    std::vector<Parting> suspects;
    run(program_, [&](const Observation& seen) {
      if (!seen.has_run) return;
      Parting node = {static_cast<OriginId>(&seen.origin - source_.origins->data())};
      for (size_t i = 0; i < seen.outputs.size(); ++i) {
        const ValueId value = seen.origin.outputs[i].value;
        if (!is_computed(value) || source_[value].origin != node.origin) continue;
        results.push_back({value, Tensor::copy_of(seen.outputs[i].type(), seen.outputs[i].bytes())});
        node.error = std::max(node.error, error_of(results.back()));
      }
      if (node.error > tolerance_) suspects.push_back(node);
    });
    return first_found(suspects.size(), [&](size_t i) {
      return spoils_outputs(results, suspects[i].origin) ? std::optional(suspects[i]) : std::nullopt;
    });
  }

  std::optional<Parting> search_fused() const {
    std::vector<OriginId> cuts;
    for (ValueId value = 0; value < value_count(); ++value) {
      const OriginId origin = source_[value].origin;
      if (is_computed(value) && (cuts.empty() || cuts.back() < origin)) cuts.push_back(origin);
    }
    return first_found(cuts.size(), [&](size_t i) -> std::optional<Parting> {
      const std::vector<Result> results = run_fused_through(cuts[i]);
      if (!spoils_outputs(results, cuts[i])) return std::nullopt;
      Parting node = {.origin = cuts[i], .only_when_fused = true};
      for (const Result& result : results) {
        if (source_[result.value].origin == node.origin) node.error = std::max(node.error, error_of(result));
      }
      return node;
    });
  }

  const std::shared_ptr<const Program>& program_;
  const Graph& source_;
  const SessionOptions& options_;
  std::span<const Tensor> inputs_;
  double tolerance_;
  std::vector<Shape> shapes_;
  std::vector<OriginId> last_reader_;  ///< For each value of the source; none if the outputs do not need it.
  Graph reference_;
  std::vector<ValueId> place_;    ///< Where each needed value of the source is in `reference_`.
  std::vector<Tensor> expected_;  ///< For each value of `reference_`.
};

}  // namespace

Verdict check_program(const std::shared_ptr<const Program>& program, const SessionOptions& options,
                      std::span<const Tensor> inputs, double tolerance) {
  const auto is_plain = [](const Node& node) {
    return node.type.form == Form::kTensor && node.type.dtype != DType::kString && !is_half(node.type.dtype);
  };
  const Graph& source = program->source();
  std::vector<Value> values(inputs.begin(), inputs.end());
  if (!source.variables.empty() || !std::all_of(source.nodes.begin(), source.nodes.end(), is_plain) ||
      program->first_phase(values, Purpose::kObservation)->open) {
    return check_in_phases(program, options, inputs, tolerance);
  }
  return Checker(program, options, inputs, tolerance).verdict();
}

}  // namespace sporeling
