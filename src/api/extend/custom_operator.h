#pragma once

#include <mutex>

#include "api/extend/driver.h"
#include "api/extend/host.h"
#include "api/extend/primitive.h"

namespace sporeling::api {

/// A custom node, and the registered kernels that compute it: one for each run that is in it at the same time.
class CustomOperator final : public Foreign {
 public:
  CustomOperator(CustomNode node, std::shared_ptr<const Host> host);

  const SharedPrimitive& primitive() const { return primitive_; }
  /// Of unknown form where the file has none.
  std::vector<TensorType> declared_types() const;
  /// Refuses unless some kernel is registered for its type.
  void require_kernel() const;

  std::optional<std::vector<TensorType>> infer(Operands operands) const override;
  bool has_shape_rule() const override;
  std::vector<Tensor> run(Tensors inputs, Tensors places) const override;

 private:
  using Lease = std::unique_ptr<Driver, std::function<void(Driver*)>>;
  /// An idle kernel, or else a new one for these inputs.
  template <typename Inputs>
  Lease lease(Inputs inputs) const;
  std::shared_ptr<mindspore::kernel::MSKernel> create(const std::vector<mindspore::MSTensor>& inputs,
                                                      const std::vector<mindspore::MSTensor>& outputs) const;

  std::shared_ptr<const Host> host_;
  SharedPrimitive primitive_;
  CustomNode node_;
  mutable std::mutex mutex_;
  mutable Declaration declared_;
  mutable std::vector<bool> is_constant_;
  mutable std::vector<std::unique_ptr<Driver>> drivers_;
  mutable std::vector<Driver*> idle_;
};

}  // namespace sporeling::api
