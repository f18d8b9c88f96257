#pragma once

#include <list>
#include <map>

#include "train/descent.h"
#include "train/step.h"
#include "train/step_graph.h"

namespace sporeling::train {

struct LearnerOptions {
  SessionOptions session;
  const kernels::Kernels* kernels = &kernels::best();
  Modes modes;
  bool rebatches = false;
  uint64_t seed = 0;
  float largest_norm = 0;  ///< Gradients are scaled down to it, unless it is 0.
  /// An update whose gradients are not finite is left out, and halves the loss scale. So many in a row that are finite
  /// double it.
  std::optional<int64_t> scale_period;
  int64_t accumulated = 1;  ///< The runs whose gradients make one update. With 0 they wait for `apply`.
  bool averages = false;    ///< Their mean is taken, and not their sum.
};

/// Runs a graph that has `Update`s, and carries those out. The graph's variables hold all that is learnt.
class Learner {
 public:
  /// A run gives the graph's outputs, and then `predictions`. Its first output of one float is its loss.
  Learner(Graph graph, std::vector<Port> predictions, const LearnerOptions& options);

  /// Its variables' `initial` are their present values.
  const Graph& graph() const { return graph_; }
  const std::vector<Port>& predictions() const { return predictions_; }
  const LearnerOptions& options() const { return options_; }
  /// Drops the gradients that have been accumulated.
  void set_options(const LearnerOptions& options);

  /// Plans for these shapes, and gives the types of what a run gives.
  std::vector<TensorType> prepare(std::span<const Shape> shapes, bool is_training = true);

  /// The results last until the next call. After a loss that is not finite, or a lack of memory, nothing has changed.
  Tensors train(Tensors inputs, const Interrupts& interrupts = {}, const Observer* observer = nullptr,
                std::vector<StepTime>* times = nullptr);
  Tensors evaluate(Tensors inputs);
  /// Updates by what has been accumulated, if anything has.
  void flush();
  /// Frees the arena, and with it the latest results and gradients.
  void release();

  /// The positions of the variables that are trained, which is also the order of gradients.
  std::vector<size_t> trained() const;
  /// Those of the optimisers' settings, such as the momentum, but for the learning rate.
  std::vector<size_t> settings() const;
  /// What has been accumulated, or else the latest run's if nothing has run since, or else zeros.
  std::vector<Tensor> gradients() const;
  /// Updates by these, and drops what has been accumulated.
  void apply(Tensors gradients, float scale = 1);
  /// `value` has the variable's type.
  void set_variable(size_t position, const Tensor& value);

  float learning_rate() const;
  void set_learning_rate(float rate);

  struct Progress {
    int64_t runs = 0;
    int64_t updates = 0;
    int64_t pending = 0;       ///< The runs whose gradients `sums` holds.
    std::vector<Tensor> sums;  ///< Empty unless gradients accumulate.
  };
  const Progress& progress() const { return progress_; }
  void set_progress(Progress progress) { progress_ = std::move(progress); }

 private:
  struct Target {
    Update update;
    std::vector<ValueId> operands;
  };
  struct Planned {
    std::vector<Shape> shapes;
    bool is_training;
    bool is_observed;
    float loss_scale;
    std::vector<size_t> statistics;
    Step step;
  };

  void take_updates();
  Tensor& tensor_at(ValueId variable);
  float number(ValueId value) const;
  const Planned& plan(std::span<const Shape> shapes, bool is_training, bool is_observed);
  Tensors run(const Planned& planned, Tensors inputs, const RunContext& context);
  void accumulate(Team& team, Tensors gradients);
  void adapt_loss_scale(bool has_overflowed);
  void update(Team& team, Tensors gradients, float scale);

  Graph graph_;
  std::vector<Port> predictions_;
  LearnerOptions options_;
  Executor executor_;
  std::vector<Target> targets_;
  Descender descender_;
  std::vector<kernels::Descent> descents_;  ///< One for each target.
  std::vector<bool> is_frozen_;
  std::vector<size_t> assigned_;       ///< The variables that the graph itself changes.
  std::map<ValueId, float> computed_;  ///< The optimisers' numbers that the graph computes, as of the latest run.
  std::optional<float> rate_;          ///< In place of a learning rate that is no variable.
  std::list<Planned> plans_;           ///< The latest first.
  bool rounds_gradients_ = false;
  int64_t updates_at_scale_ = 0;
  Progress progress_;
  Tensors latest_gradients_;
};

}  // namespace sporeling::train
