#pragma once

#include <memory>
#include <vector>

#include "ir/ops/control.h"
#include "runtime/executor.h"
#include "runtime/program.h"

namespace sporeling {

/// One run of a model that a single plan cannot hold. Each phase computes what the next needs in order to be planned.
class PhasedRun {
 public:
  PhasedRun(const Program& program, Purpose purpose, Executor& executor, const RunContext& context)
      : program_(program), purpose_(purpose), executor_(executor), context_(context) {}

  /// The outputs of the routine that `phase` begins. They may refer to `inputs`, and their strings to this.
  std::vector<Value> run(std::shared_ptr<const Phase> phase, std::vector<Value> inputs);

 private:
  std::vector<Value> run_plan(const std::shared_ptr<const Phase>& phase, Values inputs);
  std::vector<Value> run_open(const Graph& graph, Values inputs);
  Value run_loop(const Loop& loop, std::vector<Value> operands);
  void keep_strings(const Value& value);

  const Program& program_;
  Purpose purpose_;
  Executor& executor_;
  const RunContext& context_;
  CountedVector<Value> string_owners_;
  int64_t iterations_ = 0;
};

}  // namespace sporeling
