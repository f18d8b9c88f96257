#include "ir/lineage.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "ir/ops/control.h"
#include "ir/ops/movement.h"
#include "ir/ops/shapes.h"
#include "ir/quantized_constant.h"

namespace sporeling {
namespace {

/// Bounds the recursion through a lineage.
constexpr int kMaxDepth = 64;
/// Smaller constants are not worth dropping.
constexpr size_t kLeastReleased = 4096;

using Shared = std::shared_ptr<Constant>;

std::span<const Shared> sources_of(const Constant& constant) {
  return constant.known_lineage() != nullptr ? constant.known_lineage()->sources : std::span<const Shared>();
}

class Copier {
 public:
  Copier(const NamedWeights& weights, const WeightCheck& check) : weights_(weights), check_(check) {}

  Graph copy(Graph graph) {
    for (Node& node : graph.nodes) {
      if (node.is_constant() && node.value) node.value = copy(node.value).constant;
      node.op = with_bodies(node.op, [&](const Graph& body) { return copy(body); });
    }
    return graph;
  }

  void require_all_found() const {
    for (const auto& [name, elements] : weights_) {
      if (!found_.contains(name)) fail(Fault::kInvalidArgument, "the model has no weight named '", name, "'");
    }
  }

 private:
  struct Copy {
    Shared constant;
    const std::string* cause = nullptr;  ///< The new weight that has changed it.
  };

  Copy copy(const Shared& old) {
    if (const auto found = copies_.find(old.get()); found != copies_.end()) return found->second;
    Lineage lineage = old->known_lineage() != nullptr ? *old->known_lineage() : Lineage();
    Copy made;
    for (Shared& source : lineage.sources) {
      const Copy each = copy(source);
      source = each.constant;
      if (each.cause != nullptr) made.cause = each.cause;
    }
    if (const auto given = weights_.find(lineage.name); given != weights_.end() && !lineage.name.empty()) {
      made = {std::make_shared<Constant>(take(given->first, given->second, old->type())), &given->first};
    } else if (made.cause != nullptr) {
      if (lineage.refold && std::ranges::none_of(lineage.sources, &Constant::is_spent))
        made.constant = lineage.refold(lineage.sources);
      if (!made.constant) made.constant = std::make_shared<Constant>(compute(lineage, *made.cause));
    } else if (old->quantized() != nullptr) {
      QuantizedForm form = *old->quantized();
      form.elements = copy(form.elements).constant;
      made.constant = std::make_shared<Constant>(old->type().shape, form);
    } else {
      made.constant =
          std::make_shared<Constant>(old->is_spent() ? Tensor::borrow(old->type(), nullptr) : old->tensor());
      if (old->is_spent()) made.constant->spend();
    }
    if (made.cause != nullptr && lineage.is_binding) {
      fail(Fault::kInvalidArgument, "'", *made.cause, "' acts as an attribute of a node, and cannot be replaced");
    }
    made.constant->lineage() = std::move(lineage);
    return copies_[old.get()] = made;
  }

  Tensor take(const std::string& name, std::span<const std::byte> elements, const TensorType& type) {
    if (check_) check_(name, type);
    if (type.dtype == DType::kString) fail(Fault::kInvalidArgument, "'", name, "' holds strings, and is no weight");
    if (elements.size() != byte_size(type)) {
      fail(Fault::kInvalidArgument, "the weight '", name, "' is ", type, ", and cannot take ", elements.size(),
           " bytes");
    }
    found_.insert(name);
    return Tensor::copy_of(type, elements.data());
  }

  Tensor compute(const Lineage& lineage, const std::string& cause) {
    std::vector<Tensor> operands;
    for (const Shared& source : lineage.sources) {
      if (source->is_spent()) {
        if (!source->lineage().compute) {
          fail(Fault::kInvalidArgument, "'", cause, "' has been merged with '", source->lineage().name,
               "', and can only be replaced along with it");
        }
        if (!remade_.contains(source.get())) remade_[source.get()] = compute(source->lineage(), cause);
      }
      operands.push_back(source->is_spent() ? remade_[source.get()] : source->tensor());
    }
    return lineage.compute(operands);
  }

