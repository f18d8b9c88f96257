#include <algorithm>
#include <string>
#include <vector>

#include "formats/onnx/operator_table.h"

namespace sporeling::onnx {
namespace {

/// A value, with a letter for each axis. The axes of an ellipsis have the codes 1, 2, ... from its right, which sort
/// before every letter.
struct Term {
  ValueId value;
  std::string labels;

  bool has(char label) const { return labels.find(label) != labels.npos; }
  int axis_of(char label) const { return static_cast<int>(labels.find(label)); }
  Dims axes_of(std::string_view some) const {
    Dims axes;
    for (const char label : some) axes.push_back(axis_of(label));
    return axes;
  }
};

std::string ellipsis_of(int64_t rank) {
  std::string labels;
  for (auto code = static_cast<char>(rank); code > 0; --code) labels += code;
  return labels;
}

/// `ellipsis_rank` gives the axes that an ellipsis stands for, from the number of letters.
template <typename Rank>
std::string parse_labels(std::string_view text, const Rank& ellipsis_rank) {
  std::string labels(text);
  const size_t dots = labels.find("...");
  if (dots != labels.npos) labels.erase(dots, 3);
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  require(labels.size() <= kMaxRank && std::all_of(labels.begin(), labels.end(), is_letter),
          "its equation has the term '", text, "'");
  if (dots != labels.npos) labels.insert(dots, ellipsis_of(ellipsis_rank(std::ssize(labels))));
  return labels;
}

Term arranged(const Call& call, const Term& term, const std::string& order) {
  return {call.transpose(term.value, term.axes_of(order)), order};
}

/// Takes the diagonal wherever a label repeats, and sums over the labels that are not `needed`.
Term simplified(const Call& call, Term term, std::string_view needed) {
  for (int axis = call.rank(term.value) - 1; axis >= 0; --axis) {
    const int first = term.axis_of(term.labels[axis]);
    if (first == axis && needed.find(term.labels[axis]) != needed.npos) continue;
    if (first != axis) {
      const ValueId is_diagonal = call.equal(call.positions(term.value, first), call.positions(term.value, axis));
      term.value = call.select(is_diagonal, term.value, call.scalar_like(term.value, 0));
    }
    term.value = call.squeeze(call.reduce(ReduceKind::kSum, term.value, {axis}), {axis});
    term.labels.erase(axis, 1);
  }
  return term;
}

Term contract(const Call& call, const Term& a, const Term& b, std::string_view needed) {
  std::string batch;
  std::string rows;
  std::string depth;
  std::string columns;
  for (const char label : a.labels) (!b.has(label) ? rows : needed.find(label) != needed.npos ? batch : depth) += label;
  for (const char label : b.labels) columns += a.has(label) ? "" : std::string(1, label);
  const auto outer = static_cast<int>(batch.size());
  const auto as_matrices = [&](const Term& term, const std::string& first, const std::string& second) {
    const ValueId x = arranged(call, term, batch + first + second).value;
    const int middle = outer + static_cast<int>(first.size());
    return call.reshape(x, call.join({call.extents(x, axis_range(0, outer)), call.size(x, outer, middle),
                                      call.size(x, middle, call.rank(x))}));
  };
  const ValueId left = as_matrices(a, rows, depth);
  const ValueId right = as_matrices(b, depth, columns);
  const ValueId product = depth.empty() ? call.mul(left, right) : call.matmul(left, right);
  const ValueId shape = call.join({call.extents(product, axis_range(0, outer)), call.extents(a.value, a.axes_of(rows)),
                                   call.extents(b.value, b.axes_of(columns))});
  return {call.reshape(product, shape), batch + rows + columns};
}

/// From left to right.
ValueId einsum(Call& call) {
  std::string equation(call.attributes().text("equation", ""));
  std::erase(equation, ' ');
  const size_t arrow = equation.find("->");
  std::string rest = equation.substr(0, arrow) + ',';
  constexpr size_t kMostTerms = 64;
  require_support(call.node().inputs.size() <= kMostTerms, "it has more than ", kMostTerms, " inputs");
  std::vector<Term> terms;
  std::string all;
  for (const ValueId x : call.all_inputs()) {
    require(!rest.empty(), "its equation has fewer terms than it has inputs");
    terms.push_back(
        {x, parse_labels(rest.substr(0, rest.find(',')), [&](int64_t letters) { return call.rank(x) - letters; })});
    require(std::ssize(terms.back().labels) == call.rank(x), "its equation does not suit ", call.builder().type(x));
    all += terms.back().labels;
    rest.erase(0, rest.find(',') + 1);
  }
  require(rest.empty(), "its equation has more terms than it has inputs");

  char shared_rank = 0;
  while (all.find(static_cast<char>(shared_rank + 1)) != all.npos) ++shared_rank;
  std::string result = ellipsis_of(shared_rank);
  for (char letter = 'A'; letter <= 'z'; ++letter)
    result.append(std::count(all.begin(), all.end(), letter) == 1 ? 1 : 0, letter);
  if (arrow != equation.npos) result = parse_labels(equation.substr(arrow + 2), [&](int64_t) { return shared_rank; });
  for (const char label : result) {
    require(all.find(label) != all.npos && result.find(label) == result.rfind(label),
            "its equation has an invalid result");
  }

  Term so_far = terms[0];
  for (size_t i = 1; i < terms.size(); ++i) {
    std::string needed = result;
    for (size_t later = i + 1; later < terms.size(); ++later) needed += terms[later].labels;
    so_far = simplified(call, so_far, needed + terms[i].labels);
    so_far = contract(call, so_far, simplified(call, terms[i], needed + so_far.labels), needed);
  }
  return arranged(call, simplified(call, so_far, result), result).value;
}

constexpr Operator kOperators[] = {
    {"Einsum", kAnyCount, einsum, "equation"},
};

}  // namespace

std::span<const Operator> einsum_operators() { return kOperators; }

}  // namespace sporeling::onnx
