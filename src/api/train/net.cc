#include "api/failure.h"
#include "api/sources.h"
#include "api/train/expressions.h"
#include "ir/lineage.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/gather.h"
#include "ir/ops/products.h"
#include "ir/ops/recur.h"
#include "ir/ops/spatial.h"

namespace sporeling::api {
namespace {

/// Whether a float constant that this node reads is a weight.
bool takes_weights(const Op& op) {
  return op.as<Conv>() != nullptr || op.as<MatMul>() != nullptr || op.as<Recur>() != nullptr ||
         op.as<Binary>() != nullptr || op.as<Gather>() != nullptr;
}

std::vector<ValueId> compose_model(const Graph& graph, Assembly& assembly, const Layer& layer,
                                   const std::vector<ValueId>& inputs) {
  require_support(graph.variables.empty() && graph.effects.empty(), "the model keeps a state");
  std::vector<ValueId> copies(graph.nodes.size(), kNoValue);
  for (size_t i = 0; i < inputs.size(); ++i) copies[graph.inputs[i].value] = inputs[i];
  const auto copy_of = [&](ValueId value, const Node* user) {
    const Node& node = graph[value];
    if (!node.is_constant()) return copies[value];
    const bool is_weight = user != nullptr && user->stage == Stage::kData && takes_weights(user->op) &&
                           node.type.dtype == DType::kF32 && element_count(node.type.shape) > 1;
    if (!is_weight) return assembly.builder().constant(node.value->tensor());
    const std::string name(weight_name(*node.value));
    return assembly.weight(layer, concat(name.empty() ? "weight" : name, ":", value),
                           [&](uint64_t) { return node.value->tensor(); });
  };
  for (size_t value = 0; value < copies.size(); ++value) {
    const Node& node = graph.nodes[value];
    if (!node.op) continue;
    require_support(node.op.is_planned(), "the model has control flow, or shapes that depend on its inputs");
    std::vector<ValueId> operands = node.operands;
    for (ValueId& operand : operands) operand = copy_of(operand, &node);
    if (node.origin != kNoOrigin)
      assembly.begin_node((*graph.origins)[node.origin].name, (*graph.origins)[node.origin].type);
    copies[value] = assembly.emit(node.op, operands);
  }
  std::vector<ValueId> outputs;
  outputs.reserve(graph.outputs.size());
  for (const Port& output : graph.outputs) outputs.push_back(copy_of(output.value, nullptr));
  return outputs;
}

std::vector<int> as_integers(const Shape& shape) { return {shape.begin(), shape.end()}; }

}  // namespace
}  // namespace sporeling::api

namespace mindspore {

using sporeling::api::Layer;
using sporeling::api::non_null;
using sporeling::api::value_of;

class __attribute__((visibility("hidden"))) NetImpl {
 public:
  static NetImpl& of(const Net& net) { return *net.impl_; }

  /// Of its inputs if `side` is 0, and otherwise of its outputs.
  std::vector<int> shape(int side, int index) const {
    return value_of([&] {
      if (latest[side].empty() && model)
        return sporeling::api::as_integers(
            (*model)[(side == 0 ? model->inputs : model->outputs).at(index).value].type.shape);
      sporeling::Builder builder;
      return sporeling::api::as_integers(
          builder.type(sporeling::api::Assembly(builder).value_of(latest[side].at(index).get())).shape);
    });
  }

  std::string name;
  NodeSet registered;
  std::vector<NetBase*> in_turn;
  std::vector<std::shared_ptr<NetBase>> owned;
  std::shared_ptr<const sporeling::Graph> model;
  std::array<std::vector<std::shared_ptr<Expr>>, 2> latest;
};

namespace {

class WithLoss final : public Net {
 public:
  WithLoss(Net& network, Node& loss) : network_(network), loss_(loss) { Register(&network, ""); }

  std::vector<Expr*> construct(const std::vector<Expr*>& inputs) override {
    if (inputs.empty()) return {};
    std::vector<Expr*> scores = network_({inputs.begin(), inputs.end() - 1});
    scores.resize(1);
    return loss_({scores[0], inputs.back()});
  }

