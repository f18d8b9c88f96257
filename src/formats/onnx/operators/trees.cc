#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "base/integers.h"
#include "formats/onnx/operator_table.h"
#include "formats/onnx/operators/scores.h"
#include "formats/onnx/operators/windows.h"
#include "ir/ops/tables.h"

namespace sporeling::onnx {
namespace {

/// The attribute `name`, or the same with "_as_tensor". None if neither is there.
std::vector<double> reals_or_tensor(const Call& call, const std::string& name) {
  if (call.attributes().has(name + "_as_tensor")) return call.numbers(call.tensor_attribute(name + "_as_tensor"));
  return call.attributes().has(name) ? call.attributes().reals(name) : std::vector<double>();
}

std::vector<int64_t> column(const Call& call, const std::string& name, size_t count) {
  require(count == 0 || call.attributes().has(name), "the attribute '", name, "' is missing");
  return entries(call.attributes(), name, count, 0);
}

/// A branch for each threshold, with no test and no children yet.
std::vector<Forest::Branch> read_branches(const Call& call, const std::vector<double>& thresholds) {
  const std::vector<int64_t> features = column(call, "nodes_featureids", thresholds.size());
  const std::vector<int64_t> nans = entries(call.attributes(), "nodes_missing_value_tracks_true", thresholds.size(), 0);
  std::vector<Forest::Branch> branches;
  for (size_t i = 0; i < thresholds.size(); ++i)
    branches.push_back({.nan_passes = nans[i] != 0, .feature = features[i], .threshold = thresholds[i]});
  return branches;
}

Forest::Test test_named(std::string_view name) {
  constexpr std::array<std::string_view, 8> kNames = {"BRANCH_LEQ", "BRANCH_LT",  "BRANCH_GTE", "BRANCH_GT",
                                                      "BRANCH_EQ",  "BRANCH_NEQ", "",           "LEAF"};
  const auto* found = std::find(kNames.begin(), kNames.end(), name);
  require_support(found != kNames.end() && !name.empty(), "the mode '", name, "' is not supported");
  return static_cast<Forest::Test>(found - kNames.begin());
}

/// The form in which nodes have a tree's number and their own, and `prefix` begins the names of the votes.
Forest read_numbered(const Call& call, const std::string& prefix) {
  Forest forest{read_branches(call, reals_or_tensor(call, "nodes_values"))};
  const size_t count = forest.branches.size();
  const std::vector<int64_t> trees = column(call, "nodes_treeids", count);
  const std::vector<int64_t> numbers = column(call, "nodes_nodeids", count);
  std::map<std::pair<int64_t, int64_t>, int64_t> places;
  for (size_t i = 0; i < count; ++i) {
    const auto next = places.lower_bound({trees[i], INT64_MIN});
    if (next == places.end() || next->first.first != trees[i]) forest.roots.push_back(static_cast<int64_t>(i));
    require(places.emplace(std::pair(trees[i], numbers[i]), i).second, "tree ", trees[i], " has node ", numbers[i],
            " twice");
  }
  const auto place = [&](int64_t tree, int64_t number) {
    const auto found = places.find({tree, number});
    require(found != places.end(), "tree ", tree, " has no node ", number);
    return found->second;
  };
  const std::vector<std::string_view> modes = call.attributes().texts("nodes_modes");
  require(modes.size() == count, "it has ", modes.size(), " modes for ", count, " nodes");
  const std::vector<int64_t> if_true = column(call, "nodes_truenodeids", count);
  const std::vector<int64_t> if_false = column(call, "nodes_falsenodeids", count);
  for (size_t i = 0; i < count; ++i) {
    Forest::Branch& branch = forest.branches[i];
    branch.test = test_named(modes[i]);
    if (branch.test == Forest::Test::kLeaf) continue;
    branch.if_true = place(trees[i], if_true[i]);
    branch.if_false = place(trees[i], if_false[i]);
  }
  const std::vector<double> weights = reals_or_tensor(call, prefix + "_weights");
  const std::vector<int64_t> voting_trees = column(call, prefix + "_treeids", weights.size());
  const std::vector<int64_t> leaves = column(call, prefix + "_nodeids", weights.size());
  const std::vector<int64_t> targets = column(call, prefix + "_ids", weights.size());
  for (size_t i = 0; i < weights.size(); ++i)
    forest.branches[place(voting_trees[i], leaves[i])].votes.push_back({targets[i], weights[i]});
  return forest;
}

ValueId scores_of(const Call& call, Forest forest, const std::vector<double>& base) {
  forest.check();
  const ValueId votes = call.emit(std::move(forest), {feature_rows(call)});
  return base.empty() ? votes : call.add(votes, call.list(DType::kF64, base));
}

Forest::Tally tally_of(const FileNode& node) {
  using enum Forest::Tally;
  post_transform_of(node);
  return choose<Forest::Tally>(node.attributes, "aggregate_function",
                               {{"SUM", kSum}, {"AVERAGE", kMean}, {"MIN", kMin}, {"MAX", kMax}});
}

ValueId regressor(Call& call) {
  Forest forest = read_numbered(call, "target");
  forest.targets = call.attributes().integer("n_targets");
  forest.tally = tally_of(call.node());
  const ValueId scores = scores_of(call, std::move(forest), reals_or_tensor(call, "base_values"));
  return call.cast(transformed(call, scores, post_transform_of(call.node())), DType::kF32);
}

/// With two labels, exporters give votes for one class alone, and mean the second whichever they name.
ValueId classifier(Call& call) {
  Forest forest = read_numbered(call, "class");
  const ValueId labels = class_labels(call, "classlabels_int64s");
  const std::vector<int64_t> classes = call.attributes().integers("class_ids");
  const bool is_binary = call.length(labels) == 2 &&
                         std::adjacent_find(classes.begin(), classes.end(), std::not_equal_to()) == classes.end();
  forest.targets = is_binary ? 1 : call.length(labels);
  bool is_probability = true;
  for (Forest::Branch& branch : forest.branches) {
    for (Forest::Vote& vote : branch.votes) {
      if (is_binary) vote.target = 0;
      is_probability = is_probability && vote.weight >= 0;
    }
  }
  std::vector<double> base = reals_or_tensor(call, "base_values");
  if (is_binary && base.size() == 2) base.erase(base.begin());
  return classify(call, scores_of(call, std::move(forest), base), labels, is_probability);
}

int64_t code_of(const FileNode& node, std::string_view name, int64_t fallback) {
  const int64_t code = node.attributes.integer(name, fallback);
  require_support(code >= 0 && code <= 3, "the ", name, " ", code, " is not supported");
  return code;
}

void screen_ensemble(const FileNode& node) {
  code_of(node, "aggregate_function", 1);
  code_of(node, "post_transform", 0);
}

/// The form in which nodes and leaves are named by their positions. The leaves go after the nodes.
ValueId ensemble(Call& call) {
  const Attributes& attributes = call.attributes();
  Forest forest{read_branches(call, call.numbers(call.tensor_attribute("nodes_splits"))),
                attributes.integers("tree_roots"), attributes.integer("n_targets"),
                static_cast<Forest::Tally>(code_of(call.node(), "aggregate_function", 1))};
  const size_t count = forest.branches.size();
  const std::vector<int64_t> modes = call.known(call.tensor_attribute("nodes_modes"));
  require(modes.size() == count, "it has ", modes.size(), " modes for ", count, " nodes");
  const std::vector<double> members = attributes.has("membership_values")
                                          ? call.numbers(call.tensor_attribute("membership_values"))
                                          : std::vector<double>();
  auto member = members.begin();
  for (size_t i = 0; i < count; ++i) {
    require_support(modes[i] >= 0 && modes[i] < static_cast<int>(Forest::Test::kLeaf), "the mode ", modes[i],
                    " is not supported");
    Forest::Branch& branch = forest.branches[i];
    branch.test = static_cast<Forest::Test>(modes[i]);
    while (branch.test == Forest::Test::kMember && member != members.end() && !std::isnan(*member++))
      branch.members.push_back(member[-1]);
  }
  for (const auto& [side, child] :
       {std::pair("true", &Forest::Branch::if_true), std::pair("false", &Forest::Branch::if_false)}) {
    const std::vector<int64_t> indices = column(call, concat("nodes_", side, "nodeids"), count);
    const std::vector<int64_t> are_leaves = column(call, concat("nodes_", side, "leafs"), count);
    for (size_t i = 0; i < count; ++i)
      forest.branches[i].*child = checked_add(indices[i], are_leaves[i] != 0 ? std::ssize(modes) : 0);
  }
  const std::vector<double> weights = call.numbers(call.tensor_attribute("leaf_weights"));
  const std::vector<int64_t> targets = column(call, "leaf_targetids", weights.size());
  for (size_t i = 0; i < weights.size(); ++i) forest.branches.push_back({.votes = {{targets[i], weights[i]}}});
  const auto transform = static_cast<PostTransform>(code_of(call.node(), "post_transform", 0));
  return call.cast(transformed(call, scores_of(call, std::move(forest), {}), transform), call.dtype(call.input(0)));
}

// The hit rates are hints for speed.
constexpr Operator kOperators[] = {
    {"TreeEnsemble", 1, ensemble,
     "aggregate_function leaf_targetids leaf_weights membership_values n_targets nodes_falseleafs nodes_falsenodeids "
     "nodes_featureids nodes_hitrates nodes_missing_value_tracks_true nodes_modes nodes_splits nodes_trueleafs "
     "nodes_truenodeids post_transform tree_roots",
     screen_ensemble},
    {"TreeEnsembleClassifier", 1, classifier,
     "base_values base_values_as_tensor class_ids class_nodeids class_treeids class_weights class_weights_as_tensor "
     "classlabels_int64s classlabels_strings nodes_falsenodeids nodes_featureids nodes_hitrates "
     "nodes_hitrates_as_tensor nodes_missing_value_tracks_true nodes_modes nodes_nodeids nodes_treeids "
     "nodes_truenodeids nodes_values nodes_values_as_tensor post_transform",
     screen_by<post_transform_of>},
    {"TreeEnsembleRegressor", 1, regressor,
     "aggregate_function base_values base_values_as_tensor n_targets nodes_falsenodeids nodes_featureids "
     "nodes_hitrates nodes_hitrates_as_tensor nodes_missing_value_tracks_true nodes_modes nodes_nodeids nodes_treeids "
     "nodes_truenodeids nodes_values nodes_values_as_tensor post_transform target_ids target_nodeids target_treeids "
     "target_weights target_weights_as_tensor",
     screen_by<tally_of>},
};

}  // namespace

std::span<const Operator> tree_operators() { return kOperators; }

}  // namespace sporeling::onnx
