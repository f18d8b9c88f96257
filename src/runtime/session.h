#pragma once

#include <memory>
#include <span>
#include <vector>

#include "ir/graph.h"
#include "runtime/executor.h"

namespace sporeling {

class Program;
enum class Purpose;

/// One instance of a model: its present sizes, its variables and its arena. For one thread at a time.
class Session {
 public:
  /// Plans for the declared sizes at once, if they are all static.
  Session(std::shared_ptr<const Program> program, SessionOptions options,
          std::shared_ptr<Workspace> workspace = nullptr);

  /// The model as it was read.
  const Graph& graph() const;

  /// Whether the inputs have static shapes, which running needs.
  bool is_sized() const { return phase_ != nullptr; }
  const std::vector<TensorType>& input_types() const { return input_types_; }
  /// As far as they are known before a run.
  const std::vector<TensorType>& output_types() const { return output_types_; }
  /// Of a sized session: the multiplies and adds of the convolutions and matrix products that are known before a run.
  double flops() const;
  /// Of a sized session: whether a run makes the outputs itself, as `results`, and takes no memory for them. It does if
  /// the way through the model depends on data, or an output holds strings.
  bool makes_outputs() const { return makes_outputs_; }
  /// They last until the next run.
  std::span<const Tensor> results() const { return results_; }

  /// Gives each input a static shape of its declared rank. Extents that the file fixes may change too, if every node
  /// can follow. Fails with `kInvalidInput` if not, and any failure leaves the session as it was.
  void resize(std::span<const Shape> shapes);

  /// Goes on with the same graph under other weights, and keeps its sizes and variables. A failure changes nothing.
  void replace_program(std::shared_ptr<const Program> program);

  struct Footprint {
    size_t weights = 0;
    size_t workspace = 0;
    size_t ports = 0;          ///< The inputs, the outputs and the variables.
    bool is_complete = false;  ///< False if a run makes further plans, which this cannot foresee.
  };
  /// In bytes, for a run at these shapes, as `resize` takes them. Allocates none of it.
  Footprint footprint(std::span<const Shape> shapes) const;
  /// Of a sized session: what `borrow_workspace` must be given.
  size_t workspace_bytes() const;
  /// Runs in `memory` from now on, or fails to if that is too small. Null ends this. The plans of an observed run and
  /// of later phases use the session's own workspace where they do not fit.
  void borrow_workspace(std::span<std::byte> memory);
  void share_workspace(std::shared_ptr<Workspace> workspace) { executor_.share(std::move(workspace)); }
  /// Frees the workspace and the plans for other sizes.
  void release_memory();

  /// Each pointer is to a dense tensor of the matching type, aligned for its elements. No output may overlap an input.
  /// The variables change only if the run succeeds.
  void run(std::span<const void* const> inputs, std::span<void* const> outputs, const Interrupts& interrupts = {});
  /// The same from and to tensors, which costs their allocation.
  std::vector<Tensor> compute(Tensors inputs);
  /// Runs node by node, which is slower, since nothing is fused across the file's nodes.
  void observe(std::span<const void* const> inputs, std::span<void* const> outputs, const Observer& observer,
               const Interrupts& interrupts = {});
  /// The same, by the primitives' own slow definitions.
  void observe_reference(std::span<const void* const> inputs, std::span<void* const> outputs, const Observer& observer);
  /// Runs once, and times each step.
  std::vector<StepTime> profile(std::span<const void* const> inputs, std::span<void* const> outputs);

 private:
  struct Request;

  /// Calls `use` with the inputs' types for these shapes, and blames them for its failure.
  void with_types(std::span<const Shape> shapes, const std::function<void(std::vector<TensorType>)>& use) const;
  void adopt(std::vector<TensorType> input_types);
  /// `inputs` may be empty, for values that have their types alone.
  std::vector<Value> arguments(std::span<const TensorType> types, std::span<const void* const> inputs) const;
  void perform(const Request& request);
  void run_whole(const std::shared_ptr<const Phase>& phase, const Request& request, const RunContext& context);
  void run_in_phases(const std::shared_ptr<const Phase>& phase, const Request& request, const RunContext& context);

  std::shared_ptr<const Program> program_;
  Executor executor_;
  std::shared_ptr<const Phase> phase_;
  bool makes_outputs_ = false;
  std::vector<TensorType> input_types_;
  std::vector<TensorType> output_types_;
  std::vector<Tensor> variables_;
  std::vector<Tensor> next_variables_;
  std::vector<Tensor> results_;
};

}  // namespace sporeling
