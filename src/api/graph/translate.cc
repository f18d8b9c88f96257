#include "api/graph/translate.h"

#include "api/graph/operators.h"
#include "api/graph/reach.h"

namespace sporeling::api::graph {
namespace {

using Kind = NodeObject::Kind;
using ms::FunctionId;
using ms::TensorId;

/// The tensors that nodes have in one use of a graph.
struct Scope {
  FunctionId function = 0;
  const Scope* outer = nullptr;
  const GraphObject* graph = nullptr;  ///< None for a scope that only continues its outer one.
  bool computes_anew = false;          ///< It takes no operator's result from further out than its outer scope.
  std::unordered_map<const NodeObject*, TensorId> tensors;

  bool is_in(const GraphObject* wanted) const { return graph == wanted || (outer != nullptr && outer->is_in(wanted)); }

  TensorId find(const NodeObject& node) const {
    for (const Scope* scope = this; scope != nullptr; scope = scope->outer) {
      if (const auto found = scope->tensors.find(&node); found != scope->tensors.end()) return found->second;
      if (computes_anew && scope == outer && node.computes()) break;
    }
    return ms::kNoTensor;
  }
};

/// MindIR has no branches or loops but functions that call one of two others, and its interpreter finds them again.
class Translator {
 public:
  Translated translate(const GraphObject& graph) && {
    reach_.captures_of(graph);  // It refuses recursion.
    top_.graph = &graph;
    inputs_ = graph.placeholders();
    for (const NodeObject* input : inputs_) top_.tensors[input] = draft_.add_input(input->name, input->abstract.type);
    const TensorId output = tensor_of(graph.required_output(), top_);
    // A tuple's item has the type of the tensor that it was.
    if (const TensorType& type = graph.output->abstract.type; is_half(type.dtype))
      draft_.model.tensors[output].info.dtype = type.dtype;
    return {draft_.finish(output), std::move(inputs_)};
  }

 private:
  TensorId tensor_of(const NodeObject& root, Scope& scope) {
    std::vector<const NodeObject*> pending = {&root};
    while (!pending.empty()) {
      const NodeObject& node = *pending.back();
      const size_t before = pending.size();
      if (scope.find(node) == ms::kNoTensor) {
        for (const NodeObject* need : reach_.needs_of(node)) {
          if (scope.find(*need) == ms::kNoTensor) pending.push_back(need);
        }
        if (pending.size() > before) continue;
        const TensorId tensor = node.computes() ? compute(node, scope) : data(node);
        (node.computes() ? scope : top_).tensors[&node] = tensor;
      }
      pending.pop_back();
    }
    return scope.find(root);
  }

  TensorId data(const NodeObject& node) {
    require(node.kind != Kind::kPlaceholder, "the placeholder '", node.name,
            "' is of a graph that does not lead to its use");
    if (node.kind == Kind::kConstant) return draft_.add_constant(node.literal);
    if (!node.elements->is_exposed) return draft_.model.add_constant(node.elements->view().clone());
    return draft_.add_input(inputs_.emplace_back(&node)->name, node.elements->type);
  }

  TensorId compute(const NodeObject& node, Scope& scope) {
    require(scope.is_in(node.graph), "node '", node.name, "' is of a graph that does not lead to its use");
    std::vector<TensorId> inputs;
    inputs.reserve(node.inputs.size());
    for (const NodeObject* input : node.inputs) inputs.push_back(scope.find(*input));
    if (node.kind == Kind::kOperator) return draft_.add_operator(scope.function, node, inputs).whole;
    if (node.kind == Kind::kCall) return call(*node.graphs[0], inputs, scope);
    if (node.kind == Kind::kWhile) return loop(node, scope);
    const TensorId condition = inputs.empty() ? call(*node.graphs[2], {}, scope) : inputs[0];
    return choose(condition, function_of(*node.graphs[0], scope), function_of(*node.graphs[1], scope), scope);
  }

  /// Its nodes take the place of the call.
  TensorId call(const GraphObject& graph, std::span<const TensorId> arguments, const Scope& scope) {
    draft_.log.count_node();
    const std::vector<const NodeObject*> parameters = graph.placeholders();
    require(parameters.size() == arguments.size(), "a graph with ", parameters.size(), " placeholders is given ",
            arguments.size(), " inputs");
    Scope inner{scope.function, &scope, &graph};
    for (size_t i = 0; i < parameters.size(); ++i) inner.tensors[parameters[i]] = arguments[i];
    return tensor_of(graph.required_output(), inner);
  }

  Scope new_function(const Scope& outer) {
    draft_.model.functions.emplace_back();
    return {static_cast<FunctionId>(draft_.model.functions.size() - 1), &outer};
  }

  /// Gives the tensor that stands for the function.
  TensorId finish(const Scope& scope, TensorId output) {
    draft_.model.functions[scope.function].outputs = {output};
    return draft_.model.add({.function = scope.function});
  }

  TensorId function_of(const GraphObject& graph, const Scope& outer) {
    const Scope inner = new_function(outer);
    return finish(inner, call(graph, {}, inner));
  }

  TensorId choose(TensorId condition, TensorId if_true, TensorId if_false, const Scope& scope) {
    return draft_.add(scope.function, "Call", {draft_.add(scope.function, "Switch", {condition, if_true, if_false})});
  }

  TensorId loop(const NodeObject& node, const Scope& scope) {
    const GraphObject& body = *node.graphs[0];
    const std::vector<NodeObject*> state = reach_.captures_of(body);
    const std::optional<std::vector<Abstract>>& items = body.output->abstract.items;
    require((items ? items->size() : 1) == state.size(), "node '", node.name, "': its body uses ", state.size(),
            " nodes of other graphs, and must have an output for each");

    Scope head = new_function(scope);
    std::vector<TensorId> first = {draft_.model.add({.function = head.function})};
    for (const NodeObject* each : state) {
      first.push_back(scope.find(*each));
      head.tensors[each] = draft_.model.functions[head.function].inputs.emplace_back(draft_.model.add({}));
    }
    Scope test{head.function, &head, nullptr, true};
    const TensorId goes_on = node.inputs.empty() ? call(*node.graphs[2], {}, head) : tensor_of(*node.inputs[0], test);

    const Scope step = new_function(head);
    const TensorId result = call(body, {}, step);
    std::vector<TensorId> next = {first[0]};
    for (int64_t i = 0; i < std::ssize(state); ++i) {
      next.push_back(items ? draft_.add(step.function, "TupleGetItem",
                                        {result, draft_.model.add_constant(Tensor::copy_of({DType::kI64, {}}, &i))})
                           : result);
    }
    const TensorId again = finish(step, draft_.add(step.function, "Call", next));
    finish(head, choose(goes_on, again, function_of(*node.graphs[1], head), head));
    return draft_.add(scope.function, "Call", first);
  }

  Draft draft_;
  Reach reach_;
  Scope top_;
  std::vector<const NodeObject*> inputs_;
};

}  // namespace

Translated translate(const GraphObject& graph) { return Translator().translate(graph); }

}  // namespace sporeling::api::graph
