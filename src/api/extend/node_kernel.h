#pragma once

#include "api/extend/primitive.h"
#include "formats/ms/outline.h"
#include "include/api/kernel.h"
#include "runtime/session.h"

namespace sporeling::api {

/// One of a model's nodes, as a delegate is shown it. A delegate's kernel may run it, on the data that its tensors then
/// have.
class NodeKernel final : public mindspore::kernel::Kernel {
 public:
  NodeKernel(const ms::Outline& outline, const ms::Outline::Node& node, const std::vector<mindspore::MSTensor>& tensors,
             const mindspore::Context* context);

  int Prepare() override { return 0; }
  int ReSize() override { return 0; }
  int InferShape() override;
  int Execute() override;

 private:
  /// A model of this node alone, at its inputs' present sizes.
  Session& session();
  std::vector<mindspore::MSTensor> variable_inputs() const;

  SharedPrimitive owned_;
  Recipe recipe_;
  std::vector<bool> is_constant_;
  std::shared_ptr<const std::vector<Origin>> origins_;
  std::optional<Session> session_;
};

}  // namespace sporeling::api
