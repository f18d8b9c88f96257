#include "ir/builder.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "ir/elements.h"
#include "ir/lineage.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/foreign.h"
#include "ir/ops/lists.h"
#include "ir/ops/movement.h"
#include "ir/ops/probe.h"
#include "ir/ops/shapes.h"
#include "ir/quantized_constant.h"
#include "ir/undecided.h"

namespace sporeling {
namespace {

/// A fold may make a constant of this size from nothing. Past it, the result is computed in each run instead, unless
/// it is little larger than its operands, as a widened weight is.
constexpr size_t kFoldedBytes = size_t{4} << 20;
constexpr size_t kFoldedGrowth = 4;
/// All folds together may make this much, beyond that multiple of the constants given.
constexpr size_t kFoldingBudget = size_t{128} << 20;

/// Values that a resize may change are worth computing early only if they could be a shape.
constexpr size_t kHintBytes = size_t{2} * kMaxRank * sizeof(int64_t);

/// All folds together may take this much work, and more for each byte of the constants given. A fold of less than the
/// last is free, since it costs no more than its node did.
constexpr double kFoldingWork = 1 << 29;
constexpr double kFoldingWorkPerByte = 64;
constexpr double kFreeWork = 1024;

void check_size(const TensorType& type) {
  Shape nonzero = type.shape;
  std::replace(nonzero.begin(), nonzero.end(), int64_t{0}, int64_t{1});
  require(std::all_of(nonzero.begin(), nonzero.end(), [](int64_t extent) { return extent >= kDynamic; }), "the shape ",
          type.shape, " has a negative extent");
  check_limit(Limit::kRank, type.shape.rank(), "a tensor has ", type.shape.rank(), " axes");
  const auto size = static_cast<int64_t>(byte_size({type.dtype, nonzero}));
  check_limit(Limit::kTensorBytes, size, "a ", type, " tensor is too large");
}

std::vector<std::shared_ptr<Constant>> constants_of(const Graph& graph, const Node& node) {
  std::vector<std::shared_ptr<Constant>> constants;
  constants.reserve(node.operands.size());
  for (const ValueId operand : node.operands) constants.push_back(graph[operand].value);
  return constants;
}

}  // namespace

Builder::Builder(Sizes sizes, std::shared_ptr<const std::vector<Origin>> origins) : sizes_(sizes) {
  graph_.origins = origins ? std::move(origins) : std::make_shared<const std::vector<Origin>>();
}

bool Builder::has_unknown(std::span<const ValueId> values) const {
  return std::ranges::any_of(values, [&](ValueId value) { return graph_[value].type.form == Form::kUnknown; });
}

ValueId Builder::input(std::string name, const TensorType& type) {
  check_size(type);
  const ValueId value = push({.type = type});
  graph_.inputs.push_back({std::move(name), value});
  return value;
}

void Builder::output(std::string name, ValueId value) { graph_.outputs.push_back({std::move(name), value}); }

ValueId Builder::variable(const Tensor& initial) {
  const ValueId value = push({.type = initial.type()});
  graph_.variables.push_back({value, value, initial});
  return value;
}

ValueId Builder::weight(const std::string& name, std::shared_ptr<Constant> value) {
  const DType given = value->type().dtype;
  if (!keeps_weights_ || (is_float(given) && given != DType::kF32 && !is_half(given)))
    return constant(std::move(value));
  const std::span<const std::byte> place = value->loan();
  const Tensor elements = value->tensor();
  const ValueId kept = variable(is_half(given) ? result_of(Cast{DType::kF32}, {&elements, 1}) : elements);
  graph_.variables.back().name = name;
  graph_.variables.back().stored = {given, place.data()};
  return is_half(given) ? add(Cast{given, true}, {kept}) : kept;
}

void Builder::assign(ValueId variable, ValueId next) {
  std::ranges::lower_bound(graph_.variables, variable, {}, &Variable::present)->next = next;
}

ValueId Builder::constant(std::shared_ptr<Constant> value) {
  const TensorType type = value->type();
  check_size(type);
  tally_->given_bytes += byte_size(type);
  return push({.type = type, .stage = Stage::kConstant, .value = std::move(value)});
}

ValueId Builder::scalar(DType dtype, double value) {
  const Tensor tensor({dtype, {}});
  store(tensor, 0, dtype == DType::kString ? 0 : value);
  return constant(tensor);
}

ValueId Builder::integers(std::span<const int64_t> values) {
  return constant(Tensor::copy_of({DType::kI64, {static_cast<int64_t>(values.size())}}, values.data()));
}

ValueId Builder::add(Op op, std::vector<ValueId> operands) {
  if (const auto* item = op.as<Item>(); item != nullptr && graph_[operands[0]].op.as<MakeList>() != nullptr) {
    return graph_[operands[0]].operands[item->index];
  }
  Node node{.op = std::move(op), .operands = std::move(operands)};
  for (ValueId operand : node.operands) {
    const TensorType& type = graph_[operand].type;
    if (type.form == Form::kTensor || !node.op.is_planned() || node.op.as<Probe>() != nullptr) continue;
    if (type.form == Form::kUnknown) throw Undecided();
    fail(Fault::kInvalidModel, "expected a tensor, not ", type);
  }
  node.type = node.op.infer(describe_operands(graph_, node.operands));
  check_size(node.type);

  node.stage = stage_of(node);
  if (node.stage == Stage::kConstant && node.op.as<ShapeOf>() == nullptr)
    node.value = fold_quantized(node.op, constants_of(graph_, node), node.type.shape);
  if (!node.value && node.stage == Stage::kConstant && only_relabels(node.op)) {
    node.value = std::make_shared<Constant>(graph_[node.operands[0]].value->tensor().reshaped(node.type.shape));
  } else if (!node.value && should_evaluate(node) && afford_work(node)) {
    node.value = std::make_shared<Constant>(evaluate(node));
    tally_->folded_bytes += byte_size(node.type);
  }
  if (node.stage == Stage::kConstant) {
    if (node.value && sizes_ == Sizes::kDeclared) record_fold(graph_, node);
    if (node.value) return push({.type = node.type, .stage = Stage::kConstant, .value = std::move(node.value)});
    node.stage = Stage::kShape;
  }
  return push(std::move(node));
}

ValueId Builder::stand_in(ValueId value) {
  return push({.op = Unsqueeze{}, .operands = {value}, .type = graph_[value].type});
}

Graph Builder::finish(std::shared_ptr<const std::vector<Origin>> origins) && {
  if (origins) graph_.origins = std::move(origins);
  return std::move(graph_);
}

ValueId Builder::push(Node node) {
  check_limit(Limit::kNodes, ++tally_->nodes, "the model has too many nodes");
  node.origin = origin_;
  graph_.nodes.push_back(std::move(node));
  return static_cast<ValueId>(graph_.nodes.size() - 1);
}

Stage Builder::stage_of(const Node& node) const {
  if (!node.op.is_planned() || node.op.as<Probe>() != nullptr || node.op.as<ForeignResult>() != nullptr)
    return Stage::kData;
  Stage stage = Stage::kConstant;
  for (ValueId operand : node.operands) stage = std::max(stage, graph_[operand].stage);
  if (node.op.as<ShapeOf>() == nullptr) return stage;
  if (sizes_ == Sizes::kDeclared) return std::min(stage, Stage::kShape);
  return is_static(graph_[node.operands[0]].type.shape) ? Stage::kConstant : Stage::kData;
}

bool Builder::should_evaluate(const Node& node) const {
  if (node.stage == Stage::kData || !is_static(node.type.shape)) return false;
  if (node.op.as<ShapeOf>() != nullptr) return is_static(graph_[node.operands[0]].type.shape);
  size_t operand_bytes = 0;
  for (ValueId operand : node.operands) {
    if (!graph_[operand].value) return false;
    operand_bytes += byte_size(graph_[operand].type);
  }
  const size_t size = byte_size(node.type);
  if (size <= kHintBytes) return true;
  return node.stage == Stage::kConstant && size <= std::max(kFoldedBytes, kFoldedGrowth * operand_bytes) &&
         tally_->folded_bytes + size <= kFoldingBudget + kFoldedGrowth * tally_->given_bytes;
}

bool Builder::afford_work(const Node& node) {
  const double work = work_of(graph_, node);
  if (work < kFreeWork) return true;
  const double budget = kFoldingWork + kFoldingWorkPerByte * static_cast<double>(tally_->given_bytes);
  if (tally_->folding_work + work > std::min(budget, static_cast<double>(limit_of(Limit::kWork)))) return false;
  tally_->folding_work += work;
  return true;
}

Tensor Builder::evaluate(const Node& node) const {
  const bool reads_elements = node.op.as<ShapeOf>() == nullptr;
  std::vector<Tensor> operands;
  for (ValueId operand : node.operands) {
    const Node& source = graph_[operand];
    if (node.op.as<Transpose>() != nullptr) {
      // A weight that is only laid out anew stays on loan, and is never held twice.
      source.value->read(
          [&](const std::byte* elements) { operands.push_back(Tensor::copy_of(source.type, elements)); });
    } else {
      operands.push_back(reads_elements ? source.value->tensor() : Tensor::borrow(source.type, nullptr));
    }
  }
  Tensor result(node.type);
  node.op.evaluate(operands, result);
  return result.dtype() == DType::kString ? result.clone() : result;
}

}  // namespace sporeling
