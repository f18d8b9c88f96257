#include "api/train/expressions.h"

#include "api/failure.h"

namespace sporeling::api {

using mindspore::Expr;
using mindspore::kLiteParamInvalid;

void Assembly::begin_node(const std::string& name, const std::string& type) {
  builder().set_origin(static_cast<OriginId>(origins_.size()));
  origins_.push_back({name.empty() ? type : name, type});
}

ValueId Assembly::value_of(Expr* expression) {
  const Expr::Application& application = *non_null(expression, "an expression").application;
  if (!results_.contains(&application)) {
    const Layer& layer = *application.layer;
    if (!layer.compose || application.inputs.size() != layer.inputs)
      refuse(kLiteParamInvalid, "the node '", layer.name, "' (", layer.type, ") cannot be applied to ",
             application.inputs.size(), " values");
    std::vector<ValueId> inputs;
    for (const std::shared_ptr<Expr>& input : application.inputs) inputs.push_back(value_of(input.get()));
    Layer named = {.name = application.name};
    begin_node(layer.type == "SoftmaxCrossEntropy" ? "_loss_fn" : layer.name, layer.type);
    const Origin origin = origins_.back();
    try {
      results_[&application] = layer.compose(*this, layer.inputs == 0 ? named : layer, inputs);
    } catch (const Error& error) {
      refuse(kLiteParamInvalid, origin, ": ", error.what());
    }
  }
  return results_[&application][expression->index];
}

ValueId Assembly::weight(const Layer& layer, const std::string& role, const std::function<Tensor(uint64_t)>& initial) {
  const auto [entry, is_new] = weights_.try_emplace({&layer, role});
  if (!is_new) return entry->second;
  std::string name = layer.name.empty() ? role : concat(layer.name, ".", role);
  if (!names_.insert(name).second) name += concat("#", owners_.size());
  owners_.push_back(&layer);
  return entry->second = builder().weight(name, std::make_shared<Constant>(initial(owners_.size())));
}

std::string training_file_of(mindspore::Net& net, mindspore::Node& optimizer, const std::vector<Expr*>& inputs) {
  const mindspore::NodeImpl& node = mindspore::NodeImpl::of(optimizer);
  if (!node.adam) refuse(kLiteParamInvalid, "that node is no optimiser");
  Builder builder;
  Assembly assembly(builder);
  for (Expr* input : inputs) assembly.value_of(input);
  const std::vector<Expr*> outputs = net(inputs);
  if (outputs.size() != 1)
    refuse(kLiteParamInvalid, "the net must give its loss alone, but gives ", outputs.size(), " values");
  builder.output("loss", assembly.value_of(outputs[0]));
  if (builder.graph().inputs.size() != inputs.size())
    refuse(kLiteParamInvalid, "the inputs must be all that `Create` has made for the net, each once");
  std::vector<size_t> trained;
  for (size_t i = 0; i < assembly.owners().size(); ++i) {
    const auto is_owner = [&](const std::shared_ptr<Layer>& layer) { return layer.get() == assembly.owners()[i]; };
    if (!node.learnt || std::ranges::any_of(node.learnt->layers, is_owner)) trained.push_back(i);
  }
  if (trained.empty())
    refuse(kLiteParamInvalid, "the optimiser has none of the net's weights; are its layers registered?");
  Graph graph = std::move(builder).finish(assembly.origins());
  graph.has_channels_last = true;
  return ms::write_training(std::move(graph), trained, *node.adam);
}

}  // namespace sporeling::api

namespace mindspore {

Node* NodeImpl::make(const std::function<sporeling::api::Layer()>& layer) {
  return sporeling::api::value_of([&] {
    auto node = std::make_unique<Node>();
    *of(*node).layer = layer();
    return node.release();
  });
}

std::vector<Expr*> NodeImpl::apply(const std::vector<Expr*>& inputs, std::string name) {
  const auto application = std::make_shared<Expr::Application>(Expr::Application{layer, {}, std::move(name)});
  for (Expr* input : inputs) application->inputs.push_back(input != nullptr ? input->shared_from_this() : nullptr);
  std::vector<Expr*> results;
  while (results.size() < layer->outputs) {
    Expr& result = *made.emplace_back(std::make_shared<Expr>());
    result.application = application;
    result.index = results.size();
    results.push_back(&result);
  }
  return results;
}

Node::Node() : impl_(std::make_shared<NodeImpl>()) {}

Expr* Node::Create(std::string name) { return impl_->apply({}, std::move(name))[0]; }

std::vector<Expr*> Node::operator()(const std::vector<Expr*>& inputs) { return impl_->apply(inputs); }

}  // namespace mindspore
