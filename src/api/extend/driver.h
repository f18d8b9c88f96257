#pragma once

#include <optional>

#include "include/api/kernel_api.h"
#include "ir/op.h"

namespace sporeling::api {

/// The types that a model declares for a node's outputs, which hold only for the inputs that it has at the model's own
/// sizes.
class Declaration {
 public:
  explicit Declaration(std::vector<TensorType> outputs = {}) : outputs_(std::move(outputs)) {}
  /// Empty unless `inputs` are like the first that this was given.
  std::vector<TensorType> for_inputs(Operands inputs);

 private:
  std::vector<TensorType> outputs_;
  std::optional<std::vector<Shape>> first_;
};

/// Takes one of the user's kernels through its life, and lends it the engine's tensors. For one thread at a time.
class Driver {
 public:
  using Types = std::vector<TensorType>;

  /// `inputs` and `outputs` are the kernel's tensors that the engine supplies.
  Driver(std::shared_ptr<mindspore::kernel::MSKernel> kernel, std::vector<mindspore::MSTensor> inputs,
         std::vector<mindspore::MSTensor> outputs);

  /// Gives `handles` these types, and the elements that are known, for as long as it lives.
  class Loan {
   public:
    Loan(std::span<const mindspore::MSTensor> handles, Operands operands);
    Loan(std::span<const mindspore::MSTensor> handles, Tensors tensors);
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan();

   private:
    std::span<const mindspore::MSTensor> handles_;
    std::vector<Tensor> kept_;
  };

  /// Asks the kernel, and readies it for these inputs, which are static. None if only a run can tell. `assumed` are the
  /// outputs' types unless it changes them, and may be empty.
  std::optional<Types> infer(Operands inputs, const Types& assumed);
  /// Readies it for these.
  void fit(Operands inputs, const Types& outputs);
  /// As `Foreign::run`.
  std::vector<Tensor> run(Tensors inputs, Tensors places);

 private:
  /// Once the tensors have their types.
  void ready();
  Tensor result(size_t index) const;
  TensorType type_of_output(size_t index) const;
  void check(int code, std::string_view function) const;

  std::shared_ptr<mindspore::kernel::MSKernel> kernel_;
  std::vector<mindspore::MSTensor> inputs_;
  std::vector<mindspore::MSTensor> outputs_;
  std::optional<std::vector<std::vector<int64_t>>> ready_for_;
};

}  // namespace sporeling::api
