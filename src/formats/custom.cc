#include "formats/custom.h"

#include <algorithm>

#include "formats/nesting.h"
#include "ir/ops/lists.h"
#include "ir/undecided.h"

namespace sporeling {
namespace {

std::optional<std::vector<TensorType>> infer(const Builder& builder, const Foreign& foreign,
                                             std::span<const ValueId> operands) {
  for (const ValueId operand : operands) {
    require_support(builder.type(operand).form == Form::kTensor, "a kernel cannot be given ", builder.type(operand));
  }
  return foreign.infer(describe_operands(builder.graph(), operands));
}

Recipe call_at_final_sizes(const std::shared_ptr<const Foreign>& foreign, size_t count, size_t guides) {
  return [=](Builder& builder, std::span<const ValueId> operands) {
    if (!std::ranges::all_of(operands, [&](ValueId each) { return is_static(builder.type(each).shape); }))
      throw Undecided();
    std::optional<std::vector<TensorType>> inferred = infer(builder, *foreign, operands);
    const std::vector<ValueId> inputs(operands.begin(), operands.end() - guides);
    if (!inferred)
      return items_of(builder, builder.add(ForeignList{foreign}, inputs),
                      std::vector(count, TensorType::of(Form::kUnknown)));

    const auto types = std::make_shared<const std::vector<TensorType>>(std::move(*inferred));
    std::vector<ValueId> results(count);
    for (size_t i = 0; i < count; ++i) results[i] = builder.add(ForeignResult{foreign, types, i}, inputs);
    return results;
  };
}

}  // namespace

std::vector<ValueId> compose_foreign(Builder& builder, const std::shared_ptr<const Foreign>& foreign,
                                     std::vector<ValueId> operands, size_t count, size_t guides) {
  // A kernel may keep what it has made of a weight.
  for (const ValueId operand : operands) {
    if (builder[operand].is_constant()) builder[operand].value->lineage().is_binding = true;
  }
  // Their ranks let the nodes after it be composed now, and have their weights packed ahead.
  std::vector<TensorType> types(count, TensorType::of(Form::kUnknown));
  if (!builder.has_unknown(operands)) types = infer(builder, *foreign, operands).value_or(types);
  std::ranges::transform(types, types.begin(), without_extents);

  Deferred deferred{std::make_shared<const Recipe>(call_at_final_sizes(foreign, count, guides)),
                    std::vector(operands.size(), false), foreign};
  return items_of(builder, builder.add(std::move(deferred), std::move(operands)), types);
}

}  // namespace sporeling
