#pragma once

#include "api/helpers.h"
#include "include/api/delegate.h"

namespace sporeling::test {

/// A kernel made of a function, which logs its life.
class FunctionKernel : public kernel::Kernel {
 public:
  using Body = std::function<int(std::vector<MSTensor>& inputs, std::vector<MSTensor>& outputs)>;

  FunctionKernel(const std::vector<MSTensor>& inputs, const std::vector<MSTensor>& outputs,
                 const schema::Primitive* primitive, const Context* context, Body body, std::string* log = nullptr)
      : Kernel(inputs, outputs, primitive, context), body_(std::move(body)), log_(log) {}
  ~FunctionKernel() override { note("destroy "); }

  int Prepare() override { return note("prepare "); }
  int ReSize() override { return note("resize "); }
  int Execute() override { return note("execute ") + body_(inputs_, outputs_); }

 private:
  int note(const char* event) {
    if (log_ != nullptr) *log_ += event;
    return 0;
  }

  Body body_;
  std::string* log_;
};

class FunctionDelegate : public Delegate {
 public:
  using Body = std::function<Status(LiteDelegateGraph&)>;

  explicit FunctionDelegate(Body body, StatusCode start = kSuccess) : body_(std::move(body)), start_(start) {}

  Status Init() override { return start_; }
  Status Build(LiteDelegateGraph* model) override { return body_(*model); }

 private:
  Body body_;
  StatusCode start_;
};

inline std::shared_ptr<Context> delegating(const FunctionDelegate::Body& body, StatusCode start = kSuccess) {
  auto context = cpu_context();
  context->SetDelegate(std::make_shared<FunctionDelegate>(body, start));
  return context;
}

/// Replaces a node by a kernel that runs it.
inline KernelIter wrap(LiteDelegateGraph& model, KernelIter node, int& runs) {
  const auto body = [own = *node, &runs](const auto&...) {
    ++runs;
    return own->Execute();
  };
  return model.Replace(node, node + 1,
                       new FunctionKernel((*node)->inputs(), (*node)->outputs(), nullptr, nullptr, body));
}

/// The first output is `function` of each element of the first input.
inline FunctionKernel::Body mapping(const std::function<float(float)>& function) {
  return [function](std::vector<MSTensor>& inputs, std::vector<MSTensor>& outputs) {
    std::ranges::transform(values_of(inputs[0]), static_cast<float*>(outputs[0].MutableData()), function);
    return 0;
  };
}

}  // namespace sporeling::test
