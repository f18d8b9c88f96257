#include "formats/writing/sketch.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "base/small_floats.h"
#include "ir/lineage.h"

namespace sporeling {
namespace {

class Names {
 public:
  void reserve(const std::string& name) { taken_.insert(name); }

  std::string take(std::string_view wanted) {
    std::string name(wanted);
    for (int& suffix = suffixes_[name]; !taken_.insert(name).second;) name = concat(wanted, "_", ++suffix);
    return name;
  }

 private:
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, int> suffixes_;
};

}  // namespace

Sketch::Id Sketch::add_value(const TensorType& type) {
  values.push_back({type});
  return static_cast<Id>(values.size() - 1);
}

Sketch::Id Sketch::add_constant(const std::shared_ptr<Constant>& constant, const Constant* source) {
  const auto [entry, is_new] = constants.try_emplace(constant.get(), std::ssize(values));
  if (is_new)
    values.push_back({constant->type(), constant, std::string(weight_name(source != nullptr ? *source : *constant))});
  return entry->second;
}

Sketch::Id Sketch::add_constant(const Tensor& tensor, const Constant* source) {
  values.push_back(
      {tensor.type(), std::make_shared<Constant>(tensor), std::string(source != nullptr ? weight_name(*source) : "")});
  return static_cast<Id>(values.size() - 1);
}

void Sketch::finish(const std::vector<Origin>& origins) {
  std::string lines;
  for (const std::string& line : refusals) lines += concat("\n  ", line);
  require_support(lines.empty(), "the model has what cannot be written as ", format, ":", lines);

  Names value_names;
  Names node_names;
  std::vector<bool> is_named(values.size());
  for (const auto* ports : {&bodies[0].inputs, &bodies[0].outputs}) {
    for (const Id port : *ports) {
      is_named[port] = !values[port].name.empty();
      value_names.reserve(values[port].name);
    }
  }
  const auto use = [&](Id id, std::string_view name) {
    if (id == kNone) return;
    Value& value = values[id];
    value.is_used = true;
    if (name.empty() || is_named[id]) return;
    is_named[id] = true;
    value.name = value_names.take(value.constant && !value.name.empty() ? value.name : name);
  };
  // Backwards, so that the last node from each origin takes its name, and that of its result.
  for (size_t index = bodies.size(); index-- > 0;) {
    Body* const body = &bodies[index];
    for (const Id output : body->outputs) use(output, values[output].constant ? "constant" : "");
    for (size_t position = body->nodes.size(); position-- > 0;) {
      Node* const node = &body->nodes[position];
      if (std::ranges::none_of(node->outputs, [&](Id output) { return values[output].is_used; })) continue;
      const Origin* origin = node->origin != kNoOrigin ? &origins[node->origin] : nullptr;
      node->name = node_names.take(origin != nullptr && !origin->name.empty() ? origin->name : node->type);
      const bool has_result = origin != nullptr && origin->outputs.size() == 1 && !origin->outputs[0].name.empty();
      for (const Id output : node->outputs)
        use(output, has_result ? origin->outputs[0].name : concat(node->name, "_output"));
      for (const Id input : node->inputs) use(input, input != kNone && values[input].constant ? "constant" : "");
    }
    std::erase_if(body->nodes, [](const Node& node) { return node.name.empty(); });
    for (const Id input : body->inputs) use(input, "input");
  }
}

bool Sketch::suits_halving(const Tensor& constant) {
  constexpr int64_t kFewest = 32;
  const auto fits = [largest = largest_finite(DType::kF16)](float x) { return !(std::abs(x) > largest); };
  return constant.dtype() == DType::kF32 && constant.count() >= kFewest &&
         std::ranges::all_of(constant.elements<float>(), fits);
}

size_t Sketch::size_bound(bool halves_weights) const {
  constexpr size_t kAllowance = 512;
  size_t size = kAllowance;
  for (const Value& value : values) {
    if (!value.is_used) continue;
    size += kAllowance + 8 * value.name.size();
    if (value.constant) size += byte_size(value.type) / (halves_weights && value.type.dtype == DType::kF32 ? 2 : 1);
  }
  require_support(size < INT32_MAX, "a file of more than 2 GB cannot be written");
  return size;
}

}  // namespace sporeling
