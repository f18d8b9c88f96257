#include "formats/nesting.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "ir/composer.h"
#include "ir/elements.h"
#include "ir/ops/lists.h"
#include "ir/undecided.h"

namespace sporeling {

TensorType without_extents(TensorType type) {
  std::fill(type.shape.begin(), type.shape.end(), kDynamic);
  return type;
}

TensorType either(const TensorType& a, const TensorType& b) {
  if (without_extents(a) != without_extents(b)) return TensorType::of(Form::kUnknown, a.dtype);
  TensorType type = a;
  for (int axis = 0; axis < a.shape.rank(); ++axis) {
    if (a.shape[axis] != b.shape[axis]) type.shape[axis] = kDynamic;
  }
  return type;
}

std::vector<ValueId> items_of(Builder& builder, ValueId list, std::span<const TensorType> types) {
  std::vector<ValueId> items;
  items.reserve(types.size());
  for (size_t i = 0; i < types.size(); ++i) items.push_back(builder.add(Item{i, types[i]}, {list}));
  return items;
}

Nest::Nest(Builder& outer, bool is_inline) : outer_(outer) {
  if (is_inline) return;
  own_.emplace(Builder::Sizes::kDeclared, outer.graph().origins);
  own_->count_with(outer);
  own_->set_origin(outer.origin());
}

ValueId Nest::import(ValueId outer_value) {
  if (!own_) return outer_value;
  const auto [entry, is_new] = imports_.try_emplace(outer_value);
  if (!is_new) return entry->second;
  const Node& node = outer_[outer_value];
  if (node.is_constant()) return entry->second = own_->constant(node.value);
  captured_.push_back(outer_value);
  // A branch need not suit the declared extents. But the length of a list of integers may well be a rank.
  const bool is_list = is_integer(node.type.dtype) && node.type.shape.rank() == 1;
  return entry->second = own_->input("", is_list ? node.type : without_extents(node.type));
}

Body Nest::finish(std::span<const ValueId> outputs, std::vector<ValueId>& operands) {
  operands.insert(operands.end(), captured_.begin(), captured_.end());
  for (ValueId output : outputs) builder().output("", output);
  return std::make_shared<const Graph>(prune(std::move(builder()).finish()));
}

std::vector<ValueId> compose_branch(Builder& builder, ValueId condition, const BranchRecipe& if_true,
                                    const BranchRecipe& if_false) {
  if (const Node& node = builder[condition]; node.is_constant() && element_count(node.type.shape) == 1) {
    Nest nest(builder, true);
    return (load<int64_t>(Composer(builder).elements(condition), 0) != 0 ? if_true : if_false)(nest);
  }
  If choice;
  std::vector<ValueId> operands = {condition};
  std::optional<std::vector<TensorType>> types;
  for (size_t side = 0; side < 2; ++side) {
    Nest nest(builder, false);
    try {
      choice.branches[side] = nest.finish((side == 0 ? if_true : if_false)(nest), operands);
    } catch (const Error& error) {
      // An exporter may keep a branch for inputs of another rank, which the condition rules out.
      if (error.fault() != Fault::kInvalidModel || !choice.failure.empty()) throw;
      choice.failure = error.what();
      continue;
    }
    const std::vector<TensorType> own = types_of(*choice.branches[side], choice.branches[side]->outputs);
    if (!types) types = own;
    require(types->size() == own.size(), "its branches have ", types->size(), " and ", own.size(), " outputs");
    std::transform(own.begin(), own.end(), types->begin(), types->begin(), either);
  }
  return items_of(builder, builder.add(std::move(choice), std::move(operands)), types.value());
}

std::vector<ValueId> compose_loop(Builder& builder, ValueId most, ValueId begins, std::span<const ValueId> carried,
                                  const BodyRecipe& body) {
  std::vector<ValueId> operands = {most != kNoValue ? most : builder.scalar(DType::kI64, 0x1p63),
                                   begins != kNoValue ? begins : builder.scalar(DType::kBool, 1)};
  operands.insert(operands.end(), carried.begin(), carried.end());
  std::vector<TensorType> types;
  for (ValueId value : carried) types.push_back(without_extents(builder.type(value)));
  while (true) {
    Nest nest(builder, false);
    Builder& inner = nest.builder();
    std::vector<ValueId> inputs = {inner.input("", {DType::kI64, {}}), inner.input("", {DType::kBool, {}})};
    for (const TensorType& type : types) inputs.push_back(inner.input("", type));
    const std::vector<ValueId> outputs = body(nest, inputs);
    require(outputs.size() > carried.size(), "its body has ", outputs.size(), " outputs for ", carried.size(),
            " carried values");
    const std::vector<TensorType> assumed = types;
    for (size_t i = 0; i < types.size(); ++i) types[i] = either(types[i], inner.type(outputs[1 + i]));
    if (types != assumed) continue;

    for (ValueId output : std::span(outputs).subspan(1 + carried.size())) {
      TensorType& stacked = types.emplace_back(inner.type(output));
      require(stacked.form == Form::kTensor || stacked.form == Form::kUnknown, "its body would stack ", stacked);
      if (stacked.form == Form::kTensor) stacked.shape.insert(0, kDynamic);
      stacked = without_extents(stacked);
    }
    Loop loop{nest.finish(outputs, operands), carried.size()};
    return items_of(builder, builder.add(std::move(loop), std::move(operands)), types);
  }
}

std::vector<ValueId> add_deferred(Builder& builder, Deferred deferred, std::vector<ValueId> operands, size_t count) {
  const ValueId list = builder.add(std::move(deferred), std::move(operands));
  return items_of(builder, list, std::vector(count, TensorType::of(Form::kUnknown)));
}

std::vector<ValueId> compose_or_defer(Builder& builder, std::vector<ValueId> operands, size_t count, Recipe recipe) {
  const auto first_new = static_cast<ValueId>(builder.graph().nodes.size());
  ValueId awaited = kNoValue;
  try {
    if (!builder.has_unknown(operands)) return recipe(builder, operands);
  } catch (const Undecided& undecided) {
    awaited = undecided.awaited();
  }
  Deferred deferred =
      defer(std::make_shared<const Recipe>(std::move(recipe)), builder.graph(), operands, first_new, awaited);
  return add_deferred(builder, std::move(deferred), std::move(operands), count);
}

ValueId expect_tensor(Builder& builder, ValueId value, DType declared) {
  if (builder.type(value).form == Form::kTensor) return value;
  const auto check = std::make_shared<const Recipe>([declared](Builder& later, std::span<const ValueId> operands) {
    const TensorType type = later.type(operands[0]);
    require(type.form == Form::kTensor && type.dtype == declared, "an output that is declared as ", declared, " is ",
            type);
    return std::vector{operands[0]};
  });
  return builder.add(Item{0, TensorType::of(Form::kUnknown, declared)},
                     {builder.add(Deferred{check, {false}}, {value})});
}

}  // namespace sporeling
