#include "ir/ops/elementwise.h"

#include <vector>

#include "ir/ops/gradients.h"
#include "runtime/lower/fusion.h"
#include "runtime/lower/lower.h"
#include "runtime/lower/sweep.h"

namespace sporeling {
namespace {

/// One function of a chain. It takes the result so far and, if it is binary, the next operand.
struct Link {
  std::optional<UnaryFunction> unary;
  BinaryKind binary = BinaryKind::kAdd;
  bool is_reversed = false;                 ///< The result so far is the right operand.
  std::optional<UnaryFunction> activation;  ///< In place of `binary`: the one whose gradient this is.
};

struct Links {
  std::vector<Link> links;
  std::vector<ValueId> operands;
  ValueId result = kNoValue;

  bool take(const Lowering& lowering, ValueId user) {
    const Node& node = lowering[user];
    if (const auto* unary = node.op.as<Unary>(); unary != nullptr && kernels::has_kernel(unary->function.kind)) {
      links.push_back({unary->function});
    } else if (const auto* binary = node.op.as<Binary>(); binary != nullptr && kernels::has_kernel(binary->kind) &&
                                                          lowering.is_ready(other_operand(node, result))) {
      links.push_back({std::nullopt, binary->kind, node.operands[0] != result});
      operands.push_back(other_operand(node, result));
    } else if (const auto* gradient = node.op.as<ActivationGradient>();
               gradient != nullptr && lowering.is_ready(other_operand(node, result))) {
      links.push_back({.is_reversed = node.operands[0] != result, .activation = gradient->function});
      operands.push_back(other_operand(node, result));
    } else {
      return false;
    }
    result = user;
    return true;
  }
};

}  // namespace

bool lower_elementwise(Lowering& lowering, ValueId value) {
  const ValueId first = lowering[value].operands[0];
  Links chain = {.operands = {first}, .result = first};
  if (!chain.take(lowering, value)) return false;
  const TensorType& type = lowering[value].type;
  for (ValueId user; (user = lowering.sole_user(chain.result)) != kNoValue;) {
    if (lowering[user].type != type || !chain.take(lowering, user)) break;
    lowering.absorb(user);
  }

  const Dims order = choose_order(lowering, chain.operands, type.shape);
  std::vector<View> views;
  for (ValueId operand : chain.operands) {
    views.push_back(read_in_order(lowering, operand, type.shape, order, !views.empty() || !chain.links[0].unary));
  }
  views.push_back(lowering.write(chain.result, Layout::loose(order)));
  StepNeeds needs = {concat("elementwise ", type.shape, " of ", chain.links.size())};
  for (const View& view : views) needs.touched.push_back(view.address);

  lowering.emit(std::move(needs), [sweep = Sweep(views), links = chain.links, target = views.size() - 1,
                                   &kernels = lowering.kernels()](const Frame& frame) {
    sweep.run(frame, links.size(), [&](const Sweep::Block& block) {
      size_t next = 0;
      const auto next_operand = [&] {
        const auto part = sweep.part<const float>(frame, next++, block);
        return kernels::Source{{part.data, part.row_step}, part.column_step == 0};
      };
      const auto part = sweep.part<float>(frame, target, block);
      const kernels::Rows output = {part.data, part.row_step};
      kernels::Source so_far = next_operand();
      for (const Link& link : links) {
        if (link.unary) {
          kernels.unary(*link.unary, so_far.rows, output, block.extent);
        } else {
          kernels::Source other = next_operand();
          if (link.is_reversed) std::swap(so_far, other);
          link.activation ? kernels.activation_gradient(*link.activation, so_far, other, output, block.extent)
                          : kernels.binary(link.binary, so_far, other, output, block.extent);
        }
        so_far = {{output.data, output.step}};
      }
    });
  });
  return true;
}

}  // namespace sporeling
