#include "formats/ms/translation.h"

#include <algorithm>

#include "formats/ms/operator_table.h"
#include "ir/elements.h"

namespace sporeling::ms {

void Draft::add_input(DType dtype, const std::vector<double>& values) {
  const Tensor list({dtype, {std::ssize(values)}});
  for (int64_t i = 0; i < std::ssize(values); ++i) store(list, i, values[i]);
  node_.inputs.push_back(model_.add_constant(list));
}

void Draft::become(std::string_view name) {
  node_.op = find_operator(name);
  if (node_.op == nullptr) refuse_operator();
}

const Translation* find_translation(std::span<const Translation> all, std::string_view name) {
  const auto found = std::ranges::find(all, name, &Translation::name);
  return found != all.end() ? &*found : nullptr;
}

void translate(const Translation& translation, Model& model, FileNode& node) {
  Draft draft(model, node);
  if (node.op == nullptr) draft.become(translation.target.empty() ? translation.name : translation.target);
  size_t position = 0;
  for (const std::string_view option : words_of(translation.inputs)) {
    if (++position == node.inputs.size() && option != "-") draft.add_input(DType::kI64, node.options.list(option));
  }
  if (translation.adapt != nullptr) translation.adapt(draft);
  node.options.complete(node.op->layout);
}

}  // namespace sporeling::ms