  const NamedWeights& weights_;
  const WeightCheck& check_;
  std::unordered_map<const Constant*, Copy> copies_;
  std::unordered_map<const Constant*, Tensor> remade_;
  std::set<std::string_view> found_;
};

}  // namespace

void record_fold(const Graph& graph, const Node& node) {
  if (node.op.as<ShapeOf>() != nullptr) return;
  Lineage lineage;
  for (const ValueId operand : node.operands) {
    const Shared& source = lineage.sources.emplace_back(graph[operand].value);
    if (source->known_lineage() != nullptr) lineage.depth = std::max(lineage.depth, source->known_lineage()->depth + 1);
  }
  if (lineage.depth > kMaxDepth) {
    for (const Shared& source : lineage.sources) source->lineage().is_binding = true;
    return;
  }
  lineage.compute = [op = node.op, type = node.type](Tensors operands) {
    Tensor result(type);
    op.evaluate(operands, result);
    return result;
  };
  if (node.value->quantized() != nullptr) {
    lineage.refold = [op = node.op, shape = node.type.shape](std::span<const Shared> operands) {
      return fold_quantized(op, operands, shape);
    };
  }
  if (const auto* transpose = node.op.as<Transpose>()) {
    lineage.undo = [order = inverse_of(transpose->order)](const Tensor& x) {
      return result_of(Transpose{order}, {&x, 1});
    };
  }
  node.value->lineage() = std::move(lineage);
}

void name_weights(const Graph& graph) {
  for (const Origin& origin : *graph.origins) {
    for (const Port& port : origin.inputs) {
      const Node& node = graph[port.value];
      if (!node.is_constant() || !sources_of(*node.value).empty()) continue;
      if (node.value->lineage().name.empty()) node.value->lineage().name = port.name;
    }
  }
}

std::string_view weight_name(const Constant& constant) {
  const Constant* at = &constant;
  while (!sources_of(*at).empty()) {
    at = std::ranges::max_element(sources_of(*at), {}, [](const Shared& each) {
           return element_count(each->type().shape);
         })->get();
  }
  return at->known_lineage() != nullptr ? at->known_lineage()->name : std::string_view();
}

void release_sources(const Graph& graph) {
  std::unordered_set<const Constant*> seen;
  std::unordered_set<const Constant*> in_use;
  std::vector<Shared> pending;
  for_each_graph(graph, [&](const Graph& each) {
    const std::vector<int> uses = count_uses(each);
    for (size_t value = 0; value < uses.size(); ++value) {
      const Shared& constant = each.nodes[value].value;
      if (!constant) continue;
      if (seen.insert(constant.get()).second) pending.push_back(constant);
      if (uses[value] > 0) in_use.insert(constant.get());
      if (const QuantizedForm* form = constant->quantized()) {
        seen.insert(form->elements.get());
        in_use.insert(form->elements.get());
      }
    }
  });
  for (const Shared& constant : pending) {
    if (!in_use.contains(constant.get()) || sources_of(*constant).empty() || !constant->lineage().undo) continue;
    Constant& source = *constant->lineage().sources[0];
    if (in_use.contains(&source) || byte_size(source.type()) < kLeastReleased) continue;
    seen.insert(&source);
    // The graph holds the result for as long as anything can reach the source.
    source.replace([result = constant.get()] { return result->lineage().undo(result->tensor()); });
  }
  std::unordered_set<const Constant*> visited;
  while (!pending.empty()) {
    const Shared constant = std::move(pending.back());
    pending.pop_back();
    if (!visited.insert(constant.get()).second) continue;
    for (const Shared& source : sources_of(*constant)) pending.push_back(source);
    if (seen.contains(constant.get())) continue;
    byte_size(constant->type()) < kLeastReleased ? constant->end_loan() : constant->spend();
  }
}

Graph with_weights(const Graph& graph, const NamedWeights& weights, const WeightCheck& check) {
  Copier copier(weights, check);
  Graph copy = copier.copy(graph);
  copier.require_all_found();
  release_sources(copy);
  return copy;
}

}  // namespace sporeling
