#include "api/extend/extensions.h"

#include "api/extend/custom_operator.h"
#include "api/extend/delegation.h"
#include "api/extend/registry.h"
#include "api/failure.h"
#include "formats/ms/write/restate.h"
#include "include/api/delegate.h"

namespace sporeling::api {
namespace {

class Unchosen final : public Foreign {
 public:
  std::optional<std::vector<TensorType>> infer(Operands /*operands*/) const override { return std::nullopt; }
  std::vector<Tensor> run(Tensors /*inputs*/, Tensors /*places*/) const override {
    fail(Fault::kUnsupported, "it has no kernel");
  }
};

}  // namespace

Extensions::Extensions(const mindspore::Context& context, const Config& config)
    : host_(std::make_shared<Host>(Host{context, config})) {
  if (!context.get_delegate()) return;
  const std::shared_ptr<mindspore::Delegate> delegate = context.GetDelegate();
  if (!delegate) refuse(mindspore::kLiteParamInvalid, "the context's delegate must derive from Delegate");
  const mindspore::Status started = delegate->Init();
  if (started == mindspore::kLiteNotSupport) return;
  if (!started) refuse(started.StatusCode(), "the delegate has failed in Init: ", started.ToString());
  host_->delegate = delegate;
}

ms::Reviser Extensions::reviser() {
  if (!host_->delegate && !replaces_operators(providers_of(&host_->context))) return nullptr;
  return [this](const ms::Outline& outline) {
    std::vector<ms::Turn> turns = delegate_nodes(outline, host_);
    is_delegated_ = !turns.empty();
    return turns;
  };
}

Graph Extensions::read(std::shared_ptr<const FileBytes> file, ReadOptions options) {
  options.reviser = reviser();
  options.resolve_custom = [this](CustomNode node) -> std::shared_ptr<const Foreign> {
    if (!host_->delegate && !has_custom_kernel(node.type)) return nullptr;
    has_custom_nodes_ = true;
    return std::make_shared<CustomOperator>(std::move(node), host_);
  };
  return read_model(std::move(file), options);
}

Graph Extensions::apply(Graph graph) {
  const ms::Reviser revise = reviser();
  return revise ? ms::revise_as_written(std::move(graph), revise) : std::move(graph);
}

std::optional<Graph> read_unless_custom(std::shared_ptr<const FileBytes> file, const Secret& secret) {
  bool is_custom = false;
  const auto note = [&](const CustomNode&) {
    is_custom = true;
    return std::make_shared<Unchosen>();
  };
  Graph graph = read_model(std::move(file), {.secret = secret, .resolve_custom = note});
  return is_custom ? std::nullopt : std::optional(std::move(graph));
}

}  // namespace sporeling::api

// Here the type of a delegate is complete.
void mindspore::Context::SetDelegate(const std::shared_ptr<Delegate>& delegate) { set_delegate(delegate); }
std::shared_ptr<mindspore::Delegate> mindspore::Context::GetDelegate() const {
  return std::dynamic_pointer_cast<Delegate>(get_delegate());
}
