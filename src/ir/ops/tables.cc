#include "ir/ops/tables.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "ir/ops/arithmetic.h"
#include "ir/ops/checks.h"
#include "ir/ops/gather.h"

namespace sporeling {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// `room` holds a number's bits.
std::string_view key_at(const Tensor& x, int64_t position, int64_t& room) {
  if (x.dtype() == DType::kString) return x.string_at(position);
  const auto real = load<double>(x, position);
  room =
      is_float(x.dtype()) ? std::bit_cast<int64_t>(std::isnan(real) ? kNan : real + 0.0) : load<int64_t>(x, position);
  return {reinterpret_cast<const char*>(&room), sizeof(room)};
}

bool passes(const Forest::Branch& branch, double x) {
  if (std::isnan(x) && branch.nan_passes) return true;
  switch (branch.test) {
    case Forest::Test::kAtMost: return x <= branch.threshold;
    case Forest::Test::kBelow: return x < branch.threshold;
    case Forest::Test::kAtLeast: return x >= branch.threshold;
    case Forest::Test::kAbove: return x > branch.threshold;
    case Forest::Test::kEqual: return x == branch.threshold;
    case Forest::Test::kUnequal: return x != branch.threshold;
    default: return std::find(branch.members.begin(), branch.members.end(), x) != branch.members.end();
  }
}

}  // namespace

Find::Find(const Tensor& keys) : dtype(keys.dtype()), count(keys.count()) {
  for (int64_t i = 0, room = 0; i < count; ++i) positions[std::string(key_at(keys, i, room))] = i;
}

TensorType Find::infer(Operands operands) const {
  check_count(operands, 1);
  require(operands[0].dtype == dtype, "cannot look for ", operands[0], " among keys of type ", dtype);
  return {DType::kI64, operands[0].shape};
}

void Find::evaluate(Tensors operands, const Tensor& result) const {
  const std::span<int64_t> found = result.elements<int64_t>();
  for (int64_t i = 0, room = 0; i < std::ssize(found); ++i) {
    const auto entry = positions.find(key_at(operands[0], i, room));
    found[i] = entry != positions.end() ? entry->second : count;
  }
}

TensorType CountGrams::infer(Operands operands) const {
  check_count(operands, 1);
  check_integer(operands[0]);
  check_rank(operands[0], 2, "tokens");
  return {DType::kF32, {operands[0].shape[0], columns}};
}

void CountGrams::evaluate(Tensors operands, const Tensor& result) const {
  const std::span<float> counts = result.elements<float>();
  std::fill(counts.begin(), counts.end(), 0);
  const int64_t length = operands[0].shape()[1];
  for (int64_t start = 0, total = operands[0].count(); start < total; ++start) {
    const int64_t row = start / length;
    for (int64_t skip = 0; skip <= std::min(most_skipped, length); ++skip) {
      for (int64_t at = start, state = 0; at < (row + 1) * length; at += skip + 1) {
        const auto step = steps.find({state, load<int64_t>(operands[0], at)});
        if (step == steps.end()) break;
        state = step->second;
        // One token alone is the same with any skip.
        if (column_of[state] >= 0 && (skip == 0 || at != start)) ++counts[row * columns + column_of[state]];
      }
    }
  }
}

void Forest::check() const {
  const auto check_branch = [&](int64_t index) {
    require(index >= 0 && index < std::ssize(branches), "a tree has no node ", index);
  };
  std::for_each(roots.begin(), roots.end(), check_branch);
  require(targets > 0, "the trees have ", targets, " targets");
  std::vector<int64_t> parents(branches.size());
  for (const Branch& branch : branches) {
    for (const Vote& vote : branch.votes)
      require(vote.target >= 0 && vote.target < targets, "there is no target ", vote.target);
    if (branch.test == Test::kLeaf) continue;
    require(branch.feature >= 0, "there is no feature ", branch.feature);
    for (const int64_t child : {branch.if_true, branch.if_false}) {
      check_branch(child);
      ++parents[child];
    }
  }
  std::vector<int64_t> order;
  for (int64_t i = 0; i < std::ssize(parents); ++i) {
    if (parents[i] == 0) order.push_back(i);
  }
  for (size_t i = 0; i < order.size(); ++i) {
    const Branch& branch = branches[order[i]];
    for (const int64_t child : {branch.if_true, branch.if_false}) {
      if (branch.test != Test::kLeaf && --parents[child] == 0) order.push_back(child);
    }
  }
  require(order.size() == branches.size(), "a tree has a cycle");
}

TensorType Forest::infer(Operands operands) const {
  check_count(operands, 1);
  check_number(operands[0]);
  check_rank(operands[0], 2, "features");
  return {DType::kF64, {operands[0].shape[0], targets}};
}

void Forest::evaluate(Tensors operands, const Tensor& result) const {
  const int64_t features = operands[0].shape()[1];
  for (int64_t row = 0; row < result.shape()[0]; ++row) {
    const std::span<double> totals = result.elements<double>().subspan(row * targets, targets);
    const bool sums = tally == Tally::kMean || tally == Tally::kSum;
    std::fill(totals.begin(), totals.end(), sums ? 0 : kNan);
    for (const int64_t root : roots) {
      const Branch* branch = &branches[root];
      while (branch->test != Test::kLeaf) {
        const auto x = load<double>(operands[0], row * features + checked_index(branch->feature, features));
        branch = &branches[passes(*branch, x) ? branch->if_true : branch->if_false];
      }
      for (const auto& [target, weight] : branch->votes) {
        double& total = totals[target];
        total = sums ? total + weight : tally == Tally::kMin ? std::fmin(total, weight) : std::fmax(total, weight);
      }
    }
    for (double& total : totals) {
      if (!sums && std::isnan(total)) total = 0;
      if (tally == Tally::kMean) total /= static_cast<double>(roots.size());
    }
  }
}

}  // namespace sporeling
