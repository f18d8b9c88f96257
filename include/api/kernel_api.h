#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "include/api/status.h"
#include "include/api/types.h"

namespace mindspore {

class Context;

namespace kernel {

/// Computes a node, or several. Its functions return 0 or a status code, with which the model's call then fails.
///
/// `Prepare` comes once, `ReSize` whenever the shapes have changed since, and `Execute` in each run, never on two
/// threads at once. A constant input has its data in all three. The other tensors have theirs only in `Execute`, and at
/// any address.
class MS_API MSKernel {
 public:
  MSKernel() = default;
  MSKernel(std::vector<MSTensor> inputs, std::vector<MSTensor> outputs, const Context* ctx)
      : context_(ctx), inputs_(std::move(inputs)), outputs_(std::move(outputs)) {}
  virtual ~MSKernel() = default;

  /// Gives the outputs their types and shapes. `kLiteInferInvalid` leaves that to `Execute`, which makes a run slower.
  virtual int InferShape() { return static_cast<int>(kLiteError); }
  virtual int Prepare() = 0;
  virtual int Execute() = 0;
  virtual int ReSize() = 0;

  virtual const std::vector<MSTensor>& inputs() { return inputs_; }
  virtual void set_inputs(const std::vector<MSTensor>& in_tensors) { inputs_ = in_tensors; }
  virtual void set_input(MSTensor in_tensor, int index) { std::swap(inputs_.at(index), in_tensor); }
  virtual const std::vector<MSTensor>& outputs() { return outputs_; }
  virtual void set_outputs(const std::vector<MSTensor>& out_tensors) { outputs_ = out_tensors; }
  virtual void set_output(MSTensor out_tensor, int index) { std::swap(outputs_.at(index), out_tensor); }

  virtual std::string name() const { return name_; }
  void set_name(const std::string& name) { name_ = name; }
  const Context* context() const { return context_; }

  /// Empty for a key that it lacks, as is the next.
  std::string GetAttr(const std::string& key) const { return attrs_.count(key) > 0 ? attrs_.at(key) : std::string(); }
  /// A section of the model's configuration, from `Prepare` on.
  std::map<std::string, std::string> GetConfig(const std::string& section) const {
    if (config_ == nullptr || config_->count(section) == 0) return {};
    return config_->at(section);
  }
  void SetConfig(const std::map<std::string, std::map<std::string, std::string>>* config) { config_ = config; }

 protected:
  void SetAttr(const std::string& key, const std::string& value) { attrs_[key] = value; }

  std::string name_;
  const Context* context_ = nullptr;
  std::vector<MSTensor> inputs_;
  std::vector<MSTensor> outputs_;
  std::map<std::string, std::string> attrs_;
  const std::map<std::string, std::map<std::string, std::string>>* config_ = nullptr;
};

/// A kernel that knows its node's operator and options.
template <typename Primitive>
class MS_API IKernel : public MSKernel {
 public:
  IKernel() = default;
  IKernel(const std::vector<MSTensor>& inputs, const std::vector<MSTensor>& outputs, const Primitive* primitive,
          const Context* ctx)
      : MSKernel(inputs, outputs, ctx), primitive_(primitive) {}

  const Primitive* primitive() const { return primitive_; }

 protected:
  const Primitive* primitive_ = nullptr;
};

}  // namespace kernel
}  // namespace mindspore
