// The operations that look at one row at a time.

#include "data/core/boundary.h"
#include "data/core/operation.h"
#include "data/pipeline/node.h"

namespace sporeling::data {
namespace {

Node with_step(Node node, const Step& step) {
  node.open = [open = node.open, shared = std::make_shared<const Step>(step)](const Pass& pass) -> Stream {
    return [shared, next = open(pass.branch(0)), seeds = pass.random.branch(1)]() mutable {
      std::optional<Sample> sample = next();
      if (!sample) return sample;
      sample->make = [shared, input = *sample, seed = seeds()] {
        Row row = input.make();
        Random random(seed);
        naming(input.origin, [&] { (*shared)(row, random); });
        return row;
      };
      return sample;
    };
  };
  return node;
}

/// Puts `outputs` in the places of the entries at `positions` if they are as many, and otherwise first.
template <typename T>
void replace(std::vector<T>& entries, const std::vector<size_t>& positions, std::vector<T> outputs) {
  if (outputs.size() == positions.size()) {
    for (size_t i = 0; i < positions.size(); ++i) entries[positions[i]] = outputs[i];
    return;
  }
  for (size_t i = 0; i < entries.size(); ++i) {
    if (std::ranges::count(positions, i) == 0) outputs.push_back(entries[i]);
  }
  entries = std::move(outputs);
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset {

using namespace sporeling::data;
using sporeling::data::dataset;

std::shared_ptr<Dataset> Dataset::MapOperations(const std::vector<Operation>& operations, const Names& input_columns,
                                                const Names& output_columns) {
  return dataset("Map", [&] {
    Node node = node_of(this);
    const Names inputs = input_columns.empty() ? Names{node.columns.front()} : input_columns;
    const Names& outputs = output_columns.empty() ? inputs : output_columns;
    const std::vector<size_t> positions = node.positions_of(inputs);
    replace(node.columns, positions, outputs);
    return with_step(
        node, [positions, count = outputs.size(), step = in_turn(steps_of(operations))](Row& row, Random& random) {
          Row part = select(row, positions);
          step(part, random);
          expect(part.size() == count, "the transforms give ", part.size(), " columns, but Map has names for ", count);
          replace(row, positions, std::move(part));
        });
  });
}

std::shared_ptr<Dataset> Dataset::Project(const Names& columns) {
  return dataset("Project", [&] {
    Node node = node_of(this);
    const std::vector<size_t> positions = node.positions_of(columns);
    node.columns = columns;
    return with_step(node, [positions](Row& row, Random&) { row = select(row, positions); });
  });
}

std::shared_ptr<Dataset> Dataset::Rename(const Names& input_columns, const Names& output_columns) {
  return dataset("Rename", [&] {
    check(input_columns.size() == output_columns.size(), "there must be as many new names as old");
    Node node = node_of(this);
    replace(node.columns, node.positions_of(input_columns), output_columns);
    return node;
  });
}

std::shared_ptr<Dataset> Dataset::Filter(const Function& predicate, const Names& input_columns) {
  return dataset("Filter", [&] {
    check(predicate != nullptr, "the predicate is null");
    Node node = node_of(this);
    const auto holds = [predicate, positions = node.positions_of(input_columns.empty() ? node.columns : input_columns)](
                           const Row& row) {
      return single_integer(predicate(give(select(row, positions))), "Filter's predicate") != 0;
    };
    node.size.reset();
    node.open = [holds, open = node.open](const Pass& pass) -> Stream {
      return [holds, next = made(open(pass), *pass.run)]() -> std::optional<Sample> {
        while (std::optional<Sample> sample = next()) {
          try {
            if (holds(sample->make())) return sample;
          } catch (...) {
            return Sample::failed(std::current_exception());
          }
        }
        return std::nullopt;
      };
    };
    return node;
  });
}

}  // namespace mindspore::dataset
