#include "gpu/lower/formula.h"

#include <algorithm>
#include <map>

#include "gpu/lower/rules.h"
#include "gpu/lower/spelling.h"

namespace sporeling::gpu {
namespace {

/// These keep a kernel's arguments within the kilobyte that every device allows.
constexpr size_t kMostMembers = 16;
constexpr int kMostOperands = 6;

bool is_all_floats(const Lowering& lowering, ValueId value) {
  const auto is_one = [&](ValueId each) { return gives_floats(lowering[each]); };
  return is_one(value) && std::ranges::all_of(lowering[value].operands, is_one);
}

/// In the order in which its largest operand lies.
void lower_elementwise(DeviceLowering& lowering, ValueId value) {
  const Formula formula = Formula::from(lowering, value);
  const Shape& shape = lowering.shape(value);
  std::vector<View> views = formula.operands();
  const auto spread = [](const View& view) {
    int64_t count = 1;
    for (int axis = 0; axis < view.rank(); ++axis) count *= view.strides[axis] != 0 ? view.shape[axis] : 1;
    return count;
  };
  const Dims order =
      views.empty() ? Dims::iota(shape.rank()) : std::ranges::max_element(views, {}, spread)->memory_order();
  views.push_back(lowering.place(formula.result(), Layout::loose(order)));
  const Axes axes = longest_rows(order, views);
  Call call = lowering.elementwise_call(lowering.table(views.back(), axes).shape, formula.is_of_floats());
  formula.launch(call, axes, concat("elementwise ", shape));
}

}  // namespace

const Rule kElementwise = {is_spelled, lower_elementwise};

Formula::Formula(DeviceLowering& lowering, ValueId value, bool is_epilogue)
    : lowering_(lowering), is_epilogue_(is_epilogue), members_{value} {
  // It grows through values with several users, as in x * tanh(softplus(x)), and is then cut back to where it was
  // whole.
  size_t whole = 1;
  while (members_.size() < kMostMembers) {
    ValueId next = INT32_MAX;
    for (const ValueId member : members_) {
      const std::vector<ValueId>& users = lowering.users(member);
      const auto user = std::ranges::upper_bound(users, members_.back());
      if (user != users.end()) next = std::min(next, *user);
    }
    if (next == INT32_MAX || !can_take(next)) break;
    members_.push_back(next);
    if (std::ranges::count_if(outside_operands(), [&](ValueId each) { return !is_number(each); }) > kMostOperands)
      break;
    if (is_closed()) whole = members_.size();
  }
  members_.resize(whole);
  for (const ValueId member : std::span(members_).first(whole - 1)) lowering.absorb(member);
}

bool Formula::contains(ValueId value) const { return std::ranges::find(members_, value) != members_.end(); }

bool Formula::can_take(ValueId value) const {
  const Node& node = lowering_[value];
  return node.type.shape == lowering_.shape(members_[0]) && rule_for(lowering_.graph(), node) == &kElementwise &&
         (is_all_floats(lowering_, value) || !is_epilogue_) &&
         std::ranges::all_of(node.operands, [&](ValueId each) { return contains(each) || lowering_.is_ready(each); });
}

bool Formula::is_closed() const {
  return std::all_of(members_.begin(), members_.end() - 1, [&](ValueId member) {
    return !lowering_.is_result(member) &&
           std::ranges::all_of(lowering_.users(member), [&](ValueId user) { return contains(user); });
  });
}

bool Formula::is_number(ValueId value) const {
  return lowering_[value].is_constant() && gives_floats(lowering_[value]) && element_count(lowering_.shape(value)) == 1;
}

bool Formula::is_of_floats() const {
  return std::ranges::all_of(members_, [&](ValueId member) { return is_all_floats(lowering_, member); });
}

std::vector<ValueId> Formula::outside_operands() const {
  std::vector<ValueId> found;
  for (const ValueId member : std::span(members_).subspan(is_epilogue_ ? 1 : 0)) {
    for (const ValueId operand : lowering_[member].operands) {
      if (!contains(operand) && std::ranges::find(found, operand) == found.end()) found.push_back(operand);
    }
  }
  return found;
}

std::vector<View> Formula::operands() const {
  std::vector<View> views;
  for (const ValueId operand : outside_operands()) {
    if (!is_number(operand)) views.push_back(lowering_.view(operand).broadcast_to(lowering_.shape(result())));
  }
  return views;
}

void Formula::launch(Call& call, const Axes& axes, const std::string& name, double flops) const {
  std::string code;
  std::map<ValueId, std::string> names;
  const auto assign = [&](ValueId value, const std::string& expression) {
    const std::string variable = concat("v", names.size());
    names[value] = variable;
    code += concat("const ", variable_type(lowering_[value].type.dtype), " ", variable, " = ", expression, "; ");
  };
  int arguments = 0;
  const auto constant = [&](float number) {
    std::string argument = concat("e", arguments++);
    call.real(argument, number);
    return argument;
  };

  const std::vector<View> views = operands();
  auto view = views.begin();
  for (const ValueId operand : outside_operands()) {
    if (is_number(operand)) {
      assign(operand, constant(lowering_[operand].value->tensor().elements<const float>()[0]));
      continue;
    }
    const std::string argument = concat("e", arguments++);
    call.table(argument, lowering_.table(*view++, axes));
    const bool is_bool = lowering_[operand].type.dtype == DType::kBool;
    assign(operand, concat("LOAD(", argument, ", row, column, count)", is_bool ? " != 0" : ""));
  }
  if (is_epilogue_) assign(members_[0], "value");
  for (const ValueId member : std::span(members_).subspan(is_epilogue_ ? 1 : 0)) {
    std::vector<std::string> given;
    for (const ValueId operand : lowering_[member].operands) given.push_back(names.at(operand));
    assign(member, spell(lowering_.graph(), lowering_[member], given, constant));
  }

  const View place = lowering_.place(result(), axes.layout());
  lowering_.define(result(), place);
  call.table("y", axes.table(place).value(), true);
  call.define("FINISH(value, row, column, count)",
              concat("{ ", code, "STORE(y, row, column, count, ", names.at(result()), "); }"));
  lowering_.launch(call, size() > 1 ? concat(name, " +", size() - 1) : name, flops);
}

}  // namespace sporeling::gpu
