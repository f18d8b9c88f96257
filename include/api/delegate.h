#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "include/api/delegate_api.h"
#include "include/api/kernel.h"

namespace mindspore {

enum SchemaVersion { SCHEMA_INVALID = -1, SCHEMA_CUR = 0, SCHEMA_V0 = 1 };

using KernelIter = std::vector<kernel::Kernel*>::iterator;

/// A model as a delegate sees it: a kernel for each node, in the order in which they run. It lasts only for `Build`.
///
/// Nodes are joined by the tensors that they share. A constant has its data, and an extent that is not known yet is -1.
template <class T>
class DelegateModel {
 public:
  DelegateModel(std::vector<kernel::Kernel*>* kernels, const std::vector<MSTensor>& inputs,
                const std::vector<MSTensor>& outputs, const std::map<kernel::Kernel*, const T*>& primitives,
                SchemaVersion version)
      : kernels_(kernels), inputs_(inputs), outputs_(outputs), primitives_(primitives), version_(version) {}

  std::vector<kernel::Kernel*>* nodes() { return kernels_; }
  KernelIter BeginKernelIterator() { return kernels_->begin(); }
  KernelIter EndKernelIterator() { return kernels_->end(); }

  /// Null for a kernel that is not one of the model's own.
  const T* GetPrimitive(kernel::Kernel* kernel) const {
    return primitives_.count(kernel) > 0 ? primitives_.at(kernel) : nullptr;
  }

  /// Puts `graph_kernel` in the place of a run of nodes, and returns the position after it. Other iterators become
  /// invalid. If `from` is the end, nothing changes and the result is the beginning.
  ///
  /// The model takes the kernel, which must come from `new`. Its inputs must be the model's tensors or constants, and
  /// its outputs those that later nodes or the caller need. The replaced kernels, their primitives and their constants
  /// last as long as the model.
  KernelIter Replace(KernelIter from, KernelIter end, kernel::Kernel* graph_kernel) {
    if (from == kernels_->end()) return kernels_->begin();
    return kernels_->insert(kernels_->erase(from, end), graph_kernel) + 1;
  }

  const std::vector<MSTensor>& inputs() { return inputs_; }
  const std::vector<MSTensor>& outputs() { return outputs_; }
  /// A model of any format is shown in the current schema.
  SchemaVersion GetVersion() const { return version_; }

 protected:
  std::vector<kernel::Kernel*>* kernels_;
  const std::vector<MSTensor>& inputs_;
  const std::vector<MSTensor>& outputs_;
  const std::map<kernel::Kernel*, const T*>& primitives_;
  SchemaVersion version_;
};

using LiteDelegateGraph = DelegateModel<schema::Primitive>;

/// Takes over some of a model's nodes, when it is set on the context. Building calls `Init`, `Build` and
/// `ReplaceNodes`, and then `CreateKernel` for each remaining node of which `IsDelegateNode` holds. The model keeps the
/// delegate alive.
class MS_API Delegate : public IDelegate<LiteDelegateGraph, kernel::Kernel, kernel::Kernel> {
 public:
  using IDelegate::IDelegate;

  /// With `kLiteNotSupport` the model does without the delegate. Any other failure is the build's.
  virtual Status Init() = 0;
  virtual Status Build(LiteDelegateGraph* model) = 0;

  void ReplaceNodes(const std::shared_ptr<LiteDelegateGraph>& /*graph*/) override {}
  bool IsDelegateNode(const std::shared_ptr<kernel::Kernel>& /*node*/) override { return false; }
  std::shared_ptr<kernel::Kernel> CreateKernel(const std::shared_ptr<kernel::Kernel>& node) override { return node; }
};

/// There is no Core ML here, so a model that is given this one runs on the context's devices.
class MS_API CoreMLDelegate : public Delegate {
 public:
  CoreMLDelegate();
  /// Both give `kLiteNotSupport`.
  Status Init() override;
  Status Build(LiteDelegateGraph* model) override;
};

}  // namespace mindspore
