#include "formats/onnx/invoke.h"

#include <algorithm>
#include <deque>
#include <string>
#include <utility>

#include "formats/nesting.h"
#include "formats/storage.h"
#include "ir/undecided.h"

namespace sporeling::onnx {
namespace {

std::vector<ValueId> call_now(const Operator& entry, Call call) {
  const FileNode& node = call.node();
  call.set_output(0, entry.read(call));
  std::vector<ValueId> outputs;
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    require(!node.has_output(i) || call.output(i) != kNoValue, "the operator has no output number ", i + 1);
    outputs.push_back(node.has_output(i) ? call.output(i) : call.integers({}));
  }
  return outputs;
}

/// What an operator's function needs of a node, kept apart from the file.
class KeptNode {
 public:
  KeptNode(const Operator& entry, int64_t opset, const FileNode& node, std::vector<ValueId> inputs)
      : entry_(entry), opset_(opset), inputs_(std::move(inputs)), node_{.attributes = node.attributes} {
    node_.attributes.move_into(texts_);
    node_.inputs.resize(node.inputs.size());
    for (std::string_view name : node.outputs) node_.outputs.emplace_back(name.empty() ? "" : "output");
  }

  std::vector<ValueId> compose(Builder& builder, std::span<const ValueId> operands) const {
    std::vector<ValueId> inputs = inputs_;
    auto operand = operands.begin();
    for (ValueId& input : inputs) {
      if (input != kNoValue) input = *operand++;
    }
    Storage storage;
    return call_now(entry_, Call(builder, {storage, nullptr, opset_}, node_, std::move(inputs)));
  }

 private:
  const Operator& entry_;
  int64_t opset_;
  std::vector<ValueId> inputs_;
  std::deque<std::string> texts_;
  FileNode node_;
};

}  // namespace

std::vector<ValueId> invoke(const Operator& entry, Builder& builder, const Call::Setting& setting, const FileNode& node,
                            std::vector<ValueId> inputs) {
  std::vector<ValueId> operands = inputs;
  std::erase(operands, kNoValue);
  const auto first_new = static_cast<ValueId>(builder.graph().nodes.size());
  ValueId awaited = kNoValue;
  try {
    if (entry.trait == Trait::kAnyForm || !builder.has_unknown(operands)) {
      return call_now(entry, Call(builder, setting, node, inputs));
    }
  } catch (const Undecided& undecided) {
    awaited = undecided.awaited();
  }
  require_support(node.graphs.empty(), "its inputs' ranks must be known when the model loads");
  const auto kept = std::make_shared<const KeptNode>(entry, setting.opset, node, std::move(inputs));
  const auto recipe = std::make_shared<const Recipe>(
      [kept](Builder& later, std::span<const ValueId> values) { return kept->compose(later, values); });
  Deferred deferred = defer(recipe, builder.graph(), operands, first_new, awaited);
  return add_deferred(builder, std::move(deferred), std::move(operands), node.outputs.size());
}

}  // namespace sporeling::onnx
