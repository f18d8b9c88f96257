#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "api/bindings.h"
#include "api/loading.h"
#include "include/api/metrics/metrics.h"
#include "include/api/types.h"
#include "ir/lineage.h"
#include "runtime/check.h"
#include "runtime/session.h"

namespace sporeling::api {

/// A caller's tensors, wherever they are kept: C++ has a vector of them, and C an array of handles.
struct TensorList {
  size_t count = 0;
  std::function<const mindspore::MSTensor&(size_t)> at;

  /// Refers to `tensors`, and allocates nothing.
  static TensorList of(const std::vector<mindspore::MSTensor>& tensors);
};

/// A session, and the tensors through which callers reach it.
class BuiltModel {
 public:
  /// Without a workspace it has one of its own.
  BuiltModel(Loaded loaded, const Settings& settings, std::shared_ptr<Workspace> workspace = nullptr);

  const Program& program() const { return *program_; }
  /// Refuses if a delegate has changed it.
  const Graph& file_graph() const;
  const Session& session() const { return session_; }
  const SessionOptions& options() const { return options_; }
  const std::vector<mindspore::MSTensor>& inputs() const { return inputs_; }
  /// Those of the present mode.
  const std::vector<mindspore::MSTensor>& outputs() const { return is_training() ? training_->outputs : outputs_; }
  const std::vector<Port>& output_ports() const {
    return (is_training() ? training_->learner.graph() : session_.graph()).outputs;
  }
  const std::vector<mindspore::MSTensor>& predictions() const { return outputs_; }

  bool is_trainable() const { return training_ != nullptr; }
  /// Refuses unless it is.
  Training& trainable() const;
  bool is_training() const { return training_ && training_->is_on; }
  void set_train_mode(bool is_on);

  /// A failure changes nothing.
  void resize(const TensorList& inputs, std::span<const std::vector<int64_t>> shapes);
  /// A failure of either changes nothing.
  void update_weights(const std::vector<mindspore::MSTensor>& weights);
  void update_weights(const NamedWeights& weights, const WeightCheck& check);
  void predict(const TensorList& inputs, const mindspore::MSKernelCallBack& before,
               const mindspore::MSKernelCallBack& after, const Interrupts& interrupts = {});
  /// The same, and then assigns `outputs`, which cannot fail: a training step that fails must have learnt nothing.
  void predict(const TensorList& inputs, std::vector<mindspore::MSTensor>& outputs,
               const mindspore::MSKernelCallBack& before, const mindspore::MSKernelCallBack& after,
               const Interrupts& interrupts = {});
  std::vector<StepTime> profile();
  Verdict check(double tolerance);

  /// As the session's. It also takes whatever else a run at the present sizes would.
  void borrow_workspace(std::span<std::byte> memory);
  void share_workspace(std::shared_ptr<Workspace> workspace) { session_.share_workspace(std::move(workspace)); }
  void release_memory();

  std::vector<mindspore::Metrics*> metrics;

 private:
  void take_program(Graph graph);
  void bind_input(size_t index, const mindspore::MSTensor& given);
  void bind_output(size_t index);
  void begin_run(const TensorList& inputs);
  std::vector<Tensor> bound_inputs();
  void end_run();

  std::shared_ptr<const Program> program_;
  bool is_delegated_;
  std::shared_ptr<Training> training_;
  SessionOptions options_;
  Session session_;
  std::vector<mindspore::MSTensor> inputs_;
  std::vector<mindspore::MSTensor> outputs_;
  Bindings bindings_;
  std::vector<Tensor> strings_;  ///< For each input that has them, in the engine's form.
};

}  // namespace sporeling::api