 private:
  Net& network_;
  Node& loss_;
};

}  // namespace

Net::Net() : impl_(std::make_shared<NetImpl>()) {}

Net::Net(std::string name) : Net() { impl_->name = std::move(name); }

Net::Net(const Graph& g) : Net() {
  const std::shared_ptr<Graph::GraphData>& data = Graph::GraphData::of(g);
  const auto node = std::make_shared<Node>();
  if (data && data->graph) {
    const auto& model = impl_->model = std::make_shared<const sporeling::Graph>(prune(expose_variables(*data->graph)));
    const auto compose = [model](sporeling::api::Assembly& assembly, const Layer& layer,
                                 const std::vector<sporeling::ValueId>& inputs) {
      return sporeling::api::compose_model(*model, assembly, layer, inputs);
    };
    *NodeImpl::of(*node).layer = {"Graph", compose, data->graph->inputs.size(), data->graph->outputs.size()};
    if (!data->graph->variables.empty()) NodeImpl::of(*node).layer->compose = nullptr;
  }
  impl_->owned.push_back(node);
  impl_->in_turn.push_back(node.get());
  Register(node.get(), "");
}

std::vector<Expr*> Net::construct(const std::vector<Expr*>& inputs) {
  std::vector<Expr*> values = inputs;
  for (NetBase* element : impl_->in_turn) values = (*element)(values);
  return values;
}

std::vector<Expr*> Net::operator()(const std::vector<Expr*>& inputs) {
  std::vector<Expr*> outputs = construct(inputs);
  for (const int side : {0, 1}) {
    impl_->latest[side].clear();
    for (Expr* value : side == 0 ? inputs : outputs)
      impl_->latest[side].push_back(value != nullptr ? value->shared_from_this() : nullptr);
  }
  return outputs;
}

void Net::Register(Net* net, std::string&& name) {
  if (net == nullptr) return;
  for (const std::shared_ptr<Layer>& layer : net->impl_->registered.layers) {
    if (!name.empty()) layer->name = layer->name.empty() ? name : name + "." + layer->name;
    impl_->registered.layers.insert(layer);
  }
}

void Net::Register(Node* node, std::string&& name) {
  if (node == nullptr) return;
  const std::shared_ptr<Layer>& layer = NodeImpl::of(*node).layer;
  layer->name = impl_->name.empty() ? std::move(name) : impl_->name + "." + name;
  impl_->registered.layers.insert(layer);
}

void Net::Add(NetBase* element) {
  if (element == nullptr) return;
  Register(dynamic_cast<Net*>(element), std::to_string(impl_->in_turn.size()));
  Register(dynamic_cast<Node*>(element), std::to_string(impl_->in_turn.size()));
  impl_->in_turn.push_back(element);
}

std::shared_ptr<NodeSet> Net::trainable_params() { return std::make_shared<NodeSet>(impl_->registered); }

std::vector<int> Net::InputShape(int idx) { return impl_->shape(0, idx); }

std::vector<int> Net::OutputShape(int idx) { return impl_->shape(1, idx); }

Graph::Graph(Net* net) : graph_data_(std::make_shared<GraphData>()) {
  graph_data_->net = std::shared_ptr<Net>(std::shared_ptr<Net>(), net);
  graph_data_->type = kMindIR;
}

Net* NN::NetWithLoss(Net* net, Node* loss) {
  return value_of([&] { return new WithLoss(non_null(net, "the net"), non_null(loss, "the loss")); });
}

Graph* NN::GraphWithLoss(Graph* g, Node* loss) {
  return value_of([&] {
    const std::shared_ptr<Graph::GraphData>& data = Graph::GraphData::of(non_null(g, "the graph"));
    const std::shared_ptr<Net> network = data && data->net ? data->net : std::make_shared<Net>(*g);
    const auto whole = std::make_shared<WithLoss>(*network, non_null(loss, "the loss"));
    NetImpl::of(*whole).owned.push_back(network);
    auto graph = std::make_unique<Graph>(whole.get());
    Graph::GraphData::of(*graph)->net = whole;
    return graph.release();
  });
}

}  // namespace mindspore
