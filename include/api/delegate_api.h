#pragma once

#include <memory>
#include <vector>

#include "include/api/status.h"
#include "include/api/types.h"

namespace mindspore {

/// What a context holds. A model can only use one that is a `Delegate`.
class MS_API AbstractDelegate {
 public:
  AbstractDelegate() = default;
  AbstractDelegate(const std::vector<MSTensor>& inputs, const std::vector<MSTensor>& outputs)
      : inputs_(inputs), outputs_(outputs) {}
  virtual ~AbstractDelegate() = default;

  const std::vector<MSTensor>& inputs() { return inputs_; }
  const std::vector<MSTensor>& outputs() { return outputs_; }

 protected:
  std::vector<MSTensor> inputs_;
  std::vector<MSTensor> outputs_;
};

/// The node-by-node form of a delegate. See `Delegate` for when each of these is called.
template <typename Graph, typename Node, typename Kernel>
class MS_API IDelegate : public AbstractDelegate {
 public:
  using AbstractDelegate::AbstractDelegate;

  virtual void ReplaceNodes(const std::shared_ptr<Graph>& graph) = 0;
  virtual bool IsDelegateNode(const std::shared_ptr<Node>& node) = 0;
  virtual std::shared_ptr<Kernel> CreateKernel(const std::shared_ptr<Node>& node) = 0;
};

}  // namespace mindspore
